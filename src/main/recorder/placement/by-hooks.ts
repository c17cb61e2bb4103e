// Assigns each snapshot that a hook took to a slot among the history's batches (see slots.ts).
//
// An entry that names a call is an anchor: it goes before or after that call. Any other entry is placed by its time,
// but never outside the anchors around it, so the recording's own order always holds. For example:
//
//   entry:   prompt          before c1            after c1           stop
//   slot:    at the prompt   start of c1's step   after c1's events  by time, not before "after c1"

import type { ChangeAuthor } from '../../files/snapshot.ts'
import type { RecordingEntry } from '../recordings.ts'
import { busyTimes, isBusy, type TimeRange } from './busy.ts'
import { repeatedTimes } from './clock.ts'
import {
  AFTER_EVENTS,
  BEFORE_EVENTS,
  mayWrite,
  type NodeSpan,
  type PlacedSnapshot,
  type Slots,
  slotOf,
} from './slots.ts'

/** The most time that may pass between a hook and the transcript's record of the same event. */
const NEAR_MS = 10_000

/** False for an entry whose prompts are those of another history. */
type IsOwn = (entry: RecordingEntry) => boolean

/** The entries of another session's recording, up to the last call of which this history has a copy, as a fork does. */
export function inheritedEntries(slots: Slots, entries: readonly RecordingEntry[]): RecordingEntry[] {
  const isShared = ({ event, call, time }: RecordingEntry): boolean => {
    const result = event === 'after' && call ? slots.resultOf(call, time) : undefined
    return result !== undefined && Math.abs((slots.times[result] as number) - time) < NEAR_MS
  }
  return entries.slice(0, entries.findLastIndex(isShared) + 1)
}

/** The slot of an entry that names a call in this history. */
function byCall(slots: Slots, { event, call, time }: RecordingEntry): number | undefined {
  const result = call && (event === 'before' || event === 'after') ? slots.resultOf(call, time) : undefined
  if (result === undefined) return undefined
  return event === 'after' ? slotOf(result, AFTER_EVENTS) : slots.before(result)
}

/**
 * Finds the prompt whose hook ran at `time`. The hook runs after the previous turn's steps and before this turn's
 * first, but the prompt's record may be written before or after it. So the search runs both ways, and stops at a step.
 */
function promptAt(slots: Slots, time: number): NodeSpan | undefined {
  const { nodeSpans } = slots
  const near: NodeSpan[] = []
  for (const step of [-1, 1]) {
    for (let at = slots.nodeIndexAt(time) + Math.max(0, step); nodeSpans[at]; at += step) {
      const span = nodeSpans[at] as NodeSpan
      const { kind, endTime } = span.node
      // A step's start is the time of the record before it, so only its end shows which side of the hook it is on.
      const isPast = kind === 'step' && (step > 0 || (endTime ?? span.start) <= time)
      if (isPast || Math.abs(span.start - time) > NEAR_MS) break
      if (kind === 'prompt') near.push(span)
    }
  }
  return near.sort((a, b) => Math.abs(a.start - time) - Math.abs(b.start - time))[0]
}

/**
 * The slot of an entry that names no known call: at its prompt, at the edge of the step that was running, or else
 * between batches.
 */
function byTime(slots: Slots, { event, time }: RecordingEntry, isOwn: boolean): number {
  const prompt = isOwn && event === 'prompt' && promptAt(slots, time)
  if (prompt) return slotOf(prompt.first, BEFORE_EVENTS)
  const step = slots.nodeSpans[slots.nodeIndexAt(time)]
  if (!step?.node.tools || time > step.end || event === 'prompt' || event === 'stop') return slots.around(time)
  return event === 'before' ? slotOf(step.first, BEFORE_EVENTS) : slotOf(step.last, AFTER_EVENTS)
}

/**
 * Sets `author` on each of one folder's snapshots whose changes are not surely the agent's. It is `either` if a call
 * was running both here and in another session (`others`). It is `outside` if no call was running and no batch in
 * between may have written. A snapshot that follows a gap, or a call that was cut off, may hold anyone's changes, and
 * gets no author.
 */
function addAuthors(slots: Slots, placed: readonly PlacedSnapshot[], others: readonly TimeRange[]): void {
  const own = busyTimes(placed.map(({ entry }) => entry))
  for (const [index, next] of placed.entries()) {
    const last = placed[index - 1]
    if (!last?.entry.tree || last.entry.tree === next.entry.tree) continue
    const during: TimeRange = [last.entry.time, next.entry.time]
    const inCall = next.entry.event === 'after' || last.entry.event === 'before' || isBusy(own, during)
    const author: ChangeAuthor = inCall ? 'either' : 'outside'
    if (inCall ? isBusy(others, during) : !slots.hasBetween(last.slot, next.slot, mayWrite)) next.author = author
  }
}

/**
 * Assigns slots that never decrease. An entry that names no call is placed by its time, between the nearest anchors.
 */
function inSlots(slots: Slots, entries: readonly RecordingEntry[], isOwn: IsOwn): PlacedSnapshot[] {
  const anchors = entries.map((entry) => byCall(slots, entry))
  // For each entry, the slot of the next anchor, which the entry must not pass.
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
  // A set-back just before a subagent starts can be missing from every recording. The times of the steps still show it.
  const stepTimes = slots.batches.flatMap(({ startsStep, isPrompt, time }) => (startsStep && !isPrompt && time) || [])
  const entryTimes = recordings.map((entries) => entries.map(({ time }) => time))
  const isSetBack = [stepTimes, ...entryTimes].some((times) => repeatedTimes(times).length > 0)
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
