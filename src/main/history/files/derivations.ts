// The derivation of each file in a ledger, made once. A history that grows keeps those that its new records leave alone.
import { pacer } from '../../io/pacing.ts'
import { Derivation } from './derivation.ts'
import type { Ledger } from './ledger.ts'

export type Derived = Pick<Derivation, 'gaps' | 'traits'>

export class Derivations {
  readonly #ledger: Ledger
  /** `until` is the tick of the file's last event. */
  readonly #made = new Map<string, { until: number; derived: Promise<Derived> }>()
  readonly #pace = pacer()

  constructor(ledger: Ledger) {
    this.#ledger = ledger
  }

  of(key: string): Promise<Derived> {
    const made = this.#made.get(key) ?? { until: this.#lastTick(key), derived: this.#derive(key) }
    this.#made.set(key, made)
    // A read that failed may succeed later.
    return made.derived.catch((error: unknown) => {
      this.#made.delete(key)
      throw error
    })
  }

  /** `earlier` is of the same histories. A derivation rests only on the evidence up to its last event. */
  inherit(earlier: Derivations): void {
    const firstDifference = this.#ledger.firstDifferenceFrom(earlier.#ledger)
    for (const [key, made] of earlier.#made)
      if (made.until < firstDifference && made.until === this.#lastTick(key)) this.#made.set(key, made)
  }

  #lastTick(key: string): number {
    return this.#ledger.eventsOf(key).at(-1)?.at ?? 0
  }

  async #derive(key: string): Promise<Derived> {
    const derivation = new Derivation(this.#ledger.suspectFor(key))
    for (const event of this.#ledger.eventsOf(key)) {
      derivation.take(event)
      await this.#pace()
    }
    return { gaps: derivation.gaps, traits: derivation.traits }
  }
}
