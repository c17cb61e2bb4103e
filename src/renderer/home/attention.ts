// Which runs need the user, and what is worth a notification.
import { DAY_MS } from '../../shared/format.ts'
import type { LibraryEntry } from '../../shared/library.ts'
import type { SeenTimes } from '../../shared/preferences.ts'
import { type Dismissed, qualifiedId, undismissed } from '../library/findings.ts'
import { isMinor } from '../library/rows.ts'

/** Findings put a run first for this long. At the first launch, only the runs this recent that need a look are unread. */
const RECENT_MS = 14 * DAY_MS
/** A record can reach the library this long after its time, for example through a synced folder. */
const LATE_MS = DAY_MS
/** A run that Backtrail never saw running causes a notification only if its last record is this recent. */
const FRESH_MS = 60_000

export interface Sections {
  needsUser: LibraryEntry[]
  running: LibraryEntry[]
  /** Those that finished, and have not been opened since. */
  unread: LibraryEntry[]
  recent: LibraryEntry[]
}

const hasStopped = ({ status }: LibraryEntry): boolean => status === 'failed' || status === 'interrupted'

const needsLook = (entry: LibraryEntry): boolean =>
  hasStopped(entry) || (entry.findings !== undefined && entry.status !== 'running')

/** The time up to which the user has seen the history. */
function seenUpTo(entry: LibraryEntry, { upTo, since = Infinity, histories }: SeenTimes): number {
  return Math.max(upTo, needsLook(entry) ? since - RECENT_MS : since, histories[qualifiedId(entry)] ?? 0)
}

const lastActivityOf = ({ endedAt, updatedAt }: LibraryEntry): number => endedAt ?? updatedAt ?? 0

export function isUnread(entry: LibraryEntry, seen: SeenTimes): boolean {
  return (needsLook(entry) || entry.status === 'complete') && lastActivityOf(entry) > seenUpTo(entry, seen)
}

export function withSeen(seen: SeenTimes, entries: readonly LibraryEntry[]): SeenTimes {
  const times = entries.map((entry) => [qualifiedId(entry), entry.updatedAt ?? 0])
  return { ...seen, histories: { ...seen.histories, ...Object.fromEntries(times) } }
}

/**
 * Replaces the times of single histories by one for all, up to the oldest run that is unread or may become so. That
 * keeps the settings small. `entries` must be the whole library.
 */
export function compacted(seen: SeenTimes, entries: readonly LibraryEntry[], now: number): SeenTimes {
  const { needsUser, running, unread } = sectionsOf(entries, seen, now)
  const oldest = [...needsUser, ...running, ...unread].reduce(
    (time, entry) => Math.min(time, lastActivityOf(entry)),
    now,
  )
  const upTo = Math.max(seen.upTo, oldest - LATE_MS)
  const later = Object.entries(seen.histories).filter(([, time]) => time > upTo)
  return { ...seen, upTo, histories: Object.fromEntries(later) }
}

/** The subagents that are running, by the qualified id of the run that they belong to. */
function runningSubagents(byName: ReadonlyMap<string, LibraryEntry>): Map<string, LibraryEntry[]> {
  const children = byName.values().filter(({ parent, status }) => parent !== null && status === 'running')
  return Map.groupBy(children, (child) => {
    const line = new Set([child])
    // A set's iterator also visits members added during the loop, and a cycle of parents adds nothing.
    for (const { source, parent } of line)
      line.add((parent && byName.get(qualifiedId({ source, id: parent }))) || child)
    return qualifiedId([...line].at(-1) ?? child)
  })
}

/**
 * Groups the runs for Home. Those waiting for the user come first, then recent ones with findings, then the newest. A
 * run counts as running or waiting while one of its subagents is.
 */
export function sectionsOf(
  entries: readonly LibraryEntry[],
  seen: SeenTimes,
  now: number,
  dismissed: Dismissed = {},
): Sections {
  const byName = new Map(entries.map((entry) => [qualifiedId(entry), entry]))
  const isChild = ({ source, parent }: LibraryEntry): boolean =>
    parent !== null && byName.has(qualifiedId({ source, id: parent }))
  const busy = runningSubagents(byName)
  const withSubagentsWait = (entry: LibraryEntry): LibraryEntry => {
    const child = entry.waitingFor ? undefined : busy.get(qualifiedId(entry))?.find(({ waitingFor }) => waitingFor)
    return child ? { ...entry, waitingFor: child.waitingFor, doing: child.doing, terminal: child.terminal } : entry
  }
  const hasFindings = (entry: LibraryEntry): boolean =>
    entry.findings !== undefined &&
    (entry.updatedAt ?? 0) > now - RECENT_MS &&
    undismissed(entry, entry.findings, dismissed).length > 0
  const runs = entries
    .filter((entry) => !isChild(entry) && !isMinor(entry) && !entry.example)
    .map(withSubagentsWait)
    .sort(
      (a, b) =>
        Number(Boolean(b.waitingFor)) - Number(Boolean(a.waitingFor)) ||
        Number(hasFindings(b)) - Number(hasFindings(a)) ||
        (b.updatedAt ?? 0) - (a.updatedAt ?? 0),
    )
  const sections = Object.groupBy(runs, (entry): keyof Sections => {
    if (entry.waitingFor || (needsLook(entry) && isUnread(entry, seen))) return 'needsUser'
    if (entry.status === 'running' || busy.has(qualifiedId(entry))) return 'running'
    return isUnread(entry, seen) ? 'unread' : 'recent'
  })
  return { needsUser: [], running: [], unread: [], recent: [], ...sections }
}

/**
 * Returns the notification's title, or null if the change needs none. Inactivity alone needs none, because the agent
 * may only be slow.
 */
export function notificationTitle(before: LibraryEntry | undefined, entry: LibraryEntry, now: number): string | null {
  const { status, waitingFor, doing, updatedAt, endedBy, parent, kept, bundle } = entry
  if (kept || bundle || entry.document || entry.example) return null
  if (waitingFor) return before?.waitingFor === waitingFor && before.doing === doing ? null : 'Waiting for you'
  if (parent !== null) return null
  const isFresh = updatedAt !== before?.updatedAt && now - (updatedAt ?? 0) < FRESH_MS
  if (before?.status !== 'running' && !isFresh) return null
  if (status === 'interrupted') return endedBy === 'exit' ? 'Stopped' : null
  return status === 'failed' ? 'Failed' : status === 'complete' ? 'Finished' : null
}
