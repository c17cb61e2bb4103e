// The figures that the window shows when it offers to keep histories.
import { DAY_MS } from '../../shared/format.ts'
import type { KeepOffer } from '../../shared/keeping.ts'
import { codecOf, recordSearchOf } from '../codecs/index.ts'
import type { Library } from '../library/library.ts'
import { type ListedHistory, storeOf } from '../library/listed-history.ts'
import { DEFAULT_PLACE } from '../library/places.ts'
import { expiryOf } from './expiry.ts'
import { ownHistories } from './own-histories.ts'

const WEEK_MS = 7 * DAY_MS

/** An agent only cleans up its default store. An overdue history is deleted the next time that the agent starts. */
function expiringAmong(histories: readonly ListedHistory[]): KeepOffer['expiring'] {
  const now = Date.now()
  const due = histories.flatMap(({ ref, holders, summarized }) => {
    const isInOwnStore = holders.values().some((place) => place === DEFAULT_PLACE)
    const expiry = isInOwnStore && expiryOf(ref, summarized?.summary.updatedAt ?? now)
    // Overdue file snapshots have probably been deleted already.
    return expiry && expiry.time <= now + WEEK_MS && !(expiry.onlyFiles && expiry.time < now)
      ? { tool: codecOf(ref).name, onlyFiles: expiry.onlyFiles }
      : []
  })
  return [...Map.groupBy(due, ({ tool }) => tool)]
    .map(([tool, some]) => ({ tool, count: some.length, onlyFiles: some.every(({ onlyFiles }) => onlyFiles) }))
    .sort((a, b) => b.count - a.count)
}

/** Returns null if there is nothing to keep. */
export async function keepOffer(library: Library): Promise<KeepOffer | null> {
  const all = ownHistories(library).filter(({ copied }) => !copied)
  const roots = all.filter(({ summarized }) => summarized && summarized.summary.parent === null)
  if (roots.length === 0) return null
  const stores = [...new Set(all.flatMap((history) => storeOf(history)?.data ?? []))]
  const transcripts = [...new Set(all.flatMap(({ ref }) => (recordSearchOf(ref) ? ref.path : [])))]
  return {
    histories: all.length,
    children: all.filter(({ summarized }) => summarized?.summary.parent).length,
    expiring: expiringAmong(roots),
    bytes: await library.workers.borrow((jobs) => jobs.bytesToKeep(stores, transcripts)),
  }
}
