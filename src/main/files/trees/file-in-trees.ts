// Looks up one file in all the tree snapshots that cover it. This avoids deriving the file from its events where a
// snapshot already gives the answer. For example:
//
//   tick:    10      20          30
//            tree A  `npm test`  tree B
//
// `exactly(15)` is the file in A and `exactly(25)` the file in B, since nothing lies between each tick and its tree.
// With a second command at 28, `exactly(25)` has no answer, and `estimate(25)` picks A or B, with a doubt if they
// differ.
import { bisect } from '../../../shared/bisect.ts'
import type { FileDoubt } from '../../../shared/views.ts'
import { pathKey } from '../../history/paths.ts'
import type { Candidate, Interval } from '../derivation.ts'
import { type EventIndex, type FindPossibleWrite, riskOf } from '../event-index.ts'
import type { DatedFileEvent } from '../events.ts'
import { RISK } from '../events.ts'
import { changesBetween } from '../recorded-changes.ts'
import { resolveInterval } from '../resolution.ts'
import type { SnapshotFile } from '../snapshot.ts'
import { Version } from '../version.ts'
import type { FileInSeries, TreeLookup } from './file-in-series.ts'
import { eventOf } from './lookup.ts'
import { type DatedTree, isSameEntry } from './series.ts'
import { isExact } from './store.ts'

/** A placeholder. `resolveInterval` only checks whether a candidate has a version, so no content has to be read. */
const PLACEHOLDER_VERSION = new Version('', { bom: {}, endings: {}, mode: {} }, () => '')
const NEVER_NAMED: FindPossibleWrite = () => undefined

export type TreeAnswer = { lookup: TreeLookup; doubt?: FileDoubt } | { lookup?: undefined; reason: string }

type Changes = Pick<SnapshotFile, 'lastChange' | 'changesSince' | 'isUntouched' | 'isPrivate'>

const isChange = (event: DatedFileEvent): boolean =>
  event.type === 'change' || (event.type === 'content' && event.isRemoval === true)
const needsFile = (event: DatedFileEvent): boolean =>
  event.type === 'content' ? event.content !== 'absent' : event.type !== 'change' || event.edit !== undefined

export class FileInTrees {
  /** The file's own events, without the tree snapshots. */
  readonly events: readonly DatedFileEvent[]
  readonly #index: EventIndex
  readonly #path: string
  readonly #inSeries: readonly FileInSeries[]
  #findWrite: FindPossibleWrite | undefined
  #lookups: TreeLookup[] | undefined

  constructor(index: EventIndex, path: string) {
    this.#index = index
    this.#path = path
    this.#inSeries = index.trees.seriesFor(path)
    this.events = index.eventsOf(pathKey(path))
  }

