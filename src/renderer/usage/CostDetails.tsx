// What a history cost and why, with a way to each step that drove the cost.
import { goToStep } from '../history/go-to-step.ts'
import { ErrorNotice } from '../ui/notices.tsx'
import './cost-details.css'
import type { ReactNode } from 'react'
import { describeCause, describeMisses, describeTokenCount, OVERLAP_NOTE } from '../../shared/cost-causes.ts'
import { counted, formatTime } from '../../shared/format.ts'
import { describeSpend, ESTIMATE_NOTE, formatDollars, type Spend } from '../../shared/usage.ts'
import { CommandButton } from '../commands/CommandButton.tsx'
import { useOpen } from '../history/store.ts'
import { Button } from '../ui/controls.tsx'
import { useCall } from '../ui/use-call.ts'
import { useCostedRevision } from './history-cost.ts'

interface RowProps {
  node: string
  text: string
  detail: string
  tokens: number
  cost: number | null
}

function Row({ node, text, detail, tokens, cost }: RowProps): ReactNode {
  return (
    <li>
      <Button onClick={() => goToStep(node)} data-tooltip={`${text}\n${detail}`}>
        <span className="clip fill">{text}</span>
        <span className="minor">{describeTokenCount(tokens)}</span>
        <span className="cost-figure">{cost === null ? 'unpriced' : formatDollars(cost)}</span>
      </Button>
    </li>
  )
}

export function CostDetails({ spend }: { spend: Spend }): ReactNode {
  const key = useOpen(({ info }) => info.key)
  const { value: causes, error } = useCall('costCauses', [key], useCostedRevision())
  return (
    <>
      <header>
        <p className="fill">
          <strong>{describeSpend(spend)}</strong>
          {spend.cost !== null && <span className="minor">{ESTIMATE_NOTE}</span>}
        </p>
        <CommandButton command="usage" className="link">
          All usage
        </CommandButton>
      </header>
      <ErrorNotice error={error} />
      {causes && causes.largestResults.length > 0 && (
        <section aria-label="Largest results">
          <h2>Results that filled the context most</h2>
          <ul>
            {causes.largestResults.map(({ call, label, readBy, ...result }) => (
              <Row
                key={`${result.node} ${call}`}
                {...result}
                text={label}
                detail={`Its share of the input of the ${counted(readBy, 'later call')} that read it`}
              />
            ))}
          </ul>
        </section>
      )}
      {causes && (
        <section aria-label="Cache misses">
          <h2>{describeMisses(causes.cacheMisses)}</h2>
          <ul>
            {causes.cacheMisses.map((miss) => (
              <Row
                key={miss.node}
                {...miss}
                text={describeCause(miss)}
                detail={miss.time === null ? miss.label : `${formatTime(miss.time)} ${miss.label}`}
              />
            ))}
          </ul>
        </section>
      )}
      {causes && causes.largestResults.length > 0 && causes.cacheMisses.length > 0 && (
        <footer className="minor">{OVERLAP_NOTE}</footer>
      )}
    </>
  )
}
