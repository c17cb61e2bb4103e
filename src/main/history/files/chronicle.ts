// The records of a history and its children in the order of the disk, on the ledger's clock.
import type { Side } from '../../../shared/views.ts'
import type { KeyedCall } from './call-key.ts'
import { Derivations } from './derivations.ts'
import type { Evidence, Witness } from './evidence.ts'
import { Ledger } from './ledger.ts'

/** What one record tells. `by.record` is a node id or an alias in the history `by.actor`. */
export interface Testimony {
  by: Witness
  /** A prompt or a model call begins with it. */
  startsStep: boolean
  /** What it finds, which is so on both its sides. */
  finds?: readonly Evidence[]
  /** What happens in it. */
  evidence?: readonly Evidence[]
  /** Aliases of its node that mean just this part of it, such as a call's id. Where one repeats, the last counts. */
  moments?: readonly string[]
  /** The call whose result it is, where that is not among `moments`. */
  call?: string
  /** The same, for hooks that know no id. */
  keyed?: KeyedCall
  /** When its record was written. Without it, its node's times stand in. */
  time?: number
}

type Span = Record<Side, number>

export class Chronicle {
  readonly testimonies: Testimony[] = []
  readonly ledger = new Ledger()
  /** To be asked only once all is added. */
  readonly derivations = new Derivations(this.ledger)
  readonly #spans = new Map<string | undefined, Map<string, Span>>()
  readonly #moments = new Map<string, Span>()
  readonly #wholes = new Map<string | undefined, Span>()

  add(testimony: Testimony): void {
    const { by, startsStep, finds = [], evidence = [], moments = [] } = testimony
    const { ledger } = this
    this.testimonies.push(testimony)
    if (startsStep) ledger.startStep()
    for (const each of finds) ledger.add(each, by)
    const before = ledger.clock
    for (const each of evidence) ledger.add(each, by)
    for (const moment of moments) this.#moments.set(`${by.actor} ${moment}`, { before, after: ledger.clock })
    const spans = this.#spans.get(by.actor) ?? new Map<string, Span>()
    this.#spans.set(
      by.actor,
      spans.set(by.record, { before: spans.get(by.record)?.before ?? before, after: ledger.clock }),
    )
    this.#wholes.set(by.actor, { before: this.#wholes.get(by.actor)?.before ?? before, after: ledger.clock })
  }

  momentOf(actor: string, alias: string): Span | undefined {
    return this.#moments.get(`${actor} ${alias}`)
  }

  /** The ticks around some records of one history; without `records`, around all of it. */
  spanOf(actor: string, records?: readonly string[]): Span | undefined {
    if (!records) return this.#wholes.get(actor)
    const spans = records.flatMap((record) => this.#spans.get(actor)?.get(record) ?? [])
    return spans.length === 0 ? undefined : spans.reduce(joined)
  }
}

export function joined(a: Span, b: Span): Span {
  return { before: Math.min(a.before, b.before), after: Math.max(a.after, b.after) }
}
