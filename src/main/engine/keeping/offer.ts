// The facts that the window gives when it offers to keep histories.
import { DAY_MS } from '../../../shared/format.ts'
import type { KeepOffer } from '../../../shared/keeping.ts'
import { CODECS, recordSearchOf } from '../../codecs/index.ts'
import { type Library, type ListedHistory, storeOf } from '../../library/library.ts'
import { DEFAULT_PLACE } from '../../library/places.ts'
import { usersOwn } from './users-own.ts'

const WEEK_MS = 7 * DAY_MS

/** A tool cleans only its own store. A history that is overdue goes at the tool's next start. */
async function expiringAmong(histories: readonly ListedHistory[]): Promise<KeepOffer['expiring']> {
  const [expiring, now]: [KeepOffer['expiring'], number] = [[], Date.now()]
  for (const { source, name, expiriesOf } of CODECS) {
    const aged = histories
      .filter(({ ref, holders }) => ref.source === source && holders.values().some((place) => place === DEFAULT_PLACE))
      .map(({ ref, summarized }) => ({ ref, updatedAt: summarized?.summary.updatedAt ?? now }))
    const due = (aged.length > 0 && expiriesOf ? await expiriesOf(aged) : []).filter(
      // Files that were due have probably gone already.
      (expiry) => expiry && expiry.time <= now + WEEK_MS && !(expiry.onlyFiles && expiry.time < now),
    )
    if (due[0]) expiring.push({ tool: name, count: due.length, onlyFiles: due[0].onlyFiles ?? false })
  }
  return expiring
}

/** Null while there is nothing to keep. */
export async function keepOffer(library: Library): Promise<KeepOffer | null> {
  const all = usersOwn(library).filter(({ copied }) => !copied)
  const roots = all.filter(({ summarized }) => summarized && summarized.summary.parent === null)
  if (roots.length === 0) return null
  const stores = [...new Set(all.flatMap((history) => storeOf(history)?.data ?? []))]
  const transcripts = [...new Set(all.flatMap(({ ref }) => (recordSearchOf(ref) ? ref.path : [])))]
  return {
    histories: roots.length,
    expiring: await expiringAmong(roots),
    bytes: await library.workers.borrow((jobs) => jobs.bytesToKeep(stores, transcripts)),
  }
}
