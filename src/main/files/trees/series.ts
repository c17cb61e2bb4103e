// The successive snapshots of one folder, and which files differ between them. As in `git diff-tree`, a subfolder is
// read only if its hash differs.
//
// Tools prune old objects, so a tree or one of its subfolders may be unreadable. The next readable state is then
// compared with the last readable one. For example, with `?` for an unreadable tree:
//
//   index:    0  1  2  3  4
//   a.txt:    A  B  ?  C  C
//
// a.txt has `differences` [1, 3] but `changes` [1], since B may have become C at index 2 or at index 3. The root's
// entry in `unreadableFolders` is [2, 3].
import { bisect } from '../../../shared/bisect.ts'
import { Refusal } from '../../../shared/errors.ts'
import { pathKey } from '../../history/paths.ts'
import type { Work } from '../../io/pacing.ts'
import type { TreeEntry } from '../../storage/git/repository.ts'
import type { Dated, TreeSnapshot } from '../events.ts'
import { type Folder, isExact, isFile, type TreeStore } from './store.ts'

/** A limit is needed because a few small trees that refer to each other repeatedly can list billions of files. */
const MOST_ENTRIES = 1_000_000
const MOST_CHANGES = 5_000_000
const DEEPEST = 256
const NO_FOLDER: Folder = new Map()

export type DatedTree = Dated<TreeSnapshot>

/** A file that is not the same in all the trees. The numbers are indexes into `TreeSeries.trees`. */
export interface ChangingFile {
  path: string
  /** The trees in which the file differs from its last readable state. */
  differences: number[]
  /** The `differences` from the directly preceding tree, which can therefore be attributed to that interval. */
  changes: number[]
  /** The hash of the last tree that contains the file. */
  holder: string
  isPrivate: boolean
}

interface Walk {
  store: TreeStore
  index: number
  entries: number
}

const asFolder = (path: string): string => `${path.replace(/\/$/, '')}/`
const rootOf = ({ hash }: DatedTree): TreeEntry => ({ name: '', oid: hash, kind: 'tree', executable: false })
const fileIn = (entry: TreeEntry | undefined): TreeEntry | undefined => (entry && isFile(entry) ? entry : undefined)

export function isSameEntry(a: TreeEntry | null | undefined, b: TreeEntry | null | undefined): boolean {
  return a?.oid === b?.oid && a?.kind === b?.kind && a?.executable === b?.executable && a?.mode === b?.mode
}

export class TreeSeries {
  readonly trees: DatedTree[] = []
  /** By `pathKey`. */
  readonly changing = new Map<string, ChangingFile>()
  /**
   * For each folder, the indexes at which its hash changes and either side is unreadable. By `pathKey`, with a final
   * slash.
   */
  readonly unreadableFolders = new Map<string, number[]>()
  /** For each index, the paths of the files that differ from their last readable state. */
  readonly changedAt: string[][] = []
  /** The folder that the trees are snapshots of, with a final slash. */
  readonly root: string
  readonly #scope: string
  /** The last readable entry of each folder that became unreadable. */
  readonly #lastRead = new Map<string, TreeEntry | undefined>()
  #changes = 0

  constructor({ path, within = path }: TreeSnapshot) {
    this.root = asFolder(path)
    this.#scope = pathKey(asFolder(within))
  }

