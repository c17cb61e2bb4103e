// The derivation of each file in a ledger, made once. A history that grows keeps those that its new records leave alone.
import { pacer } from '../../io/pacing.ts'
import { pathKey } from '../paths.ts'
import { type Claim, Derivation } from './derivation.ts'
import type { Ledger } from './ledger.ts'
import { InTrees } from './trees/in-trees.ts'

export type Derived = Pick<Derivation, 'gaps' | 'traits'>

export class Derivations {
  readonly #ledger: Ledger
  /** `until` is the tick of the file's last event. */
  readonly #made = new Map<string, { until: number; derived: Promise<Derived> }>()
  /** What each move brought along, by its tick. */
  readonly #moved = new Map<number, Claim | undefined>()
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
    const { gaps, traits } = await this.#upTo(key, path, Infinity)
    return { gaps, traits }
  }

  async #upTo(key: string, path: string, tick: number): Promise<Derivation> {
    const derivation = new Derivation(this.#ledger.suspectFor(key))
    await this.#ledger.trees.ready()
    for (const event of new InTrees(this.#ledger, path).allEvents()) {
      if (event.at >= tick) break
      const source = event.type === 'change' && event.keepsContent ? event.movedFrom : undefined
      derivation.take(event, source === undefined ? undefined : await this.#movedAt(source, event.at))
      await this.#pace()
    }
    return derivation
  }

  /** The source is derived anew up to the move, since the file may be moved back later. */
  async #movedAt(source: string, tick: number): Promise<Claim | undefined> {
    if (!this.#moved.has(tick)) this.#moved.set(tick, (await this.#upTo(pathKey(source), source, tick)).sureAt(tick))
    return this.#moved.get(tick)
  }
}
