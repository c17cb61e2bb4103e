// The derivation of each file in a ledger, made once. A history that grows keeps those that its new records leave alone.
import { pacer } from '../../io/pacing.ts'
import { Derivation } from './derivation.ts'
import type { Ledger } from './ledger.ts'
import { InTrees } from './trees/in-trees.ts'

export type Derived = Pick<Derivation, 'gaps' | 'traits'>

export class Derivations {
  readonly #ledger: Ledger
  /** `until` is the tick of the file's last event. */
  readonly #made = new Map<string, { until: number; derived: Promise<Derived> }>()
  readonly #pace = pacer()

  constructor(ledger: Ledger) {
    this.#ledger = ledger
  }

  /** `path` is its spelling, for a file that only trees name. */
  of(key: string, path = this.#ledger.files.get(key)?.path ?? key): Promise<Derived> {
    const made = this.#made.get(key) ?? { until: this.#lastTick(key), derived: this.#derive(key, path) }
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
    return Math.max(this.#ledger.eventsOf(key).at(-1)?.at ?? 0, this.#ledger.trees.lastTick)
  }

  async #derive(key: string, path: string): Promise<Derived> {
    const derivation = new Derivation(this.#ledger.suspectFor(key))
    await this.#ledger.trees.ready()
    for (const event of new InTrees(this.#ledger, path).allEvents()) {
      derivation.take(event)
      await this.#pace()
    }
    return { gaps: derivation.gaps, traits: derivation.traits }
  }
}
