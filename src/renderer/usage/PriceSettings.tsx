import type { ReactNode } from 'react'
import { ESTIMATE_NOTE } from '../../shared/usage.ts'
import { shortPath } from '../shell/preferences.ts'
import { Button } from '../ui/controls.tsx'
import { Empty, Pending } from '../ui/notices.tsx'
import { Scroller } from '../ui/Scroller.tsx'
import { useCall } from '../ui/use-call.ts'
import { PriceDialog } from './PriceDialog.tsx'
import { useUsage } from './store.ts'

/** Lists the models that the histories used, and lets the user set the price of each. */
export function PriceSettings(): ReactNode {
  const { pricing, pricesVersion } = useUsage()
  const { value: usage, error } = useCall('usage', [], pricesVersion)
  if (!usage) return <Pending error={error} />
  const models = [...new Set(usage.cells.flatMap(({ model }) => model ?? []))].sort()
  const unpriced = new Set(usage.cells.flatMap((cell) => (cell.unpriced.length > 0 ? cell.model : [])))
  if (models.length === 0) return <Empty title="No history has used a model yet" />
  return (
    <Scroller label="Prices" className="settings-form">
      <p className="muted">
        {ESTIMATE_NOTE}. The prices that you set are saved in <code>{shortPath(usage.pricesFile)}</code>.
      </p>
      <ul className="settings-list" aria-label="Models">
        {models.map((model) => (
          <li key={model}>
            <span className="clip">{model}</span>
            {unpriced.has(model) && <span className="badge warning">no price</span>}
            <span className="fill" />
            <Button aria-label={`Set a price for ${model}`} onClick={() => useUsage.setState({ pricing: model })}>
              Set a price…
            </Button>
          </li>
        ))}
      </ul>
      {pricing !== null && <PriceDialog model={pricing} models={models} file={usage.pricesFile} />}
    </Scroller>
  )
}
