// Which runs need the user, and what is worth a notification.
import { DAY_MS } from '../../shared/format.ts'
import type { LibraryEntry } from '../../shared/library.ts'
import type { Seen } from '../../shared/preferences.ts'
import { isMinor } from '../library/rows.ts'

/** What stopped longer ago no longer asks for anything, seen or not. */
const STALE_MS = 14 * DAY_MS
/** A run that was never seen running is news only while it is this fresh. */
const FRESH_MS = 60_000

export interface Sections {
  needing: LibraryEntry[]
  running: LibraryEntry[]
  recent: LibraryEntry[]
}

export const nameOf = ({ source, id }: Pick<LibraryEntry, 'source' | 'id'>): string => `${source} ${id}`

const hasStopped = ({ status }: LibraryEntry): boolean => status === 'failed' || status === 'interrupted'

export function isUnseen(entry: LibraryEntry, { upTo, histories }: Seen, now: number): boolean {
  return hasStopped(entry) && (entry.updatedAt ?? 0) > Math.max(upTo, now - STALE_MS, histories[nameOf(entry)] ?? 0)
}

export function withSeen(seen: Seen, entries: readonly LibraryEntry[], now: number): Seen {
  const times = [
    ...Object.entries(seen.histories),
    ...entries.map((entry) => [nameOf(entry), entry.updatedAt ?? 0] as const),
  ]
  return { ...seen, histories: Object.fromEntries(times.filter(([, time]) => time > now - STALE_MS)) }
}

/** Newest first, but those that wait before all. A child's work counts as its parent's. */
export function sectionsOf(entries: readonly LibraryEntry[], seen: Seen, now: number): Sections {
  const names = new Set(entries.map(nameOf))
  const isChild = ({ source, parent }: LibraryEntry): boolean =>
    parent !== null && names.has(nameOf({ source, id: parent }))
  const busy = new Set(
    entries.flatMap(({ source, parent, status }) =>
      parent && status === 'running' ? nameOf({ source, id: parent }) : [],
    ),
  )
  const runs = entries
    .filter((entry) => !isChild(entry) && !isMinor(entry))
    .sort(
      (a, b) =>
        Number(Boolean(b.waitingFor)) - Number(Boolean(a.waitingFor)) || (b.updatedAt ?? 0) - (a.updatedAt ?? 0),
    )
  const {
    needing = [],
    running = [],
    recent = [],
  } = Object.groupBy(runs, (entry) => {
    if (entry.waitingFor || isUnseen(entry, seen, now)) return 'needing'
    return entry.status === 'running' || busy.has(nameOf(entry)) ? 'running' : 'recent'
  })
  return { needing, running, recent }
}

/** Null where the change is no news. Mere silence is none: the agent may only be slow. */
export function newsOf(before: LibraryEntry | undefined, entry: LibraryEntry, now: number): string | null {
  const { status, waitingFor, doing, updatedAt, endedBy, parent, kept, bundle } = entry
  if (parent !== null || kept || bundle) return null
  if (waitingFor) return before?.waitingFor === waitingFor && before.doing === doing ? null : 'Waiting for you'
  const isFresh = updatedAt !== before?.updatedAt && now - (updatedAt ?? 0) < FRESH_MS
  if (before?.status !== 'running' && !isFresh) return null
  if (status === 'interrupted') return endedBy === 'exit' ? 'Stopped' : null
  return status === 'failed' ? 'Failed' : status === 'complete' ? 'Finished' : null
}
