// The rows of `backtrail usage`.
import type { LibraryEntry } from '../../shared/library.ts'
import { treeLocationsOf } from '../../shared/nesting.ts'
import {
  type Dimension,
  type LibraryUsage,
  type Period,
  totalOf,
  type UsageCell,
  type UsageTotal,
  valueIn,
} from '../../shared/usage.ts'
import type { Library } from '../library/library.ts'
import { libraryCells } from './library-usage.ts'
import { pricesFileIn } from './prices/own-prices.ts'
import { Prices } from './prices/prices.ts'

export interface UsageQuery extends Period {
  by: readonly Dimension[]
}

export interface UsageRow {
  /** One value for each dimension. A history is represented by its id. */
  values: (string | null)[]
  /** Present if the rows are grouped by history. */
  entry?: LibraryEntry
  total: UsageTotal
}

export interface UsageReport extends Omit<LibraryUsage, 'cells'> {
  rows: UsageRow[]
  total: UsageTotal
}

const isTime = (dimension: Dimension): boolean => dimension === 'day' || dimension === 'month'

export async function usageReport(library: Library, { by, ...period }: UsageQuery): Promise<UsageReport> {
  const { home } = library.options
  // The price table loads while the worker threads read the histories.
  const [failures, prices] = await Promise.all([
    library.digests.update(library.all(), { withEdits: false }),
    Prices.load(home),
  ])
  const cells = await libraryCells(library, prices, period)
  const needsSummaries = by.includes('project') || by.includes('history')
  if (needsSummaries) await library.summarize()
  const entries = new Map((needsSummaries ? library.entries() : []).map((entry) => [entry.key, entry]))
  const homes = treeLocationsOf(by.includes('project') ? [...entries.values()] : [])

  // Grouped by id rather than by key, because two copies of a store hold the same history.
  const nameIn = (cell: UsageCell, dimension: Dimension): string | null =>
    dimension === 'history' ? `${cell.source} ${entries.get(cell.key)?.id}` : valueIn(cell, dimension, homes)

  // Days and months are sorted by time, and everything else by descending cost.
  function rowsOf(some: UsageCell[], [dimension, ...rest]: readonly Dimension[]): UsageRow[] {
    if (!dimension) return [{ values: [], total: totalOf(some) }]
    const groups = [...Map.groupBy(some, (cell) => nameIn(cell, dimension))].map(([value, own]) => ({
      value,
      own,
      rank: isTime(dimension) ? Number(value === null) : -(totalOf(own).cost ?? -1),
    }))
    groups.sort((a, b) => a.rank - b.rank || ((a.value ?? '') < (b.value ?? '') ? -1 : 1))
    return groups.flatMap(({ value, own }) => {
      const entry = dimension === 'history' ? entries.get(own[0]?.key ?? '') : undefined
      return rowsOf(own, rest).map((row) => ({
        ...row,
        entry: entry ?? row.entry,
        values: [entry?.id ?? value, ...row.values],
      }))
    })
  }
  return { rows: rowsOf(cells, by), total: totalOf(cells), failures, pricesFile: pricesFileIn(home) }
}
