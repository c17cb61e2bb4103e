// What every history spent.
import { UnreadableHistories } from '../library/UnreadableHistories.tsx'
import './usage.css'
import { type ReactNode, useMemo } from 'react'
import { compactNumber, describeTokens, formatDay, tokenTotal } from '../../shared/format.ts'
import { ESTIMATE_NOTE, formatCost, formatDollars, type LibraryUsage, totalOf } from '../../shared/usage.ts'
import { useLibraryVersion } from '../library/use-library-version.ts'
import { PageHeader } from '../shell/PageHeader.tsx'
import { Button, Segmented, Select } from '../ui/controls.tsx'
import { Empty, ErrorNotice, Notice, Pending } from '../ui/notices.tsx'
import { useCall } from '../ui/use-call.ts'
import { PriceDialog } from './PriceDialog.tsx'
import { defaultPeriod, periodsOf, spanOf } from './periods.ts'
import { Spending } from './Spending.tsx'
import { useUsage } from './store.ts'

const TITLE = 'Usage and cost'
const MOST_NAMED = 6
const SPLITS = [
  ['model', 'Model'],
  ['project', 'Project'],
  ['source', 'Source'],
] as const
const MEASURES = [
  ['cost', 'Cost'],
  ['tokens', 'Tokens'],
] as const

function Report({ usage: { cells: all, failures, pricesFile } }: { usage: LibraryUsage }): ReactNode {
  const { period: wanted, split, measure, pricing } = useUsage()
  const today = formatDay(Date.now())
  const { periods, period, span, cells } = useMemo(() => {
    const days = [...new Set(all.map(({ day }) => day))]
    const periods = periodsOf(days)
    const period = periods.find(([value]) => value === wanted)?.[0] ?? defaultPeriod(days, today)
    const span = spanOf(period, days, today)
    return { periods, period, span, cells: all.filter(({ day }) => span.holds(day)) }
  }, [all, wanted, today])
  const total = totalOf(cells)
  const models = [...new Set(all.flatMap(({ model }) => model ?? []))].sort()
  const toPrice = cells.find(({ model, unpriced }) => model !== null && unpriced.length > 0)?.model
  const more = total.unpriced.length - MOST_NAMED

  return (
    <div className="column">
      <PageHeader title={TITLE}>
        {total.calls > 0 && (
          <>
            <strong className="usage-total">{formatCost(total)}</strong>
            <span data-tooltip={describeTokens(total)}>{compactNumber(tokenTotal(total))} tokens</span>
          </>
        )}
        <span className="clip">
          {ESTIMATE_NOTE}
          {total.recordedCost > 0 && `, with ${formatDollars(total.recordedCost)} reported by the agents`}
        </span>
      </PageHeader>
      <div className="bar">
        <Select
          label="Period"
          value={period}
          options={periods}
          onChange={(period) => useUsage.setState({ period, bar: null })}
        />
        <Segmented
          label="Split by"
          value={split}
          options={SPLITS}
          onChange={(split) => useUsage.setState({ split, series: null })}
        />
        <Segmented
          label="Show"
          value={measure}
          options={MEASURES}
          onChange={(measure) => useUsage.setState({ measure })}
        />
      </div>
      <UnreadableHistories failures={failures} />
      {total.unpriced.length > 0 && (
        <Notice
          severity="warning"
          actions={toPrice && <Button onClick={() => useUsage.setState({ pricing: toPrice })}>Set a price…</Button>}
        >
          The cost leaves out these models, which have no price: {total.unpriced.slice(0, MOST_NAMED).join(', ')}
          {more > 0 && ` and ${more} more`}.
        </Notice>
      )}
      {cells.length > 0 ? (
        <Spending cells={cells} span={span} />
      ) : all.length > 0 ? (
        <Empty title="Nothing was spent in this period">Choose another period above.</Empty>
      ) : (
        <Empty title="No history has recorded any tokens">Usage will appear here once an agent has run.</Empty>
      )}
      {pricing !== null && <PriceDialog model={pricing} models={models} file={pricesFile} />}
    </div>
  )
}

export function Usage(): ReactNode {
  const pricesVersion = useUsage((usage) => usage.pricesVersion)
  const { value, error } = useCall('usage', [], `${useLibraryVersion()} ${pricesVersion}`)
  if (value) return <Report usage={value} />
  const retry = (): void => useUsage.setState({ pricesVersion: pricesVersion + 1 })
  return (
    <div className="column">
      <PageHeader title={TITLE}>{ESTIMATE_NOTE}</PageHeader>
      {error === undefined ? (
        <Pending />
      ) : (
        <ErrorNotice error={error} actions={<Button onClick={retry}>Try again</Button>} />
      )}
    </div>
  )
}
