// Assigns each snapshot that a hook took to a slot among the history's batches (see slots.ts).
//
// An entry that names a call is an anchor: it goes before or after that call. Any other entry is placed by its time,
// but never outside the anchors around it, so the recording's own order always holds. For example:
//
//   entry:   prompt          before c1            after c1           stop
//   slot:    at the prompt   start of c1's step   after c1's events  by time, not before "after c1"

import type { RecordingEntry } from '../recordings.ts'
import { otherCallsDuring, type RecordedCall } from './busy.ts'
import { repeatedTimes } from './clock.ts'
import { AFTER_EVENTS, BEFORE_EVENTS, type NodeSpan, type PlacedSnapshot, type Slots, slotOf } from './slots.ts'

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

/** For an entry that names a call in this history. */
function hookOf(slots: Slots, { event, call, time }: RecordingEntry): PlacedSnapshot['hook'] {
  const batch = call && (event === 'before' || event === 'after') ? slots.resultOf(call, time) : undefined
  return batch === undefined ? undefined : { batch, edge: event === 'before' ? 'start' : 'end' }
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

/** Tells each of one folder's snapshots which calls of other sessions ran since the snapshot before. */
function addOtherCalls(placed: readonly PlacedSnapshot[], others: readonly RecordedCall[]): void {
  const withTrees = placed.filter(({ entry }) => entry.tree)
  for (const [index, next] of withTrees.entries()) {
    const last = withTrees[index - 1]?.entry
    const { tree, time, root } = next.entry
    if (last && last.tree !== tree) next.meanwhile = { otherCalls: otherCallsDuring(others, [last.time, time], root) }
  }
}

/**
 * Assigns slots that never decrease. An entry that names no call is placed by its time, between the nearest anchors.
 */
function inSlots(slots: Slots, entries: readonly RecordingEntry[], isOwn: IsOwn): PlacedSnapshot[] {
  const hooks = entries.map((entry) => hookOf(slots, entry))
  const anchors = entries.map(({ time }, index) => {
    const hook = hooks[index]
    return hook && (hook.edge === 'end' ? slotOf(hook.batch, AFTER_EVENTS) : slots.before(hook.batch, time))
  })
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
    return { slot, entry, hook: hooks[index] }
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
  others: readonly RecordedCall[],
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
  for (const some of Map.groupBy(placed, ({ entry }) => entry.root).values()) addOtherCalls(some, others)
  return placed
}
