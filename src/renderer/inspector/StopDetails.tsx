import { Copy } from 'lucide-react'
import type { ReactNode } from 'react'
import { diagnosticsOf } from '../../shared/diagnostics.ts'
import type { Block, Stop } from '../../shared/model.ts'
import { CommandIcon } from '../commands/CommandButton.tsx'
import { Output } from '../content/Output.tsx'
import { useOpen } from '../history/store.ts'
import { useCall } from '../ui/use-call.ts'
import { DiagnosticView } from './DiagnosticView.tsx'

const TAIL_LINES = 10

/**
 * Explains the stop, on the step where a history ended. Diagnostics that the step's own `blocks` show below it are not
 * repeated.
 */
export function StopDetails({ stop, blocks }: { stop: Stop; blocks: Block[] }): ReactNode {
  const { key, revision, resume } = useOpen(({ info }) => info)
  const tail = useCall('stopTail', diagnosticsOf({ blocks }).length === 0 ? [key] : null, revision).value
  return (
    <section className="stack evidence" aria-label="Where it stopped">
      <div className="full-reason">{stop.reason}</div>
      {resume && (
        <div className="resume">
          <span className="minor">Resume</span>
          <code className="fill">{resume}</code>
          <CommandIcon command="copyResume" icon={Copy} />
        </div>
      )}
      {stop.partialReply && (
        <div>
          <div className="diagnostic-title muted">Half-written reply</div>
          <Output text={stop.partialReply} maxLines={TAIL_LINES} isTail />
        </div>
      )}
      {tail && <DiagnosticView diagnostic={tail} maxLines={TAIL_LINES} />}
    </section>
  )
}
