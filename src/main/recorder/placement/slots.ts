// The positions in an event log at which a snapshot can be inserted, and lookups of them by call or by time.
//
// Each batch has three slots, numbered 3 × its index + 0, 1 and 2. For the batch with index 2:
//
//   6 (BEFORE_BATCH)   initialEvents   7 (BEFORE_EVENTS)   events   8 (AFTER_EVENTS)
//
// The files "before" the batch's record are those at slot 7, and the files "after" it those at slot 8.
import { bisect } from '../../../shared/bisect.ts'
import { endOf } from '../../../shared/format.ts'
import type { HistoryNode } from '../../../shared/model.ts'
import type { KeyedCall } from '../../files/call-key.ts'
import type { EventBatch } from '../../files/event-log.ts'
import type { TreeSnapshot } from '../../files/events.ts'
import type { HistoryEvents } from '../../files/source.ts'
import type { RecordingEntry } from '../recordings.ts'

/** The three slots of a batch, in order. */
export const BEFORE_BATCH = 0
export const BEFORE_EVENTS = 1
export const AFTER_EVENTS = 2
export const slotOf = (index: number, part: number): number => 3 * index + part
export const indexOf = (slot: number): number => Math.floor(slot / 3)

export interface PlacedSnapshot extends Pick<TreeSnapshot, 'hook' | 'meanwhile' | 'isByTime'> {
  slot: number
  entry: RecordingEntry
  outside?: TreeSnapshot['outside']
}

/** A node of the history itself, with the indexes of its first and last batch. */
export interface NodeSpan {
  node: HistoryNode
  first: number
  last: number
  start: number
  end: number
}

/**
 * Whether the batch's own call may have changed files. A possible write with its own `why` does not count: it comes
 * from something else, such as a background command.
 */
export function mayWrite({ by, events = [] }: EventBatch): boolean {
  const writes = events.some((each) => (each.type === 'possible-write' ? !each.why : /change|removal/.test(each.type)))
  return writes || by.isCommand === true
}

export class Slots {
  readonly batches: readonly EventBatch[]
  /** In order of their starts. */
  readonly nodeSpans: NodeSpan[]
  /** The time of each batch, never less than that of the batch before. */
  readonly times: number[] = []
  readonly #byCall = new Map<string, number[]>()
  readonly #byKey: Map<string | undefined, (KeyedCall & { index: number })[]>

  constructor({ log: { batches }, actor }: HistoryEvents, nodes: readonly HistoryNode[]) {
    this.batches = batches
    const byRecord = new Map(nodes.flatMap((node) => [node.id, ...node.aliases].map((id) => [id, node])))
    const nodeSpans = new Map<HistoryNode, NodeSpan>()
    for (const [index, { by, call, moments = [], time }] of batches.entries()) {
      const node = by.actor === actor ? byRecord.get(by.record) : undefined
      const start = node?.time ?? null
      const span = node && nodeSpans.get(node)
      if (span) span.last = index
      else if (node && start !== null)
        nodeSpans.set(node, { node, first: index, last: index, start, end: Math.max(start, endOf(node) ?? 0) })
      this.times.push(Math.max(this.times.at(-1) ?? 0, time ?? span?.end ?? start ?? 0))
      for (const id of new Set([...moments, ...(call ? [call] : [])]))
        this.#byCall.set(id, [...(this.#byCall.get(id) ?? []), index])
    }
    this.nodeSpans = [...nodeSpans.values()].sort((a, b) => a.start - b.start)
    const keyed = batches.flatMap(({ keyed }, index) => (keyed ? { ...keyed, index } : []))
    this.#byKey = Map.groupBy(keyed, ({ key }) => key)
  }

  /**
   * The index of the batch with a call's result. `call` is an id or a `callKey`. Some gateways repeat ids, so of
   * several batches the nearest to `time` is chosen.
   */
  resultOf(call: string, time: number): number | undefined {
    const running = this.#byKey.get(call)?.filter(({ from, to }) => from <= time && time <= to)
    // A call that was killed has no end, and several batches can share one start.
    if (running?.length) return running.reduce((best, each) => (each.to <= best.to ? each : best)).index
    const distance = (index: number): number => Math.abs((this.times[index] as number) - time)
    return this.#byCall.get(call)?.reduce((best, index) => (distance(index) < distance(best) ? index : best))
  }

  /**
   * The slot for a snapshot taken before the call whose batch is `result`. That is the start of the call's step, unless
   * an earlier batch of the step may have written. It is then just before the call's own events. A batch of another
   * history, or of a step whose hooks run first, counts only if it was recorded before the snapshot's `time`.
   */
  before(result: number, time: number): number {
    const { by, run } = this.batches[result] as EventBatch
    const { actor } = by
    for (let index = result; index >= 0; index--) {
      const batch = this.batches[index] as EventBatch
      if (index < result && mayWrite(batch)) {
        if (batch.by.actor === actor && !run?.isHookedAtStep) break
        if ((this.times[index] as number) <= time) return slotOf(index, AFTER_EVENTS)
      }
      if (batch.startsStep && batch.by.actor === actor) return slotOf(index, BEFORE_EVENTS)
    }
    return slotOf(result, BEFORE_EVENTS)
  }

  /** The slot between the last batch up to `time` and the next batch. */
  around(time: number): number {
    return slotOf(
      bisect(this.times.length, (index) => (this.times[index] as number) > time),
      BEFORE_BATCH,
    )
  }

  /** The slot just before the first prompt after `slot`, or at the end of the log. */
  endOfTurn(slot: number): number {
    const next = this.batches.findIndex(({ isPrompt }, index) => isPrompt && index > indexOf(slot))
    return slotOf(next < 0 ? this.batches.length : next, BEFORE_BATCH)
  }

  /** The index in `nodeSpans` of the last node that starts at or before `time`, or -1. */
  nodeIndexAt(time: number): number {
    return bisect(this.nodeSpans.length, (index) => (this.nodeSpans[index] as NodeSpan).start > time) - 1
  }
}
