import { memo, type ReactNode } from 'react'
import type { RawRecord } from '../../shared/model.ts'
import { Code } from '../content/Code.tsx'
import { Location } from '../content/Location.tsx'
import { useOpen } from '../history/store.ts'
import { copy } from '../shell/messages.ts'
import { Button } from '../ui/controls.tsx'
import { keyed } from '../ui/keyed.ts'
import { Pending } from '../ui/notices.tsx'
import { useCall } from '../ui/use-call.ts'

const EXCERPT_LINES = 120

/**
 * Pretty-prints JSON. Numbers keep their original digits, which parsing would round. Other text is returned unchanged.
 */
function indented(text: string): string {
  const { rawJSON } = JSON as unknown as { rawJSON(source: string | undefined): unknown }
  const keepNumber = (_key: string, value: unknown, context?: { source?: string }): unknown =>
    typeof value === 'number' ? rawJSON(context?.source) : value
  try {
    return JSON.stringify(JSON.parse(text, keepNumber), null, 2)
  } catch {
    return text
  }
}

const Record = memo(function Record({ file, line, text }: RawRecord): ReactNode {
  return (
    <div>
      <div className="diagnostic-title">
        <Location file={file} line={line} target={{ path: file, line: line ?? undefined, isLocal: true }} />
        <span className="fill" />
        <Button className="link" onClick={() => copy(text, 'the record')}>
          Copy
        </Button>
      </div>
      <Code text={indented(text)} hint={/^\s*\{/.test(text) ? 'json' : file} maxLines={EXCERPT_LINES} />
    </div>
  )
})

export function Raw({ node }: { node: string }): ReactNode {
  const { key, revision } = useOpen(({ info }) => info)
  const { value: records, error } = useCall('raw', [key, node], revision)
  return (
    <section aria-label="Raw records" className="stack">
      {!records && <Pending error={error} />}
      {records?.length === 0 && <span className="muted">This step has no record of its own.</span>}
      {keyed(records ?? []).map(([index, record]) => (
        <Record key={index} {...record} />
      ))}
    </section>
  )
}
