// Assigns each model call to the one history that made it, however many forks have a copy of it.
import type { Charge } from '../../shared/model.ts'
import type { Spending, Spent } from '../history/digest/digest.ts'
import { type Aged, byAge } from '../library/digests/digests.ts'
import type { ListedHistory } from '../library/listed-history.ts'

export interface HistoryUsage {
  history: ListedHistory
  spending: Spending
  own: Spent[]
  /** The calls that were copied from an older history. */
  copies: Spent[]
}

export function chargeIn([, , , input, output, cacheRead, cacheWrite, terms]: Spent): Charge {
  return terms ? { input, output, cacheRead, cacheWrite, ...terms } : { input, output, cacheRead, cacheWrite }
}

export function isEmpty({ input, output, cacheRead, cacheWrite, recordedCost, webSearches }: Charge): boolean {
  return input + output + cacheRead + cacheWrite === 0 && !recordedCost && !webSearches
}

/** Takes the higher token counts, since a call may have been written or copied before its reply was complete. */
function takeHigherCounts(first: Spent, other: Spent): void {
  if (other[4] > first[4]) first.splice(3, Infinity, ...other.slice(3))
}

/** Modifies the rows of `digests` in place. */
export function usageByHistory(digests: readonly (Aged & { spending: Spending })[]): HistoryUsage[] {
  const bySource = Map.groupBy(digests.toSorted(byAge), ({ history }) => history.ref.source)
  return [...bySource.values()].flatMap((ofSource) => {
    const firsts = new Map<string, Spent>()
    return ofSource.map(({ history, spending }) => {
      const usage: HistoryUsage = { history, spending, own: [], copies: [] }
      for (const row of spending.calls) {
        const first = firsts.get(row[0])
        if (first) takeHigherCounts(first, row)
        else firsts.set(row[0], row)
        usage[first ? 'copies' : 'own'].push(row)
      }
      // A call that appears twice in the history that made it is not a copy.
      const own = usage.copies.length > 0 && new Set(usage.own.map(([call]) => call))
      if (own) usage.copies = usage.copies.filter(([call]) => !own.has(call))
      return usage
    })
  })
}
