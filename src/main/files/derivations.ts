// Caches the derivation of each file in an event index. When a history grows, those of unaffected files are reused.

import { pathKey } from '../history/paths.ts'
import { pacer } from '../io/pacing.ts'
import { type Candidate, type Carried, Derivation } from './derivation.ts'
import { type EventIndex, riskOf } from './event-index.ts'
import { type Change, type Dated, type FullContent, RISK } from './events.ts'
import { isReplayed } from './resolution.ts'
import { FileInTrees } from './trees/file-in-trees.ts'

export type Derived = Pick<Derivation, 'intervals' | 'traits'>

export class Derivations {
  readonly #index: EventIndex
  /** `until` is the tick of the last event that the derivation depends on. */
  readonly #cached = new Map<string, { until: number; derived: Promise<Derived> }>()
  /** The content that each copy or move carried, by the tick of the event that receives it. */
  readonly #carried = new Map<number, Carried | undefined>()
  readonly #observed: ReadonlyMap<string, readonly Dated<FullContent>[]>
  readonly #pace = pacer()

  /** `observed` are further observations, by the key of their file. Each comes just after the event with its tick. */
  constructor(index: EventIndex, observed: ReadonlyMap<string, readonly Dated<FullContent>[]> = new Map()) {
    this.#index = index
    this.#observed = observed
  }

  /** `path` is needed for a file that occurs only in trees, since the index does not have its spelling. */
  of(key: string, path = this.#index.files.get(key)?.path ?? key): Promise<Derived> {
    const cached = this.#cached.get(key) ?? { until: this.#lastTick(key), derived: this.#derive(path) }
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

  /** The tick of the last event that the file's derivation depends on. */
  #lastTick(key: string): number {
    const events = this.#index.eventsOf(key)
    if (events.some((event) => 'copiedTo' in event)) return Infinity
    return Math.max(events.at(-1)?.at ?? 0, this.#index.modeChangesTo(key).at(-1)?.at ?? 0, this.#index.trees.lastTick)
  }

  async #derive(path: string): Promise<Derived> {
    const { intervals, traits } = await this.#between(path, 0, Infinity)
    return { intervals, traits }
  }

  /**
   * Derives a file from its events from the tick `from` and before `to`. Content is carried in from other files only
   * from a side that is open, so each file that is consulted lies further in one direction, and the recursion ends.
   */
  async #between(path: string, from: number, to: number): Promise<Derivation> {
    const derivation = new Derivation(this.#index.possibleWritesTo(pathKey(path)))
    await this.#index.trees.ready()
    const own = new FileInTrees(this.#index, path).allEvents()
    const others = [...this.#index.modeChangesTo(path), ...(this.#observed.get(pathKey(path)) ?? [])]
    for (const event of others.length === 0 ? own : [...own, ...others].sort((a, b) => a.at - b.at)) {
      if (event.at >= to) break
      if (event.at < from) continue
      let carried: Carried | undefined
      if (event.type === 'change' && event.keepsContent && from === 0) carried = await this.#fromSource(event)
      else if (event.type === 'partial-read' && event.copiedTo && to === Infinity) {
        carried = await this.#fromDestination(event.copiedTo, event.at)
        // A doubtful view of the destination is no better than the file's own.
        if (
          (carried?.carriedAcross || carried?.isReplayed) &&
          this.#certain(path, derivation.intervals.at(-1)?.forward, event.at)
        )
          carried = undefined
      }
      derivation.take(event, carried)
      await this.#pace()
    }
    return derivation
  }

  /** The source is derived anew up to the move, since the file may be moved back later. */
  async #fromSource({ movedFrom, copiedFrom, at }: Dated<Change>): Promise<Carried | undefined> {
    const source = (movedFrom ?? copiedFrom) as string
    return this.#carry(at, source, async () =>
      this.#certain(source, (await this.#between(source, 0, at)).intervals.at(-1)?.forward, at),
    )
  }

  /** The destination's change follows the read of the source, which is at `tick`. */
  async #fromDestination(destination: string, tick: number): Promise<Carried | undefined> {
    const at = tick + 1
    return this.#carry(tick, destination, async () =>
      this.#certain(destination, (await this.#between(destination, at, Infinity)).intervals[1]?.backward, at),
    )
  }

  /** The candidate's content at the tick `at`, unless it is contradicted or a write may have named the file. */
  #certain(path: string, candidate: Candidate | undefined, at: number): Carried | undefined {
    if (!candidate?.version || candidate.observation.contradiction) return undefined
    const { version, observation } = candidate
    const findWrite = this.#index.possibleWritesTo(pathKey(path))
    const carriedAcross = findWrite(observation.seenAt, at) ?? observation.carriedAcross
    if (riskOf(carriedAcross) >= RISK.named) return undefined
    const context = { findWrite, isOneStep: (a: number, b: number) => this.#index.isOneStep(a, b) }
    return { version, seenBy: observation.seenBy, carriedAcross, isReplayed: isReplayed(candidate, context) }
  }

  async #carry(tick: number, other: string, derive: () => Promise<Carried | undefined>): Promise<Carried | undefined> {
    if (!this.#carried.has(tick)) {
      // Under another name, the recorded content of an ignored file would no longer be known to be private.
      const { isPrivate } = new FileInTrees(this.#index, other).changesUpTo(tick, null)
      const carried = isPrivate ? undefined : await derive()
      this.#carried.set(tick, carried?.version.recorded?.recorded?.file?.().kind === 'symlink' ? undefined : carried)
    }
    return this.#carried.get(tick)
  }
}
