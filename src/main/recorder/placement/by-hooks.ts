// Sets the snapshots that hooks took among a history's testimonies: by the ids of calls, and else by time.

import type { ChangeAuthor } from '../../files/snapshot.ts'
import type { RecordingEntry } from '../recordings.ts'
import { busyTimes, isBusy, type TimeRange } from './busy.ts'
import { repeatedTimes } from './clock.ts'
import { HEAD, mayWrite, type NodeSpan, type PlacedSnapshot, type Slots, slotOf, TAIL } from './slots.ts'

/** Between a hook and the record of the same event. */
const NEAR_MS = 10_000

/** False for an entry whose prompts are those of another history. */
type IsOwn = (entry: RecordingEntry) => boolean

/** The marks of another session up to the last call that this history holds a copy of, as a fork does. */
export function inheritedEntries(slots: Slots, entries: readonly RecordingEntry[]): RecordingEntry[] {
  const isShared = ({ event, call, time }: RecordingEntry): boolean => {
    const result = event === 'after' && call ? slots.resultOf(call, time) : undefined
    return result !== undefined && Math.abs((slots.times[result] as number) - time) < NEAR_MS
  }
  return entries.slice(0, entries.findLastIndex(isShared) + 1)
}

function byCall(slots: Slots, { event, call, time }: RecordingEntry): number | undefined {
  const result = call && (event === 'before' || event === 'after') ? slots.resultOf(call, time) : undefined
  if (result === undefined) return undefined
  return event === 'after' ? slotOf(result, TAIL) : slots.before(result)
}

/** The hook ran after the last turn's steps and before the first of this one. Its prompt's record is written on either side. */
function promptAt(slots: Slots, time: number): NodeSpan | undefined {
  const { nodeSpans } = slots
  const near: NodeSpan[] = []
  for (const step of [-1, 1]) {
    for (let at = slots.placeAt(time) + Math.max(0, step); nodeSpans[at]; at += step) {
      const span = nodeSpans[at] as NodeSpan
      const { kind, endTime } = span.node
      // A step starts with the record before it, so only its reply tells which side of the hook it is on.
      const isPast = kind === 'step' && (step > 0 || (endTime ?? span.start) <= time)
      if (isPast || Math.abs(span.start - time) > NEAR_MS) break
      if (kind === 'prompt') near.push(span)
    }
  }
  return near.sort((a, b) => Math.abs(a.start - time) - Math.abs(b.start - time))[0]
}

function byTime(slots: Slots, { event, time }: RecordingEntry, isOwn: boolean): number {
  const prompt = isOwn && event === 'prompt' && promptAt(slots, time)
  if (prompt) return slotOf(prompt.first, HEAD)
  const step = slots.nodeSpans[slots.placeAt(time)]
  if (!step?.node.tools || time > step.end || event === 'prompt' || event === 'stop') return slots.around(time)
  return event === 'before' ? slotOf(step.first, HEAD) : slotOf(step.last, TAIL)
}

/** Of one folder's marks. One that follows a gap, or a call that was cut off, may hold anyone's changes. */
function addAuthors(slots: Slots, placed: readonly PlacedSnapshot[], others: readonly TimeRange[]): void {
  const own = busyTimes(placed.map(({ entry }) => entry))
  for (const [place, next] of placed.entries()) {
    const last = placed[place - 1]
    if (!last?.entry.tree || last.entry.tree === next.entry.tree) continue
    const during: TimeRange = [last.entry.time, next.entry.time]
    const inCall = next.entry.event === 'after' || last.entry.event === 'before' || isBusy(own, during)
    const doer: ChangeAuthor = inCall ? 'either' : 'outside'
    if (inCall ? isBusy(others, during) : !slots.hasBetween(last.slot, next.slot, mayWrite)) next.doer = doer
  }
}

/** Keeps the order of `entries`. One that names no call goes by its time, between its neighbours that do. */
function inSlots(slots: Slots, entries: readonly RecordingEntry[], isOwn: IsOwn): PlacedSnapshot[] {
  const anchors = entries.map((entry) => byCall(slots, entry))
  let bound = Infinity
  const bounds = anchors
    .toReversed()
    .map((anchor) => {
      bound = anchor ?? bound
      return bound
    })
    .reverse()
  const isSetBack = repeatedTimes(entries.map(({ time }) => time)).length > 0
  let slot = 0
  return entries.map((entry, index): PlacedSnapshot => {
    const unanchored = (): number =>
      isSetBack && entry.event === 'stop' ? slots.endOfTurn(slot) : byTime(slots, entry, isOwn(entry))
    slot = Math.max(slot, anchors[index] ?? Math.min(unanchored(), bounds[index] as number))
    return { slot, entry }
  })
}

/** Interleaves lists by `keyOf`, and keeps the order within each. */
function interleaved<Item>(lists: readonly (readonly Item[])[], keyOf: (item: Item) => number): Item[] {
  const keyed = lists.flatMap((list) => {
    let key = -Infinity
    return list.map((item) => {
      key = Math.max(key, keyOf(item))
      return { item, key }
    })
  })
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item)
}

/** Each recording keeps the order in which it was appended. Times order them among each other, unless the clock was set back. */
export function placeByHooks(
  slots: Slots,
  recordings: readonly (readonly RecordingEntry[])[],
  isOwn: IsOwn,
  others: readonly TimeRange[],
): PlacedSnapshot[] {
  const isSetBack = recordings.some((entries) => repeatedTimes(entries.map(({ time }) => time)).length > 0)
  const placed = isSetBack
    ? interleaved(
        recordings.map((entries) => inSlots(slots, entries, isOwn)),
        ({ slot }) => slot,
      )
    : inSlots(
        slots,
        interleaved(recordings, ({ time }) => time),
        isOwn,
      )
  for (const some of Map.groupBy(placed, ({ entry }) => entry.root).values()) addAuthors(slots, some, others)
  return placed
}
