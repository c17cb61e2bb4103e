// The information from other histories that one history's cost depends on: which of its calls are copies, and what its
// children spent.

import { isSameProject } from '../../shared/projects.ts'
import { addCost, type Cost, noCost, totalOf } from '../../shared/usage.ts'
import { codecOf } from '../codecs/index.ts'
import type { Spending, Spent } from '../history/digest/digest.ts'
import type { Aged } from '../library/digests/digests.ts'
import { descendantsOf, lineageOf } from '../library/family.ts'
import type { Library } from '../library/library.ts'
import type { ListedHistory } from '../library/listed-history.ts'
import { usageByHistory } from './by-history.ts'
import { cellsOf } from './cells.ts'
import type { Bills, Prices } from './prices/prices.ts'

type HistorySpending = Aged & { spending: Spending }

export interface Relatives {
  copies: Spent[]
  bills: Bills
  /** The cost of each child, including its descendants, by the child's id. */
  children: Map<string, Cost>
}

async function spendingOf(library: Library, histories: readonly ListedHistory[]): Promise<HistorySpending[]> {
  if (histories.length === 0) return []
  await library.digests.update(histories, { withEdits: false })
  return library.digests.spending(histories)
}

/**
 * The histories that the family may have copied calls from: older ones that were still active at the time of its first
 * call. If the agent gives copies new timestamps, any older history of the same project qualifies.
 */
function possibleSources(library: Library, family: readonly HistorySpending[]): ListedHistory[] {
  const ids = new Set(family.map(({ history }) => history.ref.id))
  const spans = family.flatMap(({ history, age: [createdAt], spending: { calls, mayBeRetimed } }) => {
    const { source, project = null } = history.summarized?.summary ?? {}
    const firstCall = calls.reduce((first, [, time]) => Math.min(first, time ?? -Infinity), Infinity)
    return calls.length > 0 ? [{ source, project, firstCall, createdAt: createdAt ?? Infinity, mayBeRetimed }] : []
  })
  return library.all().filter(({ ref, summarized }) => {
    if (!summarized || ids.has(ref.id)) return false
    const { source, project, startedAt, updatedAt } = summarized.summary
    return spans.some(
      (span) =>
        span.source === source &&
        (startedAt ?? -Infinity) <= span.createdAt &&
        ((updatedAt ?? Infinity) >= span.firstCall || (span.mayBeRetimed && isSameProject(project, span.project))),
    )
  })
}

/** The history itself is read again only where its graph cannot tell a copy from a call of its own. */
export async function relativesOf(library: Library, history: ListedHistory, prices: Prices): Promise<Relatives> {
  const descendants = await descendantsOf(library, history)
  const root = lineageOf(library, history).at(-1) ?? history
  const { hasUnmarkedCopies } = codecOf(history.ref)
  const family = await spendingOf(library, hasUnmarkedCopies ? [history, ...descendants] : descendants)
  const others = hasUnmarkedCopies ? new Set([root, ...possibleSources(library, family)]) : new Set<ListedHistory>()
  others.delete(history)
  const all = usageByHistory([...family, ...(await spendingOf(library, [...others]))])
  const usages = new Map(all.map((usage) => [usage.history, usage]))
  const billsOf = (member: ListedHistory): Bills => [member, root].flatMap((it) => usages.get(it)?.spending.bills ?? [])

  const children = new Map<string, Cost>()
  let sum = noCost()
  // Descendants are in depth-first order, so each one follows the direct child that it descends from.
  for (const member of descendants) {
    if (member.summarized?.summary.parent === history.ref.id) {
      sum = children.get(member.ref.id) ?? noCost()
      children.set(member.ref.id, sum)
    }
    const usage = usages.get(member)
    if (usage) addCost(sum, totalOf(cellsOf(usage, prices, billsOf(member))))
  }
  return { copies: usages.get(history)?.copies ?? [], bills: billsOf(history), children }
}

/**
 * The total cost, from the digests alone. The first of `members` is the ancestor of the others. Null if nothing was
 * spent.
 */
export async function familyCost(
  library: Library,
  members: readonly ListedHistory[],
  prices: Prices,
): Promise<Cost | null> {
  const family = await spendingOf(library, members)
  const mayCopy = members.some(({ ref }) => codecOf(ref).hasUnmarkedCopies)
  const usages = usageByHistory([
    ...family,
    ...(await spendingOf(library, mayCopy ? possibleSources(library, family) : [])),
  ])
  const own = usages.filter(({ history }) => members.includes(history))
  const bills = own.flatMap(({ spending }) => spending.bills ?? [])
  const cells = own.flatMap((usage) => cellsOf(usage, prices, bills))
  return cells.length > 0 ? totalOf(cells) : null
}
