// Which runs need the user, and what is worth a notification.
import { DAY_MS } from '../../shared/format.ts'
import type { LibraryEntry } from '../../shared/library.ts'
import type { SeenTimes } from '../../shared/preferences.ts'
import { type Dismissed, undismissed } from '../library/findings.ts'
import { isMinor } from '../library/rows.ts'

/** A run that stopped longer ago than this no longer needs the user, even if they have not seen it. */
const STALE_MS = 14 * DAY_MS
/** A run that Backtrail never saw running causes a notification only if its last record is this recent. */
const FRESH_MS = 60_000

export interface Sections {
  needsUser: LibraryEntry[]
  running: LibraryEntry[]
  recent: LibraryEntry[]
}

export const qualifiedId = ({ source, id }: Pick<LibraryEntry, 'source' | 'id'>): string => `${source} ${id}`

const hasStopped = ({ status }: LibraryEntry): boolean => status === 'failed' || status === 'interrupted'

export function isUnseen(entry: LibraryEntry, { upTo, histories }: SeenTimes, now: number): boolean {
  const needsLook = hasStopped(entry) || (entry.findings !== undefined && entry.status !== 'running')
  return needsLook && (entry.updatedAt ?? 0) > Math.max(upTo, now - STALE_MS, histories[qualifiedId(entry)] ?? 0)
}

export function withSeen(seen: SeenTimes, entries: readonly LibraryEntry[], now: number): SeenTimes {
  const times = [
    ...Object.entries(seen.histories),
    ...entries.map((entry) => [qualifiedId(entry), entry.updatedAt ?? 0] as const),
  ]
  return { ...seen, histories: Object.fromEntries(times.filter(([, time]) => time > now - STALE_MS)) }
}

/**
 * Groups the runs for Home. Those waiting for the user come first, then recent ones with findings, then the newest. A parent counts as running while
 * one of its children is.
 */
export function sectionsOf(
  entries: readonly LibraryEntry[],
  seen: SeenTimes,
  now: number,
  dismissed: Dismissed = {},
): Sections {
  const names = new Set(entries.map(qualifiedId))
  const isChild = ({ source, parent }: LibraryEntry): boolean =>
    parent !== null && names.has(qualifiedId({ source, id: parent }))
  const busy = new Set(
    entries.flatMap(({ source, parent, status }) =>
      parent && status === 'running' ? qualifiedId({ source, id: parent }) : [],
    ),
  )
  const hasFindings = (entry: LibraryEntry): boolean =>
    entry.findings !== undefined &&
    (entry.updatedAt ?? 0) > now - STALE_MS &&
    undismissed(entry, entry.findings, dismissed).length > 0
  const runs = entries
    .filter((entry) => !isChild(entry) && !isMinor(entry))
    .sort(
      (a, b) =>
        Number(Boolean(b.waitingFor)) - Number(Boolean(a.waitingFor)) ||
        Number(hasFindings(b)) - Number(hasFindings(a)) ||
        (b.updatedAt ?? 0) - (a.updatedAt ?? 0),
    )
  const {
    needsUser = [],
    running = [],
    recent = [],
  } = Object.groupBy(runs, (entry) => {
    if (entry.waitingFor || isUnseen(entry, seen, now)) return 'needsUser'
    return entry.status === 'running' || busy.has(qualifiedId(entry)) ? 'running' : 'recent'
  })
  return { needsUser, running, recent }
}

/**
 * Returns the notification's title, or null if the change needs none. Inactivity alone needs none, because the agent
 * may only be slow.
 */
export function notificationTitle(before: LibraryEntry | undefined, entry: LibraryEntry, now: number): string | null {
  const { status, waitingFor, doing, updatedAt, endedBy, parent, kept, bundle } = entry
  if (parent !== null || kept || bundle) return null
  if (waitingFor) return before?.waitingFor === waitingFor && before.doing === doing ? null : 'Waiting for you'
  const isFresh = updatedAt !== before?.updatedAt && now - (updatedAt ?? 0) < FRESH_MS
  if (before?.status !== 'running' && !isFresh) return null
  if (status === 'interrupted') return endedBy === 'exit' ? 'Stopped' : null
  return status === 'failed' ? 'Failed' : status === 'complete' ? 'Finished' : null
}
