// How a transcript ends. It needs only the last entries, so the library can read a file's tail alone.
import type { Status } from '../../../shared/model.ts'
import type { Entry } from './entry.ts'
import type { Role } from './record.ts'

const PASSED_OVER = new Set<Role>(['meta', 'summary', 'command', 'output'])

export interface Ending {
  status: Status
  /** The record that decides it; none for an empty history, or a tail that is too short to tell. */
  entry?: Entry
}

export function isOnMainLine(entry: Entry): boolean {
  return entry.isMessage && !entry.inline
}

export function endingOf(entries: readonly Entry[], indexOf: ReadonlyMap<string, number>): Ending {
  let index = entries.findLastIndex(isOnMainLine)
  for (let hops = 0; hops < entries.length; hops++) {
    const entry = entries[index]
    if (!entry) break
    if (isOnMainLine(entry) && !PASSED_OVER.has(entry.role)) return { status: statusAt(entry, entries), entry }
    index = entry.parent === null ? -1 : (indexOf.get(entry.parent) ?? index - 1)
  }
  return { status: 'empty' }
}

function statusAt(entry: Entry, entries: readonly Entry[]): Status {
  if (entry.role !== 'call') return 'interrupted'
  if (entry.troubled) return 'failed'
  const usesTools = entries.some(
    (other) => other.uses && (other === entry || (entry.callId && other.callId === entry.callId)),
  )
  return usesTools ? 'interrupted' : 'complete'
}
