// The records of a history and its children in the order of the disk, on the ledger's clock.
import type { Side } from '../../shared/views.ts'
import type { KeyedCall } from './call-key.ts'
import { Derivations } from './derivations.ts'
import { EventIndex } from './event-index.ts'
import type { EventOrigin, FileEvent } from './events.ts'

/** What one record tells. `by.record` is a node id or an alias in the history `by.actor`. */
export interface EventBatch {
  by: EventOrigin
  /** A prompt or a model call begins with it. */
  startsStep: boolean
  /** What it finds, which is so on both its sides. */
  initialEvents?: readonly FileEvent[]
  /** What happens in it. */
  events?: readonly FileEvent[]
  /** Aliases of its node that mean just this part of it, such as a call's id. Where one repeats, the last counts. */
  moments?: readonly string[]
  /** The call whose result it is, where that is not among `moments`. */
  call?: string
  /** The same, for hooks that know no id. */
  keyed?: KeyedCall
  /** When its record was written. Without it, its node's times stand in. */
  time?: number
}

type TickSpan = Record<Side, number>

export class EventLog {
  readonly batches: EventBatch[] = []
  readonly index = new EventIndex()
  /** To be asked only once all is added. */
  readonly derivations = new Derivations(this.index)
  readonly #spans = new Map<string | undefined, Map<string, TickSpan>>()
  readonly #moments = new Map<string, TickSpan>()
  readonly #historySpans = new Map<string | undefined, TickSpan>()

  add(batch: EventBatch): void {
    const { by, startsStep, initialEvents = [], events = [], moments = [] } = batch
    const { index } = this
    this.batches.push(batch)
    if (startsStep) index.startStep()
    for (const each of initialEvents) index.add(each, by)
    const before = index.clock
    for (const each of events) index.add(each, by)
    for (const moment of moments) this.#moments.set(`${by.actor} ${moment}`, { before, after: index.clock })
    const spans = this.#spans.get(by.actor) ?? new Map<string, TickSpan>()
    this.#spans.set(
      by.actor,
      spans.set(by.record, { before: spans.get(by.record)?.before ?? before, after: index.clock }),
    )
    this.#historySpans.set(by.actor, { before: this.#historySpans.get(by.actor)?.before ?? before, after: index.clock })
  }

  momentOf(actor: string, alias: string): TickSpan | undefined {
    return this.#moments.get(`${actor} ${alias}`)
  }

  /** The ticks around some records of one history; without `records`, around all of it. */
  spanOf(actor: string, records?: readonly string[]): TickSpan | undefined {
    if (!records) return this.#historySpans.get(actor)
    const spans = records.flatMap((record) => this.#spans.get(actor)?.get(record) ?? [])
    return spans.length === 0 ? undefined : spans.reduce(joinSpans)
  }
}

export function joinSpans(a: TickSpan, b: TickSpan): TickSpan {
  return { before: Math.min(a.before, b.before), after: Math.max(a.after, b.after) }
}
