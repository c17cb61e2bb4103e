// The tool calls in an event log that can change files, and when each one ran.

import { bisect } from '../../../shared/bisect.ts'
import { pathKey } from '../../history/paths.ts'
import type { EventBatch, EventLog, TickSpan } from '../event-log.ts'
import type { Change, Dated, EventOrigin, FileEvent, PossibleWrite, Removal } from '../events.ts'
import { USERS_TURN } from '../events.ts'
import { mayReach } from '../reach.ts'

export type Write = Dated<Change> | Dated<Removal> | Dated<PossibleWrite>

export interface WritingCall {
  by: EventOrigin
  /** What the call itself did or may have done, in order. */
  writes: Write[]
  /** The ticks around the call's own events. */
  ticks: TickSpan
  /** The call ran in the foreground between these two ticks. */
  from: number
  to: number
  /** The tick until which it may have gone on in the background. At least `to`. */
  until: number
  /** A hook took a snapshot before the call and none after it, as when the user interrupts it. */
  isCutOff: boolean
  /** When the step that made the call began, if that is recorded. */
  stepTime: number | undefined
}

/** A write with `why` describes something other than the batch's call, unless it stands for a call that is not recorded. */
function isOwnWrite(event: FileEvent): event is Change | Removal | PossibleWrite {
  if (event.type === 'possible-write') return !event.why || (event.path === '' && event !== USERS_TURN)
  return event.type === 'change' || event.type === 'removal'
}

/** The call's writes that can affect the file. A change that a tool merely observed during the call is not one. */
export function writesTo({ writes }: WritingCall, path: string): Write[] {
  return writes.filter((write) =>
    write.type === 'change' ? !write.isObserved && pathKey(write.path) === pathKey(path) : mayReach(write, path),
  )
}

const callKeyOf = ({ by, call }: EventBatch): string => `${by.actor} ${call}`

/** The ticks of the snapshots that hooks took at the start and the end of calls, by the index of each call's batch. */
function hookTicks({ index, batches }: EventLog): Map<number, { start?: number; end?: number }> {
  const ran = [...batches.keys()].filter((at) => batches[at]?.run && batches[at].call !== undefined)
  const byCall = Map.groupBy(ran, (at) => callKeyOf(batches[at] as EventBatch))
  const byBatch = new Map<number, { start?: number; end?: number }>()
  for (const { hook, at } of index.trees.all()) {
    if (!hook) continue
    // Codex has several records with one call's id, and a hook is placed at whichever is nearest in time.
    const distance = (batch: number): number => Math.abs(batch - hook.batch)
    const withEvents = byCall.get(callKeyOf(batches[hook.batch] as EventBatch)) ?? [hook.batch]
    const batch = withEvents.reduce((best, each) => (distance(each) < distance(best) ? each : best))
    byBatch.set(batch, { ...byBatch.get(batch), [hook.edge]: at })
  }
  return byBatch
}

function callsIn(log: EventLog): WritingCall[] {
  const calls: WritingCall[] = []
  const hooks = hookTicks(log)
  const ticksAt = (index: number): TickSpan => log.batchTicks[index] as TickSpan
  const transcripts = new Map<string | undefined, { batches: number[]; steps: number[] }>()
  const inBackground = new Map<string, WritingCall>()

  for (const [index, batch] of log.batches.entries()) {
    const { by, events = [], run, endsCall } = batch
    const ticks = ticksAt(index)
    const own = transcripts.get(by.actor) ?? { batches: [], steps: [] }
    transcripts.set(by.actor, own)
    own.batches.push(index)
    if (batch.startsStep) own.steps.push(index)
    const ended = inBackground.get(`${by.actor} ${endsCall}`)
    if (ended && endsCall !== undefined) ended.until = Math.min(ended.until, ticks.after)

    const writes = events.flatMap((event, position): Write[] =>
      isOwnWrite(event) ? [{ ...event, by, at: ticks.before + position + 1 }] : [],
    )
    if (writes.length === 0) continue
    const first = own.batches.at(-1 - (run?.overlaps ?? 0)) ?? index
    const steps = bisect(own.steps.length, (position) => (own.steps[position] as number) > first)
    const step = own.steps[steps - 1] ?? first
    const { start, end } = hooks.get(index) ?? {}
    const result = end ?? ticks.after
    const from = start ?? ticksAt(step).before
    // A call is in the background once its own history goes on with another step. No hook marks that moment, so a
    // call with a snapshot at its start counts as in the background throughout.
    const nextStep = own.steps[steps]
    const outlastsStep = nextStep !== undefined && nextStep !== index
    const goesOn = run?.isBackground || writes.some((write) => write.type === 'possible-write' && write.isDetached)
    const call: WritingCall = {
      by,
      writes,
      ticks,
      from,
      to: outlastsStep ? (start ?? ticksAt(nextStep).before) : result,
      until: goesOn ? Infinity : result,
      isCutOff: start !== undefined && end === undefined,
      stepTime: (log.batches[step] as EventBatch).time,
    }
    calls.push(call)
    if (run?.isBackground) inBackground.set(callKeyOf(batch), call)
  }
  return calls
}

export class WritingCalls {
  /** In the order of their events. */
  readonly all: readonly WritingCall[]
  readonly #inBackground: readonly WritingCall[]
  readonly #byEnd: readonly WritingCall[]
  /** For each position in `#byEnd`, the earliest start from there on. */
  readonly #earliestStarts: number[] = []

  constructor(log: EventLog) {
    this.all = callsIn(log)
    this.#inBackground = this.all.filter(({ to, until }) => until > to)
    this.#byEnd = this.all.toSorted((a, b) => a.to - b.to)
    for (let position = this.#byEnd.length - 1; position >= 0; position--) {
      const { from } = this.#byEnd[position] as WritingCall
      this.#earliestStarts[position] = Math.min(from, this.#earliestStarts[position + 1] ?? from)
    }
  }

  /** The call that has an event at this tick. */
  at(tick: number): WritingCall | undefined {
    const call = this.all[this.#firstEndingAfter(tick - 1)]
    return call && call.ticks.before < tick ? call : undefined
  }

  /** The calls whose events lie between two ticks. */
  between(from: number, to: number): WritingCall[] {
    return this.all.slice(this.#firstEndingAfter(from), this.#firstEndingAfter(to))
  }

  /** The calls that were running at some time between two ticks. */
  running(from: number, to: number): { foreground: WritingCall[]; background: WritingCall[] } {
    const foreground: WritingCall[] = []
    const byEnd = this.#byEnd
    let position = bisect(byEnd.length, (index) => (byEnd[index] as WritingCall).to > from)
    for (; (this.#earliestStarts[position] ?? Infinity) < to; position++) {
      const call = byEnd[position] as WritingCall
      if (call.from < to) foreground.push(call)
    }
    return { foreground, background: this.#inBackground.filter((call) => call.to <= from && call.until > from) }
  }

  #firstEndingAfter(tick: number): number {
    return bisect(this.all.length, (index) => (this.all[index] as WritingCall).ticks.after > tick)
  }
}
