import { memo, type ReactNode } from 'react'
import { formatTime } from '../../shared/format.ts'
import type { NodeContent } from '../../shared/views.ts'
import { Blocks } from '../content/Blocks.tsx'
import { KIND_NAMES } from '../history/kind-names.ts'
import { Marks } from '../history/Marks.tsx'

const EXCERPT_LINES = 8

export const Turn = memo(function Turn({ content: { node, body } }: { content: NodeContent }): ReactNode {
  const isSpoken = (node.kind === 'prompt' || node.kind === 'step') && body.blocks.length > 0
  return (
    <>
      <header>
        <strong className={node.outcome}>{KIND_NAMES[node.kind]}</strong>
        {!isSpoken && <span className="clip">{node.label}</span>}
        <Marks node={node} />
        <span className="fill" />
        <span className="minor">{node.time !== null && formatTime(node.time).slice(-8)}</span>
      </header>
      <Blocks blocks={body.blocks} most={EXCERPT_LINES} />
    </>
  )
})
