// Computes the usage of the whole library from the digests, which must be up to date.
import { treeLocationsOf } from '../../shared/nesting.ts'
import type { Period, UsageCell } from '../../shared/usage.ts'
import type { Library } from '../library/library.ts'
import { usageByHistory } from './by-history.ts'
import { cellsOf } from './cells.ts'
import type { Prices } from './prices/prices.ts'

export async function libraryCells(library: Library, prices: Prices, period: Period = {}): Promise<UsageCell[]> {
  const usages = usageByHistory(library.digests.spending(library.counted()))
  const cells = new Map(usages.map((each) => [each, cellsOf(each, prices, each.spending.bills ?? [], period)]))

  // A child's calls are included in the total that its root history recorded. Finding the root requires the summaries.
  const billed = usages.filter(({ spending }) => spending.bills?.length)
  const sources = new Set(billed.map(({ history }) => history.ref.source))
  const lacking = usages.filter(
    (each) => sources.has(each.history.ref.source) && cells.get(each)?.some(({ unpriced }) => unpriced.length > 0),
  )
  if (lacking.length > 0) {
    const sameSource = library.all().filter(({ ref }) => sources.has(ref.source))
    await library.summarize(sameSource)
    const homes = treeLocationsOf(library.entries(sameSource))
    const billsByKey = new Map(billed.map(({ history, spending }) => [history.key, spending.bills]))
    for (const usage of lacking) {
      const bills = billsByKey.get(homes.get(usage.history.key)?.root.key ?? '') ?? []
      cells.set(usage, cellsOf(usage, prices, [...(usage.spending.bills ?? []), ...bills], period))
    }
  }
  return [...cells.values()].flat()
}
