// The sightings of one folder's tree, and where each differs from the last. Only the folders that differ are read.
import { bisect } from '../../../shared/bisect.ts'
import { Refusal } from '../../../shared/errors.ts'
import { pathKey } from '../../history/paths.ts'
import type { Work } from '../../io/pacing.ts'
import type { TreeEntry } from '../../storage/git/repository.ts'
import type { Dated, TreeSnapshot } from '../events.ts'
import { type Folder, isExact, isFile, type TreeStore } from './store.ts'

/** A few small trees that name each other over and over can list billions of files. */
const MOST_ENTRIES = 1_000_000
const MOST_CHANGES = 5_000_000
const DEEPEST = 256
const NO_FOLDER: Folder = new Map()

export type DatedTree = Dated<TreeSnapshot>

/** A file that is not the same in all the trees. Its numbers are places among the sightings. */
export interface ChangingFile {
  path: string
  /** Where it differs from the last tree that could tell. */
  differences: number[]
  /** Those of them where that is the tree just before. */
  changes: number[]
  /** The last tree that has it. */
  holder: string
  isPrivate: boolean
}

interface Walk {
  store: TreeStore
  place: number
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
  /** The places where a folder differs, and cannot be read on one side. By `pathKey`, with a final slash. */
  readonly unreadableFolders = new Map<string, number[]>()
  /** The paths of the files that changed at each place. */
  readonly changedAt: string[][] = []
  /** With a final slash. */
  readonly root: string
  readonly #scope: string
  /** What each folder was before it could no longer be read. */
  readonly #lastRead = new Map<string, TreeEntry | undefined>()
  #changes = 0

  constructor({ path, within = path }: TreeSnapshot) {
    this.root = asFolder(path)
    this.#scope = pathKey(asFolder(within))
  }

  covers(path: string): boolean {
    return pathKey(path).startsWith(this.#scope)
  }

  /** The place of the last sighting up to `tick`, or -1. */
  placeAt(tick: number): number {
    return bisect(this.trees.length, (place) => (this.trees[place] as DatedTree).at > tick) - 1
  }

  /** All below holds once this is done. */
  *comparing(): Work<void> {
    for (const [place, sighting] of this.trees.entries()) {
      this.changedAt.push([])
      const last = this.trees[place - 1]
      if (!last || last.hash === sighting.hash) continue
      yield* this.#compare(
        { store: sighting.store, place, entries: 0 },
        this.root,
        rootOf(last),
        rootOf(sighting),
        0,
        true,
      )
    }
  }

  /** The paths in the nearest tree that can be read, from `place` on in the direction of `step`. */
  *listing(place: number, step: 1 | -1): Work<string[]> {
    const paths: string[] = []
    let at = place
    for (let each = this.trees[at]; each && !each.store.folder(each.hash); each = this.trees[at]) at += step
    const sighting = this.trees[at]
    if (!sighting) return paths
    const walk = { store: sighting.store, place: at, entries: 0 }
    const folders: [string, TreeEntry, number][] = [[this.root, rootOf(sighting), 0]]
    for (const [prefix, folder, depth] of folders) {
      for (const entry of this.#open(walk, folder, depth)?.values() ?? []) {
        const path = prefix + entry.name
        if (isFile(entry) && this.covers(path)) paths.push(path)
        else if (!isFile(entry) && this.#leadsIn(`${path}/`)) folders.push([`${path}/`, entry, depth + 1])
      }
      yield
    }
    return paths
  }

  #leadsIn(folder: string): boolean {
    return this.covers(folder) || this.#scope.startsWith(pathKey(folder))
  }

  /** Null for what cannot be read, as a nested repository cannot. */
  #open(walk: Walk, entry: TreeEntry | undefined, depth: number): Folder | null {
    if (!entry || isFile(entry)) return NO_FOLDER
    const folder = entry.kind === 'tree' ? walk.store.folder(entry.oid) : null
    walk.entries += folder?.size ?? 0
    if (walk.entries > 2 * MOST_ENTRIES || depth > DEEPEST || this.#changes > MOST_CHANGES)
      throw new Refusal(`The snapshots are over the limit of ${MOST_ENTRIES} files or ${DEEPEST} nested folders.`)
    return folder
  }

  *#compare(
    walk: Walk,
    prefix: string,
    was: TreeEntry | undefined,
    is: TreeEntry | undefined,
    depth: number,
    isNext: boolean,
  ): Work<void> {
    const last = this.#open(walk, was, depth)
    const after = this.#open(walk, is, depth)
    if (!last || !after) {
      const places = this.unreadableFolders.get(pathKey(prefix)) ?? []
      this.unreadableFolders.set(pathKey(prefix), places)
      places.push(walk.place)
      if (last) this.#lastRead.set(prefix, was)
    }
    const before = last ?? (this.#lastRead.has(prefix) ? this.#open(walk, this.#lastRead.get(prefix), depth) : null)
    if (!before || !after) return
    for (const name of [...after.keys(), ...before.keys().filter((each) => !after.has(each))]) {
      const a = before.get(name)
      const b = after.get(name)
      if (isSameEntry(a, b)) continue
      const path = prefix + name
      const isDirect = isNext && last !== null
      if (!isSameEntry(fileIn(a), fileIn(b)) && this.covers(path))
        this.#note(path, walk.place, isDirect, fileIn(a), fileIn(b))
      if ((a !== fileIn(a) || b !== fileIn(b)) && this.#leadsIn(`${path}/`))
        yield* this.#compare(walk, `${path}/`, a, b, depth + 1, isDirect)
    }
    yield
  }

  #note(path: string, place: number, isDirect: boolean, was?: TreeEntry, now?: TreeEntry): void {
    const [last, next] = this.trees.slice(place - 1, place + 1) as [DatedTree, DatedTree]
    const [{ hash: holder, store }, other] = now ? [next, last] : [last, next]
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
    changing.differences.push(place)
    // A file whose folder comes to be ignored has only gone out of view.
    const isHidden = !(was && now) && isExact(store) && store.mayOmit(other.hash, path.slice(this.root.length), holder)
    if (isDirect && !isHidden) changing.changes.push(place)
    this.changedAt[place]?.push(path)
    this.#changes++
  }
}