  /**
   * The file in the previous or next tree, if no event of the file and no possible write lies between that tree and
   * `tick`.
   */
  lookUpExactly(tick: number): TreeLookup | undefined {
    for (const step of [-1, 1] as const) {
      for (const series of this.#inSeries) {
        const lookup = series.beside(tick, step)
        if (lookup && this.#isUndisturbed(lookup.tree.at, tick) && this.#isCredible(lookup)) return lookup
      }
    }
    return undefined
  }

  /**
   * For a file without events: chooses between the nearest trees on both sides of `tick`, by the possible writes in
   * between. Undefined if no tree gives the file's state.
   */
  estimate(tick: number): TreeAnswer | undefined {
    const last = this.#nearest(tick, -1)
    const next = this.#nearest(tick, 1)
    if (!last && !next) return undefined
    const agree = last && next && isSameEntry(last.entry, next.entry)
    const candidateOf = ({ tree: { at, by }, entry }: TreeLookup, other: TreeLookup | undefined): Candidate => ({
      observation: { seenAt: at, seenBy: by, contradiction: agree ? undefined : other?.tree },
      version: entry && PLACEHOLDER_VERSION,
      isRecorded: true,
      editedAt: at,
    })
    const interval: Interval = {
      from: last?.tree.at ?? 0,
      forward: last && candidateOf(last, next),
      backward: next && candidateOf(next, last),
      confirmedAt: agree ? next.tree.at : undefined,
      exists: false,
      changedAt: 0,
    }
    const resolution = resolveInterval(interval, tick, {
      findWrite: this.#writeFinder(),
      isOneStep: (a, b) => this.#index.isOneStep(a, b),
    })
    return resolution.candidate
      ? { lookup: (resolution.candidate === interval.forward ? last : next) as TreeLookup, doubt: resolution.doubt }
      : resolution
  }

  /**
   * The lookups that a derivation needs: at both ends of each run of trees in which the file is unchanged, and on both
   * sides of each of its events.
   */
  lookups(): TreeLookup[] {
    this.#lookups ??= this.#inSeries
      .flatMap((series) => series.around(this.events.map(({ at }) => at)))
      .filter((lookup) => this.#isCredible(lookup))
    return this.#lookups
  }

  /** The file's events and its `lookups`, as one list in order of time. */
  allEvents(): readonly DatedFileEvent[] {
    const treeEvents = this.lookups().map((lookup) => eventOf(lookup, this.#path))
    return treeEvents.length === 0 ? this.events : [...this.events, ...treeEvents].sort((a, b) => a.at - b.at)
  }

  /**
   * When and by which calls the file was changed up to `tick`, without deriving content. Paths are shown relative to
   * `root`.
   */
  changesUpTo(tick: number, root: string | null): Changes {
    const index = this.#index
    const key = pathKey(this.#path)
    const byName = index.files.has(key) ? index.possibleWritesTo(key, [key]) : NEVER_NAMED
    const command = byName(tick, 0)
    let lastChange = Math.max(
      command?.risk === RISK.likely ? command.at : 0,
      ...this.#inSeries.map((series) => series.changedAt(tick)),
    )
    for (let position = this.#after(tick) - 1; (this.events[position]?.at ?? 0) > lastChange; position--) {
      const event = this.events[position] as DatedFileEvent
      if (isChange(event)) lastChange = event.at
    }
    const isSteady = this.#inSeries.every((series) => series.isSteady) && !this.events.some(isChange)
    return {
      lastChange,
      changesSince: (earlier) => changesBetween(this.events, byName, root, earlier, lastChange),
      isPrivate: this.#inSeries.some((series) => series.isPrivate),
      isUntouched: isSteady && riskOf(byName(0, index.clock)) < RISK.likely,
    }
  }

  /** The two trees around each change between two ticks. Where several series show a period, the first one counts. */
  changesBetween(from: number, to: number): [DatedTree, DatedTree][] {
    return this.#inSeries.flatMap((series, position) => {
      const preferred = this.#inSeries.slice(0, position)
      return series
        .changesBetween(from, to)
        .filter(([was, is]) => !preferred.some((other) => other.shows(was.at, is.at)))
    })
  }

  /** The index of the file's first event after `tick`. */
  #after(tick: number): number {
    return bisect(this.events.length, (position) => (this.events[position] as DatedFileEvent).at > tick)
  }

  #writeFinder(): FindPossibleWrite {
    this.#findWrite ??= this.#index.possibleWritesTo(pathKey(this.#path))
    return this.#findWrite
  }

  #isUndisturbed(a: number, b: number): boolean {
    if (this.#index.modeChangesTo(this.#path).some(({ at }) => at > a !== at > b)) return false
    return a === b || (this.#after(a) === this.#after(b) && !this.#writeFinder()(a, b))
  }

  /**
   * Whether a lookup can be trusted. A tool may leave a file out of its tree for an unrecorded reason, such as its
   * size. So "absent" is rejected if an adjacent event in the same step needs the file to exist, with no possible write
   * in between.
   */
  #isCredible({ entry, tree: { at, store } }: TreeLookup): boolean {
    if (entry || isExact(store)) return true
    const last = this.events[this.#after(at) - 1]
    const next = this.events[this.#after(at)]
    const isAdjacent = (event: DatedFileEvent): boolean =>
      this.#index.isOneStep(event.at, at) && !this.#writeFinder()(event.at, at)
    return ![last, next].some((event) => event && needsFile(event) && isAdjacent(event))
  }

  #nearest(tick: number, step: 1 | -1): TreeLookup | undefined {
    const lookups = this.#inSeries.flatMap((series) => series.nearest(tick, step) ?? [])
    return lookups.sort((a, b) => step * (a.tree.at - b.tree.at))[0]
  }
}
