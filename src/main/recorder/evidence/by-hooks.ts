// Sets the snapshots that hooks took among a history's testimonies: by the ids of calls, and else by time.
import type { Doer } from '../../history/files/snapshot.ts'
import type { Mark } from '../log.ts'
import { type Busy, busyTimes, isBusy } from './busy.ts'
import { HEAD, mayWrite, type Placed, type Slots, type Stretch, slotOf, TAIL } from './slots.ts'

/** Between a hook and the record of the same event. */
const NEAR_MS = 10_000

/** The marks of another session up to the last call that this history holds a copy of, as a fork does. */
export function inheritedMarks(slots: Slots, marks: readonly Mark[]): Mark[] {
  const isShared = ({ event, call, time }: Mark): boolean => {
    const result = event === 'after' && call ? slots.resultOf(call, time) : undefined
    return result !== undefined && Math.abs((slots.times[result] as number) - time) < NEAR_MS
  }
  return marks.slice(0, marks.findLastIndex(isShared) + 1)
}

function byCall(slots: Slots, { event, call, time }: Mark): number | undefined {
  const result = call && (event === 'before' || event === 'after') ? slots.resultOf(call, time) : undefined
  if (result === undefined) return undefined
  return event === 'after' ? slotOf(result, TAIL) : slots.before(result)
}

/** The hook ran after the last turn's steps and before the first of this one. Its prompt's record is written on either side. */
function promptAt(slots: Slots, time: number): Stretch | undefined {
  const { stretches } = slots
  const near: Stretch[] = []
  for (const step of [-1, 1]) {
    for (let at = slots.placeAt(time) + Math.max(0, step); stretches[at]; at += step) {
      const stretch = stretches[at] as Stretch
      const { kind, endTime } = stretch.node
      // A step starts with the record before it, so only its reply tells which side of the hook it is on.
      const isPast = kind === 'step' && (step > 0 || (endTime ?? stretch.start) <= time)
      if (isPast || Math.abs(stretch.start - time) > NEAR_MS) break
      if (kind === 'prompt') near.push(stretch)
    }
  }
  return near.sort((a, b) => Math.abs(a.start - time) - Math.abs(b.start - time))[0]
}

function byTime(slots: Slots, { event, time }: Mark, isOwn: boolean): number {
  const prompt = isOwn && event === 'prompt' && promptAt(slots, time)
  if (prompt) return slotOf(prompt.first, HEAD)
  const step = slots.stretches[slots.placeAt(time)]
  if (!step?.node.tools || time > step.end || event === 'prompt' || event === 'stop') return slots.around(time)
  return event === 'before' ? slotOf(step.first, HEAD) : slotOf(step.last, TAIL)
}

/** Of one folder's marks. One that follows a gap, or a call that was cut off, may hold anyone's changes. */
function addDoers(slots: Slots, placed: readonly Placed[], others: readonly Busy[]): void {
  const own = busyTimes(placed.map(({ mark }) => mark))
  for (const [place, next] of placed.entries()) {
    const last = placed[place - 1]
    if (!last?.mark.tree || last.mark.tree === next.mark.tree) continue
    const during: Busy = [last.mark.time, next.mark.time]
    const inCall = next.mark.event === 'after' || last.mark.event === 'before' || isBusy(own, during)
    const doer: Doer = inCall ? 'either' : 'outside'
    if (inCall ? isBusy(others, during) : !slots.hasBetween(last.slot, next.slot, mayWrite)) next.doer = doer
  }
}

/** `marks` are in order of time, and stay so. `isOwn` holds unless a mark's prompts are another history's. */
export function placeByHooks(
  slots: Slots,
  marks: readonly Mark[],
  isOwn: (mark: Mark) => boolean,
  others: readonly Busy[],
): Placed[] {
  const anchors = marks.map((mark) => byCall(slots, mark))
  let bound = Infinity
  const bounds = anchors
    .toReversed()
    .map((anchor) => {
      bound = anchor ?? bound
      return bound
    })
    .reverse()
  let slot = 0
  const placed = marks.map((mark, place): Placed => {
    slot = Math.max(slot, anchors[place] ?? Math.min(byTime(slots, mark, isOwn(mark)), bounds[place] as number))
    return { slot, mark }
  })
  for (const some of Map.groupBy(placed, ({ mark }) => mark.root).values()) addDoers(slots, some, others)
  return placed
}