  covers(path: string): boolean {
    return pathKey(path).startsWith(this.#scope)
  }

  /** The index of the last tree at or before `tick`, or -1. */
  indexAt(tick: number): number {
    return bisect(this.trees.length, (index) => (this.trees[index] as DatedTree).at > tick) - 1
  }

  /** Fills in `changing`, `unreadableFolders` and `changedAt`. Must finish before any of them is read. */
  *compareAll(): Work<void> {
    for (const [index, tree] of this.trees.entries()) {
      this.changedAt.push([])
      const previous = this.trees[index - 1]
      if (!previous || previous.hash === tree.hash) continue
      yield* this.#compare({ store: tree.store, index, entries: 0 }, this.root, rootOf(previous), rootOf(tree), 0, true)
    }
  }

  /** The paths in the nearest readable tree, searching from `index` in the direction of `step`. */
  *listPaths(index: number, step: 1 | -1): Work<string[]> {
    const paths: string[] = []
    let at = index
    for (let each = this.trees[at]; each && !each.store.folder(each.hash); each = this.trees[at]) at += step
    const tree = this.trees[at]
    if (!tree) return paths
    const walk = { store: tree.store, index: at, entries: 0 }
    const folders: [string, TreeEntry, number][] = [[this.root, rootOf(tree), 0]]
    for (const [prefix, folder, depth] of folders) {
      for (const entry of this.#open(walk, folder, depth)?.values() ?? []) {
        const path = prefix + entry.name
        if (isFile(entry) && this.covers(path)) paths.push(path)
        else if (!isFile(entry) && this.#overlapsScope(`${path}/`)) folders.push([`${path}/`, entry, depth + 1])
      }
      yield
    }
    return paths
  }

  /** Whether `folder` lies inside the part of the tree that is up to date, or contains that part. */
  #overlapsScope(folder: string): boolean {
    return this.covers(folder) || this.#scope.startsWith(pathKey(folder))
  }

  /**
   * A folder's entries: none for a file or a missing entry, and null for an unreadable folder, such as a nested
   * repository.
   */
  #open(walk: Walk, entry: TreeEntry | undefined, depth: number): Folder | null {
    if (!entry || isFile(entry)) return NO_FOLDER
    const folder = entry.kind === 'tree' ? walk.store.folder(entry.oid) : null
    walk.entries += folder?.size ?? 0
    if (walk.entries > 2 * MOST_ENTRIES || depth > DEEPEST || this.#changes > MOST_CHANGES)
      throw new Refusal(`The snapshots are over the limit of ${MOST_ENTRIES} files or ${DEEPEST} nested folders.`)
    return folder
  }

  /**
   * Records the differences between two states of the folder `prefix`, recursively. `isAdjacent` is false if `was`
   * comes from an older tree than the previous one, because a parent folder was unreadable in between.
   */
  *#compare(
    walk: Walk,
    prefix: string,
    was: TreeEntry | undefined,
    is: TreeEntry | undefined,
    depth: number,
    isAdjacent: boolean,
  ): Work<void> {
    const previous = this.#open(walk, was, depth)
    const after = this.#open(walk, is, depth)
    if (!previous || !after) {
      const indexes = this.unreadableFolders.get(pathKey(prefix)) ?? []
      this.unreadableFolders.set(pathKey(prefix), indexes)
      indexes.push(walk.index)
      if (previous) this.#lastRead.set(prefix, was)
    }
    const before = previous ?? (this.#lastRead.has(prefix) ? this.#open(walk, this.#lastRead.get(prefix), depth) : null)
    if (!before || !after) return
    for (const name of [...after.keys(), ...before.keys().filter((each) => !after.has(each))]) {
      const a = before.get(name)
      const b = after.get(name)
      if (isSameEntry(a, b)) continue
      const path = prefix + name
      const isDirect = isAdjacent && previous !== null
      if (!isSameEntry(fileIn(a), fileIn(b)) && this.covers(path))
        this.#addDifference(path, walk.index, isDirect, fileIn(a), fileIn(b))
      if ((a !== fileIn(a) || b !== fileIn(b)) && this.#overlapsScope(`${path}/`))
        yield* this.#compare(walk, `${path}/`, a, b, depth + 1, isDirect)
    }
    yield
  }

  #addDifference(path: string, index: number, isDirect: boolean, was?: TreeEntry, now?: TreeEntry): void {
    const [previous, next] = this.trees.slice(index - 1, index + 1) as [DatedTree, DatedTree]
    const [{ hash: holder, store }, other] = now ? [next, previous] : [previous, next]
    const changing = this.changing.get(pathKey(path)) ?? {
      path,
      differences: [],
      changes: [],
      holder,
      isPrivate: false,
    }
    this.changing.set(pathKey(path), changing)
    changing.holder = holder
    changing.isPrivate ||= Boolean(was?.isPrivate || now?.isPrivate)
    changing.differences.push(index)
    // A file that appears or disappears only because its folder is ignored on one side has not changed.
    const isHidden = !(was && now) && isExact(store) && store.mayOmit(other.hash, path.slice(this.root.length), holder)
    if (isDirect && !isHidden) changing.changes.push(index)
    this.changedAt[index]?.push(path)
    this.#changes++
  }
}
