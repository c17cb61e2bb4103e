// Combines a history's records with its live status. The records alone look the same whether the agent is still
// running, has died or is only idle.
import { counted, DAY_MS } from './format.ts'
import type { LibraryEntry } from './library.ts'
import type { HistoryGraph, Stop } from './model.ts'

const UNITS = [
  ['day', DAY_MS],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const

function describeSilence({ updatedAt }: LibraryEntry, now = Date.now()): string {
  if (updatedAt === null || updatedAt > now) return 'No further activity'
  const [unit, ms] = UNITS.find(([, length]) => now - updatedAt >= length) ?? []
  return `No activity for ${unit && ms ? counted(Math.floor((now - updatedAt) / ms), unit) : 'under a minute'}`
}

/** `reason` is what the records say, for a history with `endedBy`. */
export function describeEnd(entry: LibraryEntry, reason = '', now = Date.now()): string {
  const lead = entry.endedBy === 'exit' ? 'Its process was killed or closed' : describeSilence(entry, now)
  if (entry.status !== 'unknown') return `${lead}. ${reason}`.trim()
  return `${lead}, but it may still be running. ${reason.replace(/^It stopped /, 'Its records stop ')}`.trim()
}

export function currentStop(entry: LibraryEntry, { stop }: Pick<HistoryGraph, 'stop'>, now = Date.now()): Stop | null {
  if (!stop || entry.status === 'running') return null
  if (!entry.endedBy || !stop.reason.startsWith('It stopped ')) return stop
  return { ...stop, reason: describeEnd(entry, stop.reason, now) }
}

/** Returns the step in progress. Its tool calls have no result yet, but it must not be shown as interrupted. */
export function runningNode(
  { status }: Pick<LibraryEntry, 'status'>,
  { stop, head }: Pick<HistoryGraph, 'stop' | 'head'>,
): string | null {
  return status === 'running' ? (stop?.node ?? head) : null
}
