// The tree snapshots in an event index. Each is kept as its hash, and a file is looked up in them only on demand.

import { pathKey } from '../../history/paths.ts'
import { paced, type Work } from '../../io/pacing.ts'
import { FileInSeries } from './file-in-series.ts'
import { type DatedTree, TreeSeries } from './series.ts'
import { isExact } from './store.ts'

/** No store has a tree with this hash. */
const UNREADABLE = '0'.repeat(40)

type FindStale = (trees: readonly DatedTree[]) => Work<DatedTree[]>

export class Trees {
  /** The tick of the last snapshot, or 0. */
  lastTick = 0
  readonly #byFolder = new Map<string, TreeSeries>()
  /** The series of the files outside the project, by the disk's root. */
  readonly #outside = new Map<string, TreeSeries>()
  readonly #all: TreeSeries[] = []
  readonly #stale: DatedTree[] = []
  readonly #findStale: FindStale
  #compared: Promise<unknown> | undefined

  constructor(findStale: FindStale) {
    this.#findStale = findStale
  }

  add(tree: DatedTree): void {
    const { store, path, within = path } = tree
    const key = [store.hashing, pathKey(path), pathKey(within)].join('\0')
    const series = this.#byFolder.get(key) ?? new TreeSeries(tree)
    // Lookups use the first series that has an answer. Recordings come first, because they hold a file's exact bytes.
    if (!this.#byFolder.has(key)) this.#all[isExact(store) ? 'unshift' : 'push'](series)
    this.#byFolder.set(key, series)
    series.trees.push(tree)
    this.lastTick = tree.at
    if (tree.outside) this.#addOutside({ ...tree, ...tree.outside, outside: undefined })
  }

  #addOutside(tree: DatedTree): void {
    const series = this.#outside.get(tree.path) ?? new TreeSeries(tree)
    if (!this.#outside.has(tree.path)) this.#all.push(series)
    this.#outside.set(tree.path, series)
    series.trees.push(tree)
  }

  /** Await this after the last `add`, and before calling any of the methods below. */
  async ready(): Promise<void> {
    this.#compared ??= Promise.all(this.#all.map((series) => paced(this.#preparing(series))))
    await this.#compared
  }

  /** A stale tree is treated as one that has been pruned, so the next tree's differences are not taken for one step's. */
  *#preparing(series: TreeSeries): Work<void> {
    const stale = new Set(yield* this.#findStale(series.trees))
    for (const tree of stale) this.#stale.push(tree)
    for (const [index, tree] of series.trees.entries())
      if (stale.has(tree)) series.trees[index] = { ...tree, hash: UNREADABLE }
    yield* series.compareAll()
  }

  /** Without the trees of the disk, which are the `outside` of these. */
  all(): DatedTree[] {
    return [...this.#byFolder.values()].flatMap(({ trees }) => trees)
  }

  /** The tick of the first snapshot after `tick`. */
  nextTick(tick: number): number | undefined {
    const ticks = this.#all.flatMap((series) => series.trees[series.indexAt(tick) + 1]?.at ?? [])
    return ticks.length > 0 ? Math.min(...ticks) : undefined
  }

  /**
   * The last snapshot up to `from`, and the first from `to` on, if both can be read. Where there is none that late, the
   * last one will do, provided that it comes after `from`.
   */
  around(from: number, to: number): [DatedTree, DatedTree] | undefined {
    for (const series of this.#all) {
      const before = series.trees[series.indexAt(from)]
      const after = series.trees[series.indexAt(to - 1) + 1] ?? series.trees.at(-1)
      if (before && after && after.at > from && [before, after].every(({ store, hash }) => store.folder(hash)))
        return [before, after]
    }
    return undefined
  }

  seriesFor(path: string): FileInSeries[] {
    return this.#all.filter((series) => series.covers(path)).map((series) => new FileInSeries(series, path))
  }

  /** The paths in the trees nearest to `tick`, and those that change in any tree. A path may be listed twice. */
  async pathsAround(tick: number): Promise<string[]> {
    const lists: string[][] = []
    for (const series of this.#all) {
      const index = series.indexAt(tick)
      lists.push(
        await paced(series.listPaths(index, -1)),
        [...series.changing.values()].map(({ path }) => path),
      )
      if (index < 0 || series.unreadableFolders.size > 0) lists.push(await paced(series.listPaths(index + 1, 1)))
    }
    return lists.flat()
  }

  /**
   * Takes the trees from the last one at or before `from` to the first one at or after `to`. Returns the paths that
   * differ among them, and the ticks of the outermost two. Null if part of any tree is unreadable, since any file in
   * that part may differ.
   */
  changedAround(from: number, to: number): { paths: string[]; from: number; to: number } | null {
    const changed = { paths: [] as string[], from, to }
    for (const series of this.#all) {
      if (series.unreadableFolders.size > 0) return null
      const first = series.indexAt(from)
      const last = series.indexAt(to - 1) + 1
      changed.paths = changed.paths.concat(series.changedAt.slice(first + 1, last + 1).flat())
      changed.from = Math.min(changed.from, series.trees[first]?.at ?? 0)
      changed.to = Math.max(changed.to, series.trees[last]?.at ?? Infinity)
    }
    return changed
  }

  /** The trees of every series, and the stale ones, which still hold content. */
  withStale(): DatedTree[] {
    return [...this.#all.flatMap(({ trees }) => trees), ...this.#stale]
  }

  /** As `changedAround`, but only the paths, and only those that are known to differ. */
  differingAround(from: number, to: number): string[] {
    return this.#all.flatMap((series) =>
      series.changedAt.slice(series.indexAt(from) + 1, series.indexAt(to - 1) + 2).flat(),
    )
  }

  /** Whether any tree can be read, at least in part. */
  get hasReadableTree(): boolean {
    return this.#all.some(({ trees }) => trees.some(({ store, hash }) => store.folder(hash)))
  }
}
