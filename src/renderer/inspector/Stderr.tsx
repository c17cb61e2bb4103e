// Every failure and diagnostic of the history, newest first, scrolled to the last one up to the cursor.
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react'
import { formatTime } from '../../shared/format.ts'
import { GreenToRed } from '../findings/GreenToRed.tsx'
import { NodeLink } from '../history/NodeLink.tsx'
import { useSettledCursor } from '../history/scrubbing.ts'
import { useOpen } from '../history/store.ts'
import { useMatchHighlights } from '../history/use-match-highlights.ts'
import { Button } from '../ui/controls.tsx'
import { keyed } from '../ui/keyed.ts'
import { Empty, Pending } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { useCall } from '../ui/use-call.ts'
import { DiagnosticView } from './DiagnosticView.tsx'

const TAIL_LINES = 16

export function Stderr(): ReactNode {
  const { key, revision, diagnosticCount } = useOpen(({ info }) => info)
  const row = useSettledCursor().row
  const range = useOpen((open) => open.range)
  // The page that the user chose with Newer or Older. It stays until the cursor moves.
  const [chosenPage, setChosenPage] = useState<{ start: number; atRow: number }>()
  const { value: page, error } = useCall(
    'diagnostics',
    [key, range, chosenPage?.atRow === row ? { start: chosenPage.start } : { row }],
    revision,
  )
  const current = page?.items.find((item) => item.row <= row)?.node.id
  const pane = useRef<HTMLElement>(null)
  useMatchHighlights(pane)
  useLayoutEffect(() => {
    const entry = current ? pane.current?.querySelector('[aria-current="true"]') : null
    // If the entry is taller than the pane, its end is shown, because the end of a log matters most.
    entry?.scrollIntoView({ block: entry.clientHeight > (pane.current?.clientHeight ?? 0) ? 'end' : 'start' })
  }, [current])

  const end = page ? page.start + page.items.length : 0
  const hidden = diagnosticCount - (page?.total ?? diagnosticCount)
  return (
    <>
      <Scroller ref={pane} id="inspector" label="Failures and stderr" className="column">
        {!page && <Pending error={error} />}
        {page?.total === 0 && (
          <Empty title={hidden > 0 ? 'Nothing failed in this range' : 'No failure and no stderr'}>
            Failed commands, failed model calls and diagnostics would be listed here.
          </Empty>
        )}
        {page?.items.map(({ node, diagnostics }) => (
          <article key={node.id} className="stack trouble" aria-current={node.id === current}>
            <div className="node-title">
              <NodeLink node={node.id}>{node.label}</NodeLink>
              <span className="fill" />
              <span className="minor">{node.time !== null && formatTime(node.time).slice(-8)}</span>
            </div>
            {keyed(diagnostics).map(([index, diagnostic]) => (
              <DiagnosticView key={index} diagnostic={diagnostic} maxLines={TAIL_LINES} />
            ))}
            <GreenToRed node={node} offersBisect />
          </article>
        ))}
      </Scroller>
      {page && (hidden > 0 || page.items.length < page.total) && (
        <div className="tally">
          <span className="fill">
            {page.total > 0 && `${page.start + 1}–${end} of ${page.total.toLocaleString('en-US')}, newest first`}
            {hidden > 0 && `${page.total > 0 ? '; ' : ''}${hidden.toLocaleString('en-US')} hidden by the range`}
          </span>
          <Button
            className="link"
            disabled={page.start === 0}
            onClick={() => setChosenPage({ start: page.start - 1, atRow: row })}
          >
            Newer
          </Button>
          <Button
            className="link"
            disabled={end >= page.total}
            onClick={() => setChosenPage({ start: end, atRow: row })}
          >
            Older
          </Button>
        </div>
      )}
    </>
  )
}
