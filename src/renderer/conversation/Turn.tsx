import { memo, type ReactNode } from 'react'
import { formatTime } from '../../shared/format.ts'
import type { NodeKind } from '../../shared/model.ts'
import type { NodeContent } from '../../shared/views.ts'
import { Blocks } from '../content/Blocks.tsx'
import { Marks } from '../history/Marks.tsx'

const EXCERPT_LINES = 8
const SPEAKERS: Record<NodeKind, string> = {
  prompt: 'Prompt',
  step: 'Agent',
  version: 'Version',
  run: 'Run',
  compaction: 'Compaction',
  event: 'Event',
}

export const Turn = memo(function Turn({ content: { node, body } }: { content: NodeContent }): ReactNode {
  const isSpoken = (node.kind === 'prompt' || node.kind === 'step') && body.blocks.length > 0
  return (
    <>
      <header>
        <strong className={node.outcome}>{SPEAKERS[node.kind]}</strong>
        {!isSpoken && <span className="clip">{node.label}</span>}
        <Marks node={node} />
        <span className="fill" />
        <span className="minor">{node.time !== null && formatTime(node.time).slice(-8)}</span>
      </header>
      <Blocks blocks={body.blocks} most={EXCERPT_LINES} />
    </>
  )
})
