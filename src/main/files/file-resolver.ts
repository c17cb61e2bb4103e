// What each file was at a moment, and how that is known.
import { win32 } from 'node:path'
import { pathKey, resolvePath, shownPath } from '../history/paths.ts'
import { pacer } from '../io/pacing.ts'
import { ChangePoints } from './change-points.ts'
import type { Derivations } from './derivations.ts'
import { type EventIndex, riskOf } from './event-index.ts'
import type { EventLog } from './event-log.ts'
import { RISK } from './events.ts'
import type { GitObservations } from './git/observations.ts'
import { changesBetween } from './recorded-changes.ts'
import { resolveInterval } from './resolution.ts'
import type { Snapshot, SnapshotFile, UnknownFile } from './snapshot.ts'
import { type FileState, type FileTimeline, stateFromTree, stateOf, withLostContent } from './states.ts'
import { decode } from './text-form.ts'
import { FileInTrees } from './trees/file-in-trees.ts'
import { isPresent, whyLost } from './trees/lookup.ts'
import { readerFor } from './version-bytes.ts'

export class FileResolver {
  readonly #index: EventIndex
  readonly #root: string | null
  /** The root with a final slash, or nothing. */
  readonly #prefix: string
  readonly #derivations: Derivations
  readonly #git: GitObservations | undefined
  /** The event index's key for each path as snapshots spell it. */
  readonly #keys = new Map<string, string>()
  readonly #timelines = new Map<string, Promise<FileTimeline>>()
  readonly #filesInTrees = new Map<string, FileInTrees>()
  readonly #pace = pacer()
  #changePoints: Promise<ChangePoints> | undefined

