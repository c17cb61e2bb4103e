// Assigns the snapshots of `record run` to slots among a history's batches, by time. A snapshot goes to every start and
// end of a step at which the files were in that state.

import { bisect } from '../../../shared/bisect.ts'
import type { RecordingEntry } from '../recordings.ts'
import { otherCallsDuring, overlap, type RecordedCall, type TimeRange } from './busy.ts'
import { repeatedTimes } from './clock.ts'
import { AFTER_EVENTS, BEFORE_EVENTS, type PlacedSnapshot, type Slots, slotOf } from './slots.ts'

/** File modification times can lag this much behind a program's clock. */
const LAG_MS = 10
/** What changes this soon after the last record is taken for the end of a call that was cut off. */
const AFTERMATH_MS = 2000
/** The clock was not read at the very moment of a set-back, so it repeated more time than its readings show. */
const SET_BACK_MARGIN_MS = 10_000

/** The files were as `entry` has them from the last change before it to the first one after. */
interface StablePeriod {
  entry: RecordingEntry
  from: number
  until: number
  /** The period's position in the order of recording. */
  order: number
  /** When the changes that led to this state were made. */
  changing: TimeRange
}

function stablePeriodsOf(entries: readonly RecordingEntry[]): StablePeriod[] {
  const periods: StablePeriod[] = []
  for (const [index, entry] of entries.entries()) {
    const last = periods.at(-1)
    const { tree, time, changed } = entry
    if (!tree) continue
    const follows = last && entry.event !== 'start' && entries[index - 1]?.tree
    if (follows) last.until = Math.max(last.until, tree === last.entry.tree ? time : (changed?.[0] ?? 0))
    if (follows && tree === last.entry.tree) continue
    periods.push({
      entry,
      order: periods.length,
      from: changed?.[1] ?? time,
      until: time,
      changing: changed ?? [last?.until ?? 0, time],
    })
  }
  return periods
}

export function placeByRun(
  slots: Slots,
  entries: readonly RecordingEntry[],
  others: readonly RecordedCall[],
): PlacedSnapshot[] {
  const { nodeSpans } = slots
  const periods = stablePeriodsOf(entries).sort((a, b) => a.from - b.from)
  const starts = nodeSpans.toSorted((a, b) => a.first - b.first).map(({ start }) => start)
  const entryTimes = entries.map(({ time }) => time)
  // A run takes one snapshot at a time, so even a small step back in its times is a set-back.
  const repeated = [...repeatedTimes(entryTimes, 0), ...repeatedTimes(starts)]
  // Some sources give whole seconds.
  const timeResolution = nodeSpans.every(({ start }) => start % 1000 === 0) ? 999 : 0
  const placed: (PlacedSnapshot & { period: StablePeriod })[] = []
  const add = (slot: number, period: StablePeriod | undefined): void => {
    if (period) placed.push({ slot, entry: period.entry, period, isByTime: true })
  }
  const heldAt = (time: number, lag: number): StablePeriod | undefined => {
    // A time that the clock showed twice cannot be matched to a snapshot.
    if (repeated.some(([from, to]) => from - SET_BACK_MARGIN_MS <= time && time <= to + SET_BACK_MARGIN_MS))
      return undefined
    const period = periods[bisect(periods.length, (index) => (periods[index] as StablePeriod).from > time) - 1]
    const isSettled = period && (period.from + lag <= time || !period.entry.changed)
    return isSettled && time + timeResolution <= period.until ? period : undefined
  }
  const calls: TimeRange[] = []
  for (const { node, first, last, start, end } of nodeSpans) {
    const isOpen = node.tools?.some((tool) => tool.end === null)
    add(slotOf(first, BEFORE_EVENTS), heldAt(start, LAG_MS))
    if (node.tools && !isOpen) add(slotOf(last, AFTER_EVENTS), heldAt(end, 0))
    if (node.tools)
      calls.push([(node.tools[0]?.start ?? start) - LAG_MS, isOpen ? Infinity : end + timeResolution + LAG_MS])
  }
  const lastTime = slots.times.at(-1) ?? 0
  const aftermath = periods.findLast(({ from, changing }) => from > lastTime && changing[0] < lastTime + AFTERMATH_MS)
  add(slotOf(slots.times.length, 0), placed.length > 0 ? aftermath : undefined)
  // With children's steps among its own, a node can end after the next has begun.
  const inOrder = placed
    .sort((a, b) => a.slot - b.slot)
    .filter(({ period }, index, all) => period.order >= (all[index - 1]?.period.order ?? 0))

  for (const [index, next] of inOrder.entries()) {
    const last = inOrder[index - 1]?.period
    if (!last || last === next.period) continue
    const during: TimeRange = [last.until - 1, next.period.from + 1]
    const isIdle = !calls.some((call) => overlap(call, during))
    next.meanwhile = { isIdle, otherCalls: otherCallsDuring(others, during, next.entry.root) }
  }
  return inOrder
}
