// Caches the derivation of each file in an event index. When a history grows, those of unaffected files are reused.

import { pathKey } from '../history/paths.ts'
import { pacer } from '../io/pacing.ts'
import { type Candidate, Derivation } from './derivation.ts'
import type { EventIndex } from './event-index.ts'
import { FileInTrees } from './trees/file-in-trees.ts'

export type Derived = Pick<Derivation, 'intervals' | 'traits'>

export class Derivations {
  readonly #index: EventIndex
  /** `until` is the tick of the file's last event. */
  readonly #cached = new Map<string, { until: number; derived: Promise<Derived> }>()
  /** The content that each move carried to its destination, by the move's tick. */
  readonly #moved = new Map<number, Candidate | undefined>()
  readonly #pace = pacer()

  constructor(index: EventIndex) {
    this.#index = index
  }

  /** `path` is needed for a file that occurs only in trees, since the index does not have its spelling. */
  of(key: string, path = this.#index.files.get(key)?.path ?? key): Promise<Derived> {
    const cached = this.#cached.get(key) ?? { until: this.#lastTick(key), derived: this.#derive(key, path) }
    this.#cached.set(key, cached)
    // A read that failed may succeed later.
    return cached.derived.catch((error: unknown) => {
      this.#cached.delete(key)
      throw error
    })
  }

  /**
   * Reuses derivations from an earlier build of the same histories. Each depends only on the events up to its file's
   * last one.
   */
  inherit(earlier: Derivations): void {
    const firstDifference = this.#index.firstDifferenceFrom(earlier.#index)
    for (const [key, cached] of earlier.#cached)
      if (cached.until < firstDifference && cached.until === this.#lastTick(key)) this.#cached.set(key, cached)
  }

  #lastTick(key: string): number {
    return Math.max(this.#index.eventsOf(key).at(-1)?.at ?? 0, this.#index.trees.lastTick)
  }

  async #derive(key: string, path: string): Promise<Derived> {
    const { intervals, traits } = await this.#upTo(key, path, Infinity)
    return { intervals, traits }
  }

  async #upTo(key: string, path: string, tick: number): Promise<Derivation> {
    const derivation = new Derivation(this.#index.possibleWritesTo(key))
    await this.#index.trees.ready()
    for (const event of new FileInTrees(this.#index, path).allEvents()) {
      if (event.at >= tick) break
      const source = event.type === 'change' && event.keepsContent ? event.movedFrom : undefined
      derivation.take(event, source === undefined ? undefined : await this.#movedAt(source, event.at))
      await this.#pace()
    }
    return derivation
  }

  /** The source is derived anew up to the move, since the file may be moved back later. */
  async #movedAt(source: string, tick: number): Promise<Candidate | undefined> {
    if (!this.#moved.has(tick)) this.#moved.set(tick, (await this.#upTo(pathKey(source), source, tick)).certainAt(tick))
    return this.#moved.get(tick)
  }
}
