// Prices the calls of a history, and sums them by local day and model.
import { formatTime } from '../../shared/format.ts'
import { addCost, noTotal, type Period, type UsageCell } from '../../shared/usage.ts'
import { chargeIn, type HistoryUsage, isEmpty } from './by-history.ts'
import type { Bills, Prices } from './prices/prices.ts'

/** Remembers the last day's bounds, since a history's calls come in order. */
function dayFinder(): (time: number | null) => string | null {
  let day = ''
  let start = 0
  let end = 0
  return (time) => {
    if (time === null) return null
    if (!(time >= start && time < end)) {
      const date = new Date(time)
      start = new Date(date.getFullYear(), date.getMonth(), date.getDate()).getTime()
      end = new Date(date.getFullYear(), date.getMonth(), date.getDate() + 1).getTime()
      day = formatTime(time).split(' ')[0] ?? ''
    }
    return day || null
  }
}

export function cellsOf(usage: HistoryUsage, prices: Prices, bills: Bills, { since, until }: Period = {}): UsageCell[] {
  const { key, ref } = usage.history
  const dayOf = dayFinder()
  const cells = new Map<string, UsageCell>()
  let cell: UsageCell | undefined
  for (const row of usage.own) {
    const time = row[1]
    const model = usage.spending.models[row[2]] ?? null
    const charge = chargeIn(row)
    if (since !== undefined && (time === null || time < since)) continue
    if (until !== undefined && (time === null || time > until)) continue
    if (isEmpty(charge)) continue
    const day = dayOf(time)
    if (cell?.day !== day || cell.model !== model) {
      cell = cells.get(`${day} ${row[2]}`) ?? { key, source: ref.source, day, model, ...noTotal() }
      cells.set(`${day} ${row[2]}`, cell)
    }
    cell.calls++
    cell.input += charge.input
    cell.output += charge.output
    cell.cacheRead += charge.cacheRead
    cell.cacheWrite += charge.cacheWrite
    const listed = prices.listed(model, time, charge)
    if (listed !== undefined) cell.cost = (cell.cost ?? 0) + listed
    else {
      const recorded = prices.recorded(model, charge, bills)
      cell.recordedCost += recorded.cost ?? 0
      addCost(cell, recorded)
    }
  }
  return [...cells.values()]
}
