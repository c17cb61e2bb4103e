// What each file was at a moment, and how that is known.
import { win32 } from 'node:path'
import { pacer } from '../../io/pacing.ts'
import { pathKey, resolvePath, shownPath } from '../paths.ts'
import type { Chronicle } from './chronicle.ts'
import type { Derivations } from './derivations.ts'
import { RISK } from './evidence.ts'
import { type Ledger, riskOf } from './ledger.ts'
import { changesBetween } from './recorded-changes.ts'
import type { Ends, Snapshot, SnapshotFile, TreeChange, UnknownFile } from './snapshot.ts'
import { recordedChanges, type State, type Story, stateOf, stateTold, withLostContent } from './states.ts'
import { decode } from './text-form.ts'
import { InTrees } from './trees/in-trees.ts'
import { isPresent, whyLost } from './trees/seen.ts'
import { TurningPoints } from './turning-points.ts'
import { verdictOn } from './verdict.ts'
import { readerFor } from './version-bytes.ts'

export class Account {
  readonly #ledger: Ledger
  readonly #root: string | null
  /** The root with a final slash, or nothing. */
  readonly #prefix: string
  readonly #derivations: Derivations
  /** The ledger's key for each path as snapshots give it. */
  readonly #keys = new Map<string, string>()
  readonly #stories = new Map<string, Promise<Story>>()
  readonly #followed = new Map<string, InTrees>()
  readonly #pace = pacer()
  #turningPoints: Promise<TurningPoints> | undefined

  /** With `actors`, only the files that those histories touched, and those of whole trees. */
  constructor({ ledger, derivations }: Chronicle, root: string | null, actors?: ReadonlySet<string | undefined>) {
    this.#ledger = ledger
    this.#root = root
    this.#prefix = root === null ? '' : `${resolvePath(null, root).replace(/\/$/, '')}/`
    this.#derivations = derivations
    for (const [key, entry] of ledger.files)
      if (!actors || !entry.actors.isDisjointFrom(actors)) this.#keys.set(shownPath(root, entry.path), key)
  }

  /** `tick` is on the ledger's clock. */
  async at(tick: number, only?: string): Promise<Snapshot | null> {
    await this.#ledger.trees.ready()
    return this.#snapshotOf(only === undefined ? await this.#pathsAt(tick) : [only], tick)
  }

  /** The files at two ticks. Most that are the same in whole trees at both are left out. */
  async around(a: number, b: number): Promise<Ends> {
    await this.#ledger.trees.ready()
    const paths = this.#ledger.trees.areAtHand && this.#changedAround(Math.min(a, b), Math.max(a, b))
    return paths
      ? [await this.#snapshotOf(paths, a), await this.#snapshotOf(paths, b)]
      : [await this.at(a), await this.at(b)]
  }

  async #snapshotOf(paths: Iterable<string>, tick: number): Promise<Snapshot | null> {
    const [files, unknown]: [SnapshotFile[], UnknownFile[]] = [[], []]
    for (const path of paths) {
      const state = await this.#stateOf(path, tick)
      if (state && 'kind' in state) files.push(state)
      else if (state) unknown.push(state)
    }
    return files.length + unknown.length === 0 ? null : { files, unknown, whole: false }
  }

