// One row of the graph's drawing: the lines that pass it, and its node's shape.
import type { ReactNode } from 'react'
import type { NodeKind, Outcome } from '../../shared/model.ts'
import type { Row } from '../../shared/views.ts'
import { ROW_HEIGHT } from '../ui/VirtualList.tsx'

const LANE_WIDTH = 16
const MIDDLE = ROW_HEIGHT / 2

const xOf = (lane: number): number => lane * LANE_WIDTH + LANE_WIDTH / 2

const SHAPES: Record<NodeKind | Exclude<Outcome, 'ok'>, ReactNode> = {
  prompt: <circle r={4.5} className="solid" />,
  step: <circle r={3.25} />,
  version: <circle r={4} className="solid" />,
  run: <rect x={-4} y={-4} width={8} height={8} rx={1.5} />,
  compaction: <path d="M0-5.5 5.5 0 0 5.5-5.5 0z" className="solid" />,
  event: <circle r={1.5} className="solid" />,
  failed: (
    <>
      <circle r={6} className="solid" />
      <path d="M-2.3-2.3 2.3 2.3M2.3-2.3-2.3 2.3" className="cut" />
    </>
  ),
  interrupted: (
    <>
      <circle r={6} className="solid" />
      <path d="M-1.7-2.4v4.8M1.7-2.4v4.8" className="cut" />
    </>
  ),
}

export function GutterTile({ row: { node, gutter }, outcome }: { row: Row; outcome: Outcome }): ReactNode {
  const { lane, from, through, continues } = gutter
  const lanes = Math.max(lane + 1, 32 - Math.clz32(through))
  const x = xOf(lane)
  const passing = Array.from({ length: lanes }, (_, at) => (through & (1 << at) ? `M${xOf(at)} 0V${ROW_HEIGHT}` : ''))
  const arriving =
    from < 0 ? '' : from === lane ? `M${x} 0V${MIDDLE}` : `M${xOf(from)} 0Q${xOf(from)} ${MIDDLE} ${x} ${MIDDLE}`
  const description = outcome === 'ok' ? node.kind : `${outcome} ${node.kind}`
  return (
    <svg className="gutter" width={lanes * LANE_WIDTH} height={ROW_HEIGHT} role="img" aria-label={description}>
      <title>{node.abandoned ? `${description}, on a branch that was left` : description}</title>
      {through !== 0 && <path className="edge" d={passing.join('')} />}
      <path
        className={node.abandoned ? 'edge dashed' : 'edge'}
        d={`${arriving}${continues ? `M${x} ${MIDDLE}V${ROW_HEIGHT}` : ''}`}
      />
      <g className={`dot ${outcome} ${node.kind}`} transform={`translate(${x} ${MIDDLE})`}>
        {SHAPES[outcome === 'ok' ? node.kind : outcome]}
      </g>
    </svg>
  )
}
