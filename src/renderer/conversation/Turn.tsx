import { memo, type ReactNode } from 'react'
import type { Counts } from '../../shared/changes.ts'
import { formatTime } from '../../shared/format.ts'
import type { Block } from '../../shared/model.ts'
import type { NodeContent } from '../../shared/views.ts'
import { LineCounts } from '../changes/LineCounts.tsx'
import { showChanges } from '../changes/store.ts'
import { Blocks } from '../content/Blocks.tsx'
import { UnderWay } from '../content/ToolCall.tsx'
import type { Doing } from '../history/entry.ts'
import { KIND_NAMES } from '../history/kind-names.ts'
import { Marks } from '../history/Marks.tsx'
import { BookmarkSign } from '../notes/BookmarkSign.tsx'
import { Button } from '../ui/controls.tsx'
import { CostLabel } from '../usage/CostLabel.tsx'

const EXCERPT_LINES = 12

interface Props {
  content: NodeContent
  counts: Counts | undefined
  bookmark: string | undefined
  /** Only what was said. */
  isBrief: boolean
  doing: Doing
}

const isSaid = (block: Block): boolean =>
  block.type === 'text' || block.type === 'image' || (block.type === 'note' && block.severity === 'error')

export const Turn = memo(function Turn({
  content: { node, body, spend },
  counts,
  bookmark,
  isBrief,
  doing,
}: Props): ReactNode {
  const { kind, label, outcome, time, marks, retries } = node
  const blocks = (isBrief ? body.blocks.filter(isSaid) : body.blocks).filter(
    (block) => block.type !== 'plain' || kind !== 'event' || block.text.trim() !== label,
  )
  const isCommand = kind === 'event' && body.blocks.some((block) => block.type === 'plain' && block.title === 'Command')
  const isSpoken = (kind === 'prompt' || kind === 'step') && blocks.length > 0
  // A run of steps reads as one reply, so a step has a heading only for its marks.
  const hasHeading = kind !== 'step' || !isSpoken || marks || retries || bookmark !== undefined
  return (
    <>
      <div className="turn-body">
        {hasHeading && (
          <header>
            <strong className={doing ? 'ok' : outcome}>{isCommand ? 'Command' : KIND_NAMES[kind]}</strong>
            {!isSpoken && (
              <span className="clip" title={label}>
                {label}
              </span>
            )}
            <BookmarkSign text={bookmark} />
            <Marks node={node} />
            <span className="fill" />
            <span className="minor">{time !== null && formatTime(time).slice(-8, -3)}</span>
          </header>
        )}
        <UnderWay value={doing}>
          <Blocks blocks={blocks} most={EXCERPT_LINES} />
        </UnderWay>
      </div>
      <div className="turn-facts" title={time === null ? undefined : formatTime(time)}>
        {counts && (
          <Button className="link" onClick={() => showChanges(kind === 'prompt' ? 'turn' : 'step')}>
            <LineCounts counts={counts} isBrief />
          </Button>
        )}
        {(kind === 'prompt' || !counts) && <CostLabel spend={spend} />}
      </div>
    </>
  )
})
