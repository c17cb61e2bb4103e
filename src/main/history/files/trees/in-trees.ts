// What the trees alone say of a file at a moment.
import { bisect } from '../../../../shared/bisect.ts'
import type { FileDoubt } from '../../../../shared/views.ts'
import { pathKey } from '../../paths.ts'
import type { Claim, Gap } from '../derivation.ts'
import { RISK } from '../evidence.ts'
import { type FileEvent, type Ledger, riskOf, type Suspect } from '../ledger.ts'
import { changesBetween } from '../recorded-changes.ts'
import type { SnapshotFile } from '../snapshot.ts'
import { verdictOn } from '../verdict.ts'
import { Version } from '../version.ts'
import { eventOf } from './seen.ts'
import { isSameEntry } from './series.ts'
import { isExact } from './store.ts'
import type { Seen, Trail } from './trail.ts'

/** A verdict asks only whether there is a version, so no file is read for one. */
const SOME_VERSION = new Version('', { mark: {}, endings: {}, mode: {} }, () => '')
const NEVER_NAMED: Suspect = () => undefined

export type Told = { seen: Seen; doubt?: FileDoubt } | { seen?: undefined; reason: string }

type Changes = Pick<SnapshotFile, 'lastChange' | 'changesSince' | 'isUntouched' | 'isPrivate'>

const isChange = (event: FileEvent): boolean =>
  event.type === 'change' || (event.type === 'sight' && event.isRemoval === true)
const needsFile = (event: FileEvent): boolean =>
  event.type === 'sight' ? event.content !== 'absent' : event.type !== 'change' || event.edit !== undefined

export class InTrees {
  /** The file's other evidence. */
  readonly events: readonly FileEvent[]
  readonly #ledger: Ledger
  readonly #path: string
  readonly #trails: readonly Trail[]
  #suspect: Suspect | undefined
  #sightings: Seen[] | undefined

  constructor(ledger: Ledger, path: string) {
    this.#ledger = ledger
    this.#path = path
    this.#trails = ledger.trees.trailsOf(path)
    this.events = ledger.eventsOf(pathKey(path))
  }

  /** In a tree that nothing separates from `tick`. */
  exactly(tick: number): Seen | undefined {
    for (const step of [-1, 1] as const) {
      for (const trail of this.#trails) {
        const seen = trail.beside(tick, step)
        if (seen && this.#isQuiet(seen.sighting.at, tick) && this.#isCredible(seen)) return seen
      }
    }
    return undefined
  }

  /** For a file that has no other evidence. Undefined where no tree tells of it. */
  weighed(tick: number): Told | undefined {
    const [last, next] = [this.#nearest(tick, -1), this.#nearest(tick, 1)]
    if (!last && !next) return undefined
    const agree = last && next && isSameEntry(last.entry, next.entry)
    const claimOf = ({ sighting: { at, by }, entry }: Seen, other: Seen | undefined): Claim => ({
      line: { seenAt: at, seenBy: by, limit: agree ? undefined : other?.sighting },
      version: entry && SOME_VERSION,
      isRecorded: true,
      editedAt: at,
    })
    const gap: Gap = {
      from: last?.sighting.at ?? 0,
      forward: last && claimOf(last, next),
      backward: next && claimOf(next, last),
      confirmedAt: agree ? next.sighting.at : undefined,
      exists: false,
      changedAt: 0,
    }
    const verdict = verdictOn(gap, tick, {
      suspect: this.#suspects(),
      isOneStep: (a, b) => this.#ledger.isOneStep(a, b),
    })
    return verdict.claim
      ? { seen: (verdict.claim === gap.forward ? last : next) as Seen, doubt: verdict.doubt }
      : verdict
  }

  /** At both ends of each stretch in which it stays the same, and beside each of its events. */
  sightings(): Seen[] {
    this.#sightings ??= this.#trails
      .flatMap((trail) => trail.around(this.events.map(({ at }) => at)))
      .filter((seen) => this.#isCredible(seen))
    return this.#sightings
  }

  /** Its events, with the sightings that bear on them. */
  allEvents(): readonly FileEvent[] {
    const sights = this.sightings().map((seen) => eventOf(seen, this.#path))
    return sights.length === 0 ? this.events : [...this.events, ...sights].sort((a, b) => a.at - b.at)
  }

  /** Nothing is derived for this. `root` is the folder that paths are shown from. */
  changesUpTo(tick: number, root: string | null): Changes {
    const [ledger, key] = [this.#ledger, pathKey(this.#path)]
    const byName = ledger.files.has(key) ? ledger.suspectFor(key, [key]) : NEVER_NAMED
    const command = byName(tick, 0)
    let lastChange = Math.max(
      command?.risk === RISK.likely ? command.at : 0,
      ...this.#trails.map((trail) => trail.changedAt(tick)),
    )
    for (let place = this.#after(tick) - 1; (this.events[place]?.at ?? 0) > lastChange; place--) {
      const event = this.events[place] as FileEvent
      if (isChange(event)) lastChange = event.at
    }
    const isSteady = this.#trails.every((trail) => trail.isSteady) && !this.events.some(isChange)
    return {
      lastChange,
      changesSince: (earlier) => changesBetween(this.events, byName, root, earlier, lastChange),
      isPrivate: this.#trails.some((trail) => trail.isPrivate),
      isUntouched: isSteady && riskOf(byName(0, ledger.clock)) < RISK.likely,
    }
  }

  recordedBetween(from: number, to: number): ReturnType<Trail['recordedBetween']> {
    return this.#trails.flatMap((trail) => trail.recordedBetween(from, to)).sort(([, , a], [, , b]) => a.at - b.at)
  }

  #after(tick: number): number {
    return bisect(this.events.length, (place) => (this.events[place] as FileEvent).at > tick)
  }

  #suspects(): Suspect {
    this.#suspect ??= this.#ledger.suspectFor(pathKey(this.#path))
    return this.#suspect
  }

  #isQuiet(a: number, b: number): boolean {
    return a === b || (this.#after(a) === this.#after(b) && !this.#suspects()(a, b))
  }

  /** A tree can lack a file for reasons that are not on record, such as its size. A call that meets the file shows that. */
  #isCredible({ entry, sighting: { at, store } }: Seen): boolean {
    if (entry || isExact(store)) return true
    const [last, next] = [this.events[this.#after(at) - 1], this.events[this.#after(at)]]
    const isTouching = (event: FileEvent): boolean =>
      this.#ledger.isOneStep(event.at, at) && !this.#suspects()(event.at, at)
    return ![last, next].some((event) => event && needsFile(event) && isTouching(event))
  }

  #nearest(tick: number, step: 1 | -1): Seen | undefined {
    const found = this.#trails.flatMap((trail) => trail.nearest(tick, step) ?? [])
    return found.sort((a, b) => step * (a.sighting.at - b.sighting.at))[0]
  }
}
