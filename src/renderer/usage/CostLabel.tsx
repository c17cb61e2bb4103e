import type { ReactNode } from 'react'
import { describeSpend, formatCost, type Spend } from '../../shared/usage.ts'
import { showPage } from '../history/pages.ts'
import { Button } from '../ui/controls.tsx'
import { Popover } from '../ui/Popover.tsx'
import { CostDetails } from './CostDetails.tsx'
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
  if (spend)
    return (
      <span>
        <Popover
          label="Cost details"
          className="cost-details"
          align="start"
          closesOnClick
          button={(button) => (
            <Button
              className="link"
              aria-label={`Cost: ${describeSpend(spend)}`}
              data-tooltip="Why it cost this much"
              {...button}
            >
              {formatCost(spend)}
            </Button>
          )}
        >
          <CostDetails spend={spend} />
        </Popover>
      </span>
    )
  if (error === undefined) return null
  return (
    <span>
      <Button
        className="link"
        aria-label={`Cost: ${error}`}
        data-tooltip={error}
        onClick={() => showPage({ name: 'usage' })}
      >
        cost unknown
      </Button>
    </span>
  )
}
