// Gives each model call to the one history that made it, however many hold a copy.
import type { Charge } from '../../shared/model.ts'
import type { Spending, Spent } from '../history/digest/digest.ts'
import { type Aged, byAge } from '../library/digests/digests.ts'
import type { ListedHistory } from '../library/library.ts'

export interface HistoryUsage {
  history: ListedHistory
  spending: Spending
  own: Spent[]
  /** Those that an older history holds too. */
  copies: Spent[]
}

export function chargeIn([, , , input, output, cacheRead, cacheWrite, terms]: Spent): Charge {
  return terms ? { input, output, cacheRead, cacheWrite, ...terms } : { input, output, cacheRead, cacheWrite }
}

export function isEmpty({ input, output, cacheRead, cacheWrite, recordedCost, webSearches }: Charge): boolean {
  return input + output + cacheRead + cacheWrite === 0 && !recordedCost && !webSearches
}

/** A call's counts may have been written, or copied, before the reply was over. */
function takeFuller(first: Spent, other: Spent): void {
  if (other[4] > first[4]) first.splice(3, Infinity, ...other.slice(3))
}

/** Alters the rows of `digests`. */
export function usageByHistory(digests: readonly (Aged & { spending: Spending })[]): HistoryUsage[] {
  const bySource = Map.groupBy(digests.toSorted(byAge), ({ history }) => history.ref.source)
  return [...bySource.values()].flatMap((ofSource) => {
    const firsts = new Map<string, Spent>()
    return ofSource.map(({ history, spending }) => {
      const account: HistoryUsage = { history, spending, own: [], copies: [] }
      for (const row of spending.calls) {
        const first = firsts.get(row[0])
        if (first) takeFuller(first, row)
        else firsts.set(row[0], row)
        account[first ? 'copies' : 'own'].push(row)
      }
      // A call that a history repeats is still its own.
      const own = account.copies.length > 0 && new Set(account.own.map(([call]) => call))
      if (own) account.copies = account.copies.filter(([call]) => !own.has(call))
      return account
    })
  })
}
