// A list of groups with their tokens and cost. It is used for the chart's legend and for the list of histories.
import type { ReactNode } from 'react'
import { compactNumber, describeTokens, tokenTotal } from '../../shared/format.ts'
import { formatCost } from '../../shared/usage.ts'
import { clampIndex, VirtualList } from '../ui/VirtualList.tsx'
import type { Group } from './series.ts'

interface Props {
  id: string
  label: string
  heading: ReactNode
  groups: Group[]
  /** The index of the active row, or -1 for none. */
  active: number
  nameOf(group: Group): { content: ReactNode; title: string }
  onMove(index: number): void
  onPick(group: Group): void
}

export function Breakdown({ id, label, heading, groups, active, nameOf, onMove, onPick }: Props): ReactNode {
  return (
    <div className="column breakdown">
      <div className="bar">
        {heading}
        <span className="fill" />
        <span className="minor figure">Tokens</span>
        <span className="minor figure">Cost</span>
      </div>
      <VirtualList
        id={id}
        label={label}
        count={groups.length}
        active={active}
        row={(index) => {
          const group = groups[index] as Group
          const { content, title } = nameOf(group)
          const { total } = group
          const figures = (
            <>
              {content}
              <span className="minor figure">{compactNumber(tokenTotal(total))}</span>
              <span className={`figure ${total.cost === null ? 'interrupted' : ''}`}>{formatCost(total)}</span>
            </>
          )
          return { content: figures, title: `${title}\n${describeTokens(total)}` }
        }}
        onMove={(by) => onMove(clampIndex(active + by, groups.length))}
        onPick={(index) => onPick(groups[index] as Group)}
        onEnter={() => groups[active] && onPick(groups[active])}
      />
    </div>
  )
}
