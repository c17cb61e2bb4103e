// Looks up one file in the trees of one `TreeSeries`.
import { bisect } from '../../../shared/bisect.ts'
import { pathKey, selfAndFolders } from '../../history/paths.ts'
import type { TreeEntry } from '../../storage/git/repository.ts'
import type { ChangingFile, DatedTree, TreeSeries } from './series.ts'
import { entryAt } from './store.ts'

/** The file's state in one tree. */
export interface TreeLookup {
  tree: DatedTree
  route: string
  /** Null where the file does not exist. */
  entry: TreeEntry | null
  /** Only for a file that does not exist: why the last tree that lists it does not store its content. */
  whyLeftOut?: string
}

export class FileInSeries {
  readonly #series: TreeSeries
  readonly #path: string
  readonly #changing: ChangingFile | undefined
  #differences: number[] | undefined

  constructor(series: TreeSeries, path: string) {
    this.#series = series
    this.#changing = series.changing.get(pathKey(path))
    this.#path = this.#changing?.path ?? path
  }

  /** True if the file is not known to differ between any two trees. */
  get isSteady(): boolean {
    return this.#changing === undefined
  }

  get isPrivate(): boolean {
    return this.#changing?.isPrivate ?? this.#lookUp(0)?.entry?.isPrivate ?? false
  }

  /** Whether the series shows the file during any part of the period between two ticks. */
  shows(from: number, to: number): boolean {
    return this.#series.indexAt(to - 1) >= 0 && this.beside(from, 1) !== undefined
  }

  /** The two trees around each change of the file that shows after the tick `from` and up to `to`. */
  changesBetween(from: number, to: number): [DatedTree, DatedTree][] {
    const changes = this.#changing?.changes ?? []
    const after = (tick: number): number => {
      const treeIndex = this.#series.indexAt(tick)
      return bisect(changes.length, (index) => (changes[index] as number) > treeIndex)
    }
    return changes
      .slice(after(from), after(to))
      .map((treeIndex) => this.#series.trees.slice(treeIndex - 1, treeIndex + 1) as [DatedTree, DatedTree])
  }

  /** The tick of the last tree up to `tick` that shows a change of the file, or 0. */
  changedAt(tick: number): number {
    const changes = this.#changing?.changes ?? []
    const treeIndex = this.#series.indexAt(tick)
    const last = changes[bisect(changes.length, (index) => (changes[index] as number) > treeIndex) - 1]
    return this.#series.trees[last ?? -1]?.at ?? 0
  }

  /** The file in the last tree up to `tick` (`step` -1), or in the first tree after it (`step` 1). */
  beside(tick: number, step: 1 | -1): TreeLookup | undefined {
    return this.#lookUp(this.#series.indexAt(tick) + Math.max(0, step))
  }

  /** Like `beside`, but continues past trees in which the file's state is unknown. */
  nearest(tick: number, step: 1 | -1): TreeLookup | undefined {
    const treeIndex = this.#series.indexAt(tick) + Math.max(0, step)
    const lookup = this.#lookUp(treeIndex)
    if (lookup) return lookup
    const differences = this.#allDifferences()
    const next = bisect(differences.length, (index) => (differences[index] as number) > treeIndex)
    for (let at = step > 0 ? next : next - 1; at >= 0 && at < differences.length; at += step) {
      // The near side of a difference can be the only tree that shows the file as absent, as in an ignored folder.
      const far = (differences[at] as number) + Math.min(0, step)
      const beyond = this.#lookUp(far - step) ?? this.#lookUp(far)
      if (beyond) return beyond
    }
    return undefined
  }

  /**
   * Lookups in order of time: at both ends of each run of trees in which the file is unchanged, and on both sides of
   * each of `ticks`.
   */
  around(ticks: readonly number[]): TreeLookup[] {
    const series = this.#series
    const edges = [0, series.trees.length, ...this.#allDifferences(), ...ticks.map((tick) => series.indexAt(tick) + 1)]
    const treeIndexes = [...new Set(edges.flatMap((treeIndex) => [treeIndex - 1, treeIndex]))].sort((a, b) => a - b)
    return treeIndexes.flatMap((treeIndex) => this.#lookUp(treeIndex) ?? [])
  }

  #allDifferences(): number[] {
    const folders = this.#series.unreadableFolders.size > 0 ? selfAndFolders(pathKey(this.#path)) : []
    this.#differences ??= folders
      .flatMap((folder) => this.#series.unreadableFolders.get(`${folder}/`) ?? [])
      .concat(this.#changing?.differences ?? [])
      .sort((a, b) => a - b)
    return this.#differences
  }

  #lookUp(treeIndex: number): TreeLookup | undefined {
    const tree = this.#series.trees[treeIndex]
    if (!tree) return undefined
    const { store, hash } = tree
    const route = this.#path.slice(this.#series.root.length)
    const entry = entryAt(store, hash, route)
    if (entry !== null) return entry && { tree, route, entry }
    // A file that no tree contains may be ignored by unrecorded rules, such as the user's global ones. It is unknown,
    // not absent.
    const holder = this.#changing?.holder
    if (holder === undefined || store.mayOmit(hash, route, holder)) return undefined
    return { tree, route, entry, whyLeftOut: store.whyLeftOut?.(entryAt(store, holder, route)?.oid ?? '') }
  }
}