  /** With `actors`, only the files that those histories touched, and those of whole trees. */
  constructor(
    { index, derivations }: EventLog,
    root: string | null,
    actors?: ReadonlySet<string | undefined>,
    git?: GitObservations,
  ) {
    this.#git = git
    this.#index = index
    this.#root = root
    this.#prefix = root === null ? '' : `${resolvePath(null, root).replace(/\/$/, '')}/`
    this.#derivations = derivations
    for (const [key, entry] of index.files)
      if (!actors || !entry.actors.isDisjointFrom(actors)) this.#keys.set(shownPath(root, entry.path), key)
    for (const path of git?.paths ?? []) if (!this.#keys.has(path)) this.#keys.set(path, pathKey(this.#prefix + path))
  }

  /** `tick` is on the event index's clock. */
  async at(tick: number, only?: string): Promise<Snapshot | null> {
    await this.#index.trees.ready()
    return this.#snapshotOf(only === undefined ? await this.#pathsAt(tick) : [only], tick)
  }

  /** The files at two ticks. Most files that did not change between them are left out. */
  async around(a: number, b: number): Promise<[Snapshot | null, Snapshot | null]> {
    const paths = await this.#changedBetween(a, b)
    return paths
      ? [await this.#snapshotOf(paths, a), await this.#snapshotOf(paths, b)]
      : [await this.at(a), await this.at(b)]
  }

  async #snapshotOf(paths: Iterable<string>, tick: number): Promise<Snapshot | null> {
    const files: SnapshotFile[] = []
    const unknown: UnknownFile[] = []
    for (const path of paths) {
      const state = await this.stateOf(path, tick)
      if (state && 'kind' in state) files.push(state)
      else if (state) unknown.push(state)
    }
    return files.length + unknown.length === 0 ? null : { files, unknown, whole: false }
  }

  /** Every file that differs between two ticks, and some that do not. */
  async #changedBetween(a: number, b: number): Promise<string[] | null> {
    await this.#index.trees.ready()
    if (this.#index.trees.hasReadableTree) return this.#changedAround(Math.min(a, b), Math.max(a, b))
    this.#changePoints ??= this.#findChangePoints()
    return (await this.#changePoints).between(a, b)
  }

  #changedAround(from: number, to: number): string[] | null {
    const index = this.#index
    const around = index.trees.changedAround(from, to)
    if (!around) return null
    // A file that no tree contains may appear changed wherever there is a possible write to it.
    const others = [...this.#keys].filter(([path, key]) => {
      const fileInTrees = this.#fileInTrees(path)
      const hasEvent = index.eventsOf(key).some(({ at }) => at > around.from && at <= around.to)
      return hasEvent || !fileInTrees?.lookUpExactly(from) || !fileInTrees.lookUpExactly(to)
    })
    return [...new Set([...around.paths.map((path) => shownPath(this.#root, path)), ...others.map(([path]) => path)])]
  }

  async #pathsAt(tick: number): Promise<Iterable<string>> {
    const paths = new Map([...this.#keys].map(([path, key]) => [key, path]))
    for (const path of await this.#index.trees.pathsAround(tick))
      if (!paths.has(pathKey(path))) paths.set(pathKey(path), this.#shown(path))
    return paths.values()
  }

  /** As `shownPath`, which is too slow for every file of a large project. */
  #shown(path: string): string {
    return this.#prefix && path.startsWith(this.#prefix) ? path.slice(this.#prefix.length) : shownPath(this.#root, path)
  }

  absolutePath(path: string): string {
    const named = this.#index.files.get(this.#keys.get(path) ?? '')?.path
    return named ?? (win32.isAbsolute(path) ? resolvePath(null, path) : this.#prefix + path)
  }

  #fileInTrees(path: string): FileInTrees | undefined {
    if (this.#index.trees.lastTick === 0) return undefined
    const fileInTrees = this.#filesInTrees.get(path) ?? new FileInTrees(this.#index, this.absolutePath(path))
    if (this.#keys.has(path)) this.#filesInTrees.set(path, fileInTrees)
    return fileInTrees
  }

  /**
   * Uses a tree where one gives the answer, which reads no content. Otherwise the file is derived from its events and
   * trees together.
   */
  async stateOf(path: string, tick: number): Promise<FileState | undefined> {
    const derived = async (): Promise<FileState | undefined> => stateOf(path, await this.#timelineOf(path), tick)
    const fileInTrees = this.#fileInTrees(path)
    const lookup = fileInTrees?.lookUpExactly(tick)
    const answer = lookup ? { lookup } : fileInTrees?.events.length === 0 ? fileInTrees.estimate(tick) : undefined
    if (!fileInTrees || (!answer && fileInTrees.lookups().length === 0))
      return this.#keys.has(path) ? derived() : undefined

    let state = answer ? stateFromTree(path, answer) : await derived()
    if (lookup && state && !('kind' in state) && fileInTrees.events.length > 0)
      state = await withLostContent(state, lookup, await derived())
    await this.#pace()
    return state && Object.assign(state, fileInTrees.changesUpTo(tick, this.#root))
  }

  async #findChangePoints(): Promise<ChangePoints> {
    const points = new ChangePoints()
    for (const path of this.#keys.keys()) {
      const { intervals, findWriteByName } = await this.#timelineOf(path)
      points.add(path, intervals, findWriteByName)
    }
    return points
  }

  /**
   * Whether the file ever had these bytes. Derived versions are compared by text, since their BOM and line endings may
   * be unknown.
   */
  async holds(path: string, bytes: Buffer): Promise<boolean> {
    await this.#index.trees.ready()
    const trees = this.#fileInTrees(path)?.lookups().filter(isPresent) ?? []
    const hashes = new Map(
      [...new Set(trees.map(({ tree }) => tree.store))].map((store) => [store, store.hashOf(bytes)]),
    )
    if (trees.some((lookup) => hashes.get(lookup.tree.store) === lookup.entry.oid && !whyLost(lookup))) return true
    const { text } = decode(bytes)
    const timeline = this.#keys.has(path) || trees.length > 0 ? await this.#timelineOf(path) : undefined
    const intervals = timeline?.intervals ?? []
    // The disk usually holds the last state. The others are cheapest in order.
    for (const interval of [...intervals.slice(-1), ...intervals]) {
      const versions = [interval.forward?.version, interval.backward?.version].filter(
        (version) => version?.length === text.length,
      )
      if (versions.length === 0) continue
      const offered = resolveInterval(interval, interval.from, timeline as FileTimeline).candidate?.version
      if (offered && versions.includes(offered) && offered.text === text) return true
      await this.#pace()
    }
    return false
  }

  #timelineOf(path: string): Promise<FileTimeline> {
    const key = pathKey(this.absolutePath(path))
    const timeline = this.#timelines.get(key) ?? this.#buildTimeline(key, path)
    this.#timelines.set(key, timeline)
    return timeline
  }

  async #buildTimeline(key: string, path: string): Promise<FileTimeline> {
    const index = this.#index
    const findWrite = index.possibleWritesTo(key)
    const plain = await this.#derivations.of(key, this.absolutePath(path))
    const { intervals, traits } = (await this.#git?.derive(this.absolutePath(path), plain)) ?? plain
    await this.#pace()
    const findWriteByName = index.possibleWritesTo(key, [key])
    // A tool stores copies of the files that it changes.
    const isEdited = Boolean(intervals.at(-1)?.changedAt) || index.eventsOf(key).some((event) => 'recorded' in event)
    // Commands write logs and scratch files everywhere.
    const isInProject = !win32.isAbsolute(path)
    const isChanged = isEdited || (isInProject && riskOf(findWriteByName(0, index.clock)) === RISK.likely)
    const isSteady = intervals.every(
      ({ forward, backward }) => !forward?.observation.contradiction && !backward?.observation.contradiction,
    )
    const isUntouched = !isEdited && isSteady && riskOf(findWrite(0, index.clock)) < RISK.named
    return {
      intervals,
      findWrite,
      findWriteByName,
      isChanged,
      isUntouched,
      modeChangedBy: index.modeChangesTo(key).at(-1)?.by.label,
      changesBetween: (from, to) => changesBetween(index.eventsOf(key), findWriteByName, this.#root, from, to),
      readerOf: readerFor(traits),
      isOneStep: (a, b) => index.isOneStep(a, b),
    }
  }
}
