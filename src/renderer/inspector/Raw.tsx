import { memo, type ReactNode, useRef } from 'react'
import type { RawRecord } from '../../shared/model.ts'
import { copy } from '../app/messages.ts'
import { Code } from '../content/Code.tsx'
import { keyed } from '../content/keyed.ts'
import { Location } from '../content/Location.tsx'
import { useSettledCursor } from '../history/scrubbing.ts'
import { useOpen } from '../history/store.ts'
import { useMatchHighlights } from '../search/use-match-highlights.ts'
import { Button } from '../ui/controls.tsx'
import { Empty, Pending } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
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
        <Location file={file} line={line} />
        <span className="fill" />
        <Button className="link" onClick={() => copy(text, 'the record')}>
          Copy
        </Button>
      </div>
      <Code text={indented(text)} hint={/^\s*\{/.test(text) ? 'json' : file} maxLines={EXCERPT_LINES} />
    </div>
  )
})

export function Raw(): ReactNode {
  const { key, revision } = useOpen(({ info }) => info)
  const node = useSettledCursor().node.id
  const { value: records, error } = useCall('raw', [key, node], revision)
  const pane = useRef<HTMLElement>(null)
  useMatchHighlights(pane)
  return (
    <Scroller ref={pane} id="inspector" label="Raw records" className="stack padded">
      {!records && <Pending error={error} />}
      {records?.length === 0 && <Empty title="This node has no record of its own" />}
      {keyed(records ?? []).map(([index, record]) => (
        <Record key={index} {...record} />
      ))}
    </Scroller>
  )
}