  /** Every file that differs between two ticks, and some that do not. */
  async changedBetween(a: number, b: number): Promise<string[] | null> {
    await this.#ledger.trees.ready()
    if (this.#ledger.trees.areAtHand) return this.#changedAround(Math.min(a, b), Math.max(a, b))
    this.#turningPoints ??= this.#findTurningPoints()
    return (await this.#turningPoints).between(a, b)
  }

  #changedAround(from: number, to: number): string[] | null {
    const ledger = this.#ledger
    const around = ledger.trees.changedAround(from, to)
    if (!around) return null
    // A file that no tree holds may show a change wherever something is suspected of one.
    const others = [...this.#keys].filter(([path, key]) => {
      const inTrees = this.#inTrees(path)
      const isMet = ledger.eventsOf(key).some(({ at }) => at > around.from && at <= around.to)
      return isMet || !inTrees?.exactly(from) || !inTrees.exactly(to)
    })
    return [...new Set([...around.paths.map((path) => shownPath(this.#root, path)), ...others.map(([path]) => path)])]
  }

  async #pathsAt(tick: number): Promise<Iterable<string>> {
    const paths = new Map([...this.#keys].map(([path, key]) => [key, path]))
    for (const path of await this.#ledger.trees.pathsAround(tick))
      if (!paths.has(pathKey(path))) paths.set(pathKey(path), this.#shown(path))
    return paths.values()
  }

  /** As `shownPath`, which is too slow for every file of a large project. */
  #shown(path: string): string {
    return this.#prefix && path.startsWith(this.#prefix) ? path.slice(this.#prefix.length) : shownPath(this.#root, path)
  }

  #whole(path: string): string {
    const named = this.#ledger.files.get(this.#keys.get(path) ?? '')?.path
    return named ?? (win32.isAbsolute(path) ? resolvePath(null, path) : this.#prefix + path)
  }

  #inTrees(path: string): InTrees | undefined {
    if (this.#ledger.trees.lastTick === 0) return undefined
    const inTrees = this.#followed.get(path) ?? new InTrees(this.#ledger, this.#whole(path))
    if (this.#keys.has(path)) this.#followed.set(path, inTrees)
    return inTrees
  }

  /** A tree answers where it can, and no file is read for that. Otherwise its sightings join the other evidence. */
  async #stateOf(path: string, tick: number): Promise<State | undefined> {
    const derived = async (): Promise<State | undefined> => stateOf(path, await this.#story(path), tick)
    const inTrees = this.#inTrees(path)
    const seen = inTrees?.exactly(tick)
    const told = seen ? { seen } : inTrees?.events.length === 0 ? inTrees.weighed(tick) : undefined
    if (!inTrees || (!told && inTrees.sightings().length === 0)) return this.#keys.has(path) ? derived() : undefined

    let state = told ? stateTold(path, told) : await derived()
    if (seen && state && !('kind' in state) && inTrees.events.length > 0)
      state = await withLostContent(state, seen, await derived())
    await this.#pace()
    const recordedSince = (earlier: number): TreeChange[] => recordedChanges(path, inTrees, earlier, tick)
    return state && Object.assign(state, inTrees.changesUpTo(tick, this.#root), { recordedSince })
  }

  async #findTurningPoints(): Promise<TurningPoints> {
    const points = new TurningPoints()
    for (const path of this.#keys.keys()) {
      const { gaps, suspectByName } = await this.#story(path)
      points.add(path, gaps, suspectByName)
    }
    return points
  }

  /** By text, since the history may not know the form. */
  async holds(path: string, bytes: Buffer): Promise<boolean> {
    await this.#ledger.trees.ready()
    const sightings = this.#inTrees(path)?.sightings().filter(isPresent) ?? []
    const names = new Map(
      [...new Set(sightings.map(({ sighting }) => sighting.store))].map((store) => [store, store.hashOf(bytes)]),
    )
    if (sightings.some((seen) => names.get(seen.sighting.store) === seen.entry.oid && !whyLost(seen))) return true
    const { text } = decode(bytes)
    const story = this.#keys.has(path) || sightings.length > 0 ? await this.#story(path) : undefined
    const gaps = story?.gaps ?? []
    // The disk usually holds the last state. The others are cheapest in order.
    for (const gap of [...gaps.slice(-1), ...gaps]) {
      const versions = [gap.forward?.version, gap.backward?.version].filter(
        (version) => version?.length === text.length,
      )
      if (versions.length === 0) continue
      const offered = verdictOn(gap, gap.from, story as Story).claim?.version
      if (offered && versions.includes(offered) && offered.text === text) return true
      await this.#pace()
    }
    return false
  }

  #story(path: string): Promise<Story> {
    const key = pathKey(this.#whole(path))
    const story = this.#stories.get(key) ?? this.#tell(key, path)
    this.#stories.set(key, story)
    return story
  }

  async #tell(key: string, path: string): Promise<Story> {
    const ledger = this.#ledger
    const suspect = ledger.suspectFor(key)
    const { gaps, traits } = await this.#derivations.of(key, this.#whole(path))
    await this.#pace()
    const suspectByName = ledger.suspectFor(key, [key])
    // A tool stores copies of the files that it changes.
    const isEdited = Boolean(gaps.at(-1)?.changedAt) || ledger.eventsOf(key).some((event) => 'recorded' in event)
    // Commands write logs and scratch files everywhere.
    const isInProject = !win32.isAbsolute(path)
    const isChanged = isEdited || (isInProject && riskOf(suspectByName(0, ledger.clock)) === RISK.likely)
    const isSteady = gaps.every(({ forward, backward }) => !forward?.line.limit && !backward?.line.limit)
    const isUntouched = !isEdited && isSteady && riskOf(suspect(0, ledger.clock)) < RISK.named
    return {
      gaps,
      suspect,
      suspectByName,
      isChanged,
      isUntouched,
      changesBetween: (from, to) => changesBetween(ledger.eventsOf(key), suspectByName, this.#root, from, to),
      readerOf: readerFor(traits),
      isOneStep: (a, b) => ledger.isOneStep(a, b),
    }
  }
}
