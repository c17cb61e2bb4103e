// When a recorded agent had a call running.
import type { Meanwhile } from '../../files/events.ts'
import { type RecordingEntry, RUN } from '../recordings.ts'

/** A call that no entry follows may still be running, or its agent may have been killed long ago. */
const LONGEST_OPEN_CALL_MS = 600_000

export type TimeRange = [from: number, to: number]

export interface RecordedCall {
  during: TimeRange
  /** The call's own entries, where hooks wrote them. */
  before?: RecordingEntry
  after?: RecordingEntry
}

/** The calls in one recording's entries. Under `record run`, a call may have run at any time. */
export function callsIn(entries: readonly RecordingEntry[]): RecordedCall[] {
  const first = entries[0]
  const last = entries.at(-1)
  if (first?.source === RUN && last) return [{ during: [first.time, last.time] }]
  const calls: RecordedCall[] = []
  const open = new Map<string | undefined, RecordedCall[]>()
  for (const [index, entry] of entries.entries()) {
    const { event, call, time } = entry
    if (event === 'before') {
      const end = Math.min(entries[index + 1]?.time ?? Infinity, time + LONGEST_OPEN_CALL_MS)
      const started: RecordedCall = { during: [time, end], before: entry }
      calls.push(started)
      open.set(call, [...(open.get(call) ?? []), started])
    } else if (event === 'after') {
      const started = open.get(call)?.pop()
      // A call that started while another was running may have no `before` entry.
      if (started) Object.assign(started, { during: [started.during[0], time], after: entry })
      else calls.push({ during: [entries[index - 1]?.time ?? time, time], after: entry })
    }
  }
  return calls
}

export const overlap = ([start, end]: TimeRange, [from, to]: TimeRange): boolean => start < to && end > from

/** The other sessions' calls that ran during a time. Their snapshots are comparable only if they are of `root` too. */
export function otherCallsDuring(
  others: readonly RecordedCall[],
  range: TimeRange,
  root: string,
): Meanwhile['otherCalls'] {
  const treeOf = (entry: RecordingEntry | undefined): string | undefined =>
    entry?.root === root ? entry.tree : undefined
  return others
    .filter(({ during }) => overlap(during, range))
    .map(({ before, after }) => ({ before: treeOf(before), after: treeOf(after) }))
}
