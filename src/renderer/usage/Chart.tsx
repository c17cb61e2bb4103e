// A stacked bar for each day or month. Focus stays on the chart, and `aria-activedescendant` identifies the selected
// bar.
import { type KeyboardEvent, type ReactNode, useRef, useState } from 'react'
import { compactNumber } from '../../shared/format.ts'
import type { UsageTotal } from '../../shared/usage.ts'
import { useSize } from '../ui/use-size.ts'
import { nameOfBar } from './periods.ts'
import { describeTotal, type Measure, sizeOf, ticksUpTo } from './series.ts'

const LABEL_PIXELS = 76

export interface ChartBar {
  id: string
  total: UsageTotal
  /** From the bottom up. */
  parts: { colour: number; size: number }[]
}

interface Props {
  label: string
  bars: ChartBar[]
  measure: Measure
  picked: string | null
  onPick(bar: string | null): void
  onEnter(): void
}

function tickText(value: number, measure: Measure): string {
  if (measure === 'tokens') return compactNumber(value)
  return `$${value >= 1000 ? compactNumber(value) : value.toLocaleString('en-US', { minimumFractionDigits: Number.isInteger(value) ? 0 : 2, maximumFractionDigits: 6 })}`
}

const describe = ({ id, total }: ChartBar): string => `${nameOfBar(id, 'long')}: ${describeTotal(total)}`

export function Chart({ label, bars, measure, picked, onPick, onEnter }: Props): ReactNode {
  const plot = useRef<HTMLDivElement>(null)
  const { width } = useSize(plot)
  const [hovered, setHovered] = useState<string | null>(null)
  const ticks = ticksUpTo(Math.max(...bars.map(({ total }) => sizeOf(total, measure))))
  const share = (size: number): string => `${(100 * size) / (ticks.at(-1) || 1)}%`
  const labelEvery = Math.ceil((bars.length * LABEL_PIXELS) / Math.max(LABEL_PIXELS, width))
  const describedBar = bars.find(({ id }) => id === (hovered ?? picked))

  function onKeyDown(event: KeyboardEvent): void {
    if (event.altKey || event.ctrlKey || event.metaKey) return
    const filled = bars.filter(({ total }) => total.calls > 0).map(({ id }) => id)
    const next: Record<string, string | null | undefined> = {
      ArrowLeft: filled.findLast((id) => picked === null || id < picked),
      ArrowRight: filled.find((id) => picked === null || id > picked),
      Home: filled[0],
      End: filled.at(-1),
      Escape: null,
    }
    if (event.key === 'Enter') onEnter()
    else if (!Object.hasOwn(next, event.key)) return
    else if (next[event.key] !== undefined) onPick(next[event.key] ?? null)
    event.preventDefault()
  }

  return (
    <div className="chart">
      <div className="chart-readout clip" aria-hidden>
        {describedBar ? describe(describedBar) : <span className="muted">Click a bar to see its histories.</span>}
      </div>
      <div className="chart-plot" ref={plot}>
        {ticks.map((tick) => (
          <div key={tick} className="chart-tick" style={{ bottom: share(tick) }} aria-hidden>
            <span className="minor">{tickText(tick, measure)}</span>
          </div>
        ))}
        <div
          id="usage-chart"
          className={`chart-bars ${picked === null ? '' : 'has-pick'}`}
          role="listbox"
          aria-label={label}
          aria-orientation="horizontal"
          aria-activedescendant={picked === null ? undefined : `bar-${picked}`}
          tabIndex={0}
          onKeyDown={onKeyDown}
          onPointerLeave={() => setHovered(null)}
        >
          {bars.map((bar, at) => {
            const attributes = {
              role: 'option',
              'aria-label': describe(bar),
              'aria-selected': bar.id === picked,
              onClick: () => onPick(bar.id === picked || bar.total.calls === 0 ? null : bar.id),
              onPointerEnter: () => setHovered(bar.id),
            }
            return (
              <div key={bar.id} id={`bar-${bar.id}`} className="chart-bar" {...attributes}>
                <div className="chart-stack">
                  {bar.parts.map(({ colour, size }) => (
                    <div key={colour} className={`series-${colour}`} style={{ height: share(size) }} />
                  ))}
                  {measure === 'cost' && bar.total.unpriced.length > 0 && <div className="series-unpriced" />}
                </div>
                {(bars.length - 1 - at) % labelEvery === 0 && (
                  <span className="minor">{nameOfBar(bar.id, 'short')}</span>
                )}
              </div>
            )
          })}
        </div>
      </div>
    </div>
  )
}
