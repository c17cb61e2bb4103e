import type { ReactNode } from 'react'
import { diagnosticsOf } from '../../shared/diagnostics.ts'
import type { Block, Stop } from '../../shared/model.ts'
import { Output } from '../content/Output.tsx'
import { useOpen } from '../history/store.ts'
import { useCall } from '../ui/use-call.ts'
import { DiagnosticView } from './DiagnosticView.tsx'

const TAIL_LINES = 10

/**
 * Shows what was left unfinished, on the step where a history ended. Diagnostics that the step's own `blocks` show are
 * not repeated.
 */
export function StopDetails({ stop, blocks }: { stop: Stop; blocks: Block[] }): ReactNode {
  const { key, revision } = useOpen(({ info }) => info)
  const tail = useCall('stopTail', diagnosticsOf({ blocks }).length === 0 ? [key] : null, revision).value
  if (!stop.partialReply && !tail) return null
  return (
    <section className="stack" aria-label="Where it stopped">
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
