import { memo, type ReactNode } from 'react'
import type { Counts } from '../../shared/changes.ts'
import { formatTime } from '../../shared/format.ts'
import type { NodeContent } from '../../shared/views.ts'
import { LineCounts } from '../changes/LineCounts.tsx'
import { showChanges } from '../changes/store.ts'
import { Blocks } from '../content/Blocks.tsx'
import { KIND_NAMES } from '../history/kind-names.ts'
import { Marks } from '../history/Marks.tsx'
import { BookmarkSign } from '../notes/BookmarkSign.tsx'
import { Button } from '../ui/controls.tsx'
import { CostLabel } from '../usage/CostLabel.tsx'

const EXCERPT_LINES = 8

interface Props {
  content: NodeContent
  counts: Counts | undefined
  bookmark: string | undefined
}

export const Turn = memo(function Turn({ content: { node, body, spend }, counts, bookmark }: Props): ReactNode {
  const isSpoken = (node.kind === 'prompt' || node.kind === 'step') && body.blocks.length > 0
  return (
    <>
      <header>
        <strong className={node.outcome}>{KIND_NAMES[node.kind]}</strong>
        {!isSpoken && <span className="clip">{node.label}</span>}
        <BookmarkSign text={bookmark} />
        <Marks node={node} />
        <span className="fill" />
        {counts && (
          <Button className="link" onClick={() => showChanges(node.kind === 'prompt' ? 'turn' : 'step')}>
            <LineCounts counts={counts} />
          </Button>
        )}
        <CostLabel spend={spend} />
        <span className="minor">{node.time !== null && formatTime(node.time).slice(-8)}</span>
      </header>
      <Blocks blocks={body.blocks} most={EXCERPT_LINES} />
    </>
  )
})
