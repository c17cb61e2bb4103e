import { memo, type ReactNode } from 'react'
import type { ChangeCounts } from '../../shared/changes.ts'
import { formatTime, formatTimeOfDay } from '../../shared/format.ts'
import type { Block } from '../../shared/model.ts'
import type { NodeContent } from '../../shared/views.ts'
import { LineCounts } from '../changes/LineCounts.tsx'
import { showChanges } from '../changes/store.ts'
import { Blocks } from '../content/Blocks.tsx'
import { StepActivityContext } from '../content/ToolCall.tsx'
import { canTryAgain, showFork } from '../fork/store.ts'
import type { StepActivity } from '../history/entry.ts'
import { KIND_NAMES } from '../history/kind-names.ts'
import { Marks } from '../history/Marks.tsx'
import { useOpen } from '../history/store.ts'
import { BookmarkIcon } from '../notes/BookmarkIcon.tsx'
import { Button } from '../ui/controls.tsx'
import { CostLabel } from '../usage/CostLabel.tsx'

const EXCERPT_LINES = 12

interface Props {
  content: NodeContent
  counts: ChangeCounts | undefined
  bookmark: string | undefined
  /** Shows only text, images and errors. */
  isBrief: boolean
  activity: StepActivity
}

const isMessageBlock = (block: Block): boolean =>
  block.type === 'text' || block.type === 'image' || (block.type === 'note' && block.severity === 'error')

export const Turn = memo(function Turn({
  content: { node, body, spend },
  counts,
  bookmark,
  isBrief,
  activity,
}: Props): ReactNode {
  const key = useOpen(({ info }) => info.key)
  const { kind, label, outcome, time, marks, retries } = node
  const blocks = (isBrief ? body.blocks.filter(isMessageBlock) : body.blocks).filter(
    (block) => block.type !== 'plain' || kind !== 'event' || block.text.trim() !== label,
  )
  const isCommand = kind === 'event' && body.blocks.some((block) => block.type === 'plain' && block.title === 'Command')
  const hasMessage = (kind === 'prompt' || kind === 'step') && blocks.length > 0
  // Consecutive steps read as one reply, so a step has a heading only if it has badges or no content.
  const hasHeading = kind !== 'step' || !hasMessage || marks || retries || bookmark !== undefined
  return (
    <>
      <div className="turn-body">
        {hasHeading && (
          <header>
            <strong className={activity ? 'ok' : outcome}>{isCommand ? 'Command' : KIND_NAMES[kind]}</strong>
            {!hasMessage && (
              <span className="clip" data-tooltip={label}>
                {label}
              </span>
            )}
            <BookmarkIcon text={bookmark} />
            <Marks node={node} />
            <span className="fill" />
            {kind === 'prompt' && canTryAgain(node) && (
              <Button className="link row-button" onClick={() => showFork({ action: 'make', key, node: node.id })}>
                Try again from here…
              </Button>
            )}
            <span className="minor">{time !== null && formatTimeOfDay(time)}</span>
          </header>
        )}
        <StepActivityContext value={activity}>
          <Blocks blocks={blocks} maxLines={EXCERPT_LINES} />
        </StepActivityContext>
      </div>
      <div className="turn-facts" data-tooltip={time === null ? undefined : formatTime(time)}>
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
