import type { ReactNode } from 'react'
import { describeSpend, ESTIMATE_NOTE, formatCost, type Spend } from '../../shared/usage.ts'
import { showPage } from '../history/pages.ts'
import { Button } from '../ui/controls.tsx'
import { useHistoryCost } from './history-cost.ts'

/** Shows the cost of a prompt's turn or of a step. */
export function CostLabel({ spend }: { spend: Spend | undefined }): ReactNode {
  if (!spend || spend.cost === null) return null
  return (
    <span className="minor spend" data-tooltip={describeSpend(spend)}>
      {formatCost(spend)}
    </span>
  )
}

export function HistoryCost(): ReactNode {
  const { spend, error } = useHistoryCost()
  if (!spend && error === undefined) return null
  const text = spend ? formatCost(spend) : 'cost unknown'
  const title = spend ? `${describeSpend(spend)}\n${ESTIMATE_NOTE}` : error
  return (
    <span>
      <Button
        className="link"
        aria-label={`Cost: ${spend ? describeSpend(spend) : error}`}
        data-tooltip={title}
        onClick={() => showPage({ name: 'usage' })}
      >
        {text}
      </Button>
    </span>
  )
}
