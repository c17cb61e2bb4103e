// Takes a snapshot of a project into the vault, reading only what has changed since the last.
import { sep } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import { sha256 } from '../../io/files.ts'
import type { Host } from '../../io/host.ts'
import { IgnoreRules } from '../../storage/git/worktree/ignore-rules.ts'
import type { Writer } from '../../vault/writer.ts'
import { decodeFolder, encodeFolder, type Item } from '../tree.ts'
import { readItem } from './read-item.ts'
import { KIND, readScanCache, type ScanCache, writeScanCache } from './scan-cache.ts'
import { isSameStamp, OutOfTime, STAMP_LENGTH, Survey, type SurveyedFolder, splitNames, tryLstat } from './survey.ts'

const SMALL_FILE_BYTES = 20_000
/** Rewriting the cache of this many folders takes a few times as long as reading one small file again. */
const FOLDERS_PER_SMALL_FILE = 100

export interface ScanOptions {
  root: string
  host: Host
  /** Folders never to enter. */
  foreign: ReadonlySet<string>
  cacheFile: string
  /** The caller uses `lastTree` and `changeTimes`, so the cache must be brought up to date after any change. */
  tracksChanges: boolean
  /** On the clock of `performance.now`. */
  deadline: number
}

export interface SnapshotResult {
  tree: string
  /** The tree of the project's previous scan, which another recording may have made. */
  lastTree: string | undefined
  /** The ctime of each file or folder that differs from the previous scan. */
  changeTimes: number[]
  /** The folders that were not entered. */
  skippedFolders: string[]
  /** A folder's encoded listing. `route` is empty for the root, or such as `src/lib/`. */
  listingOf(route: string): Uint8Array | undefined
}

/** The second half of a scan: reads the changed files and writes them, and the folder listings, to the vault. */
class SnapshotWriter {
  readonly cache: ScanCache = new Map()
  readonly changeTimes: number[] = []
  readonly skippedFolders: string[] = []
  /** The work that the next scan would repeat with the old cache, counted in small files. */
  staleWork = 0
  readonly #survey: Survey
  readonly #writer: Writer

  constructor(survey: Survey, writer: Writer) {
    this.#survey = survey
    this.#writer = writer
  }

  /** Stores the folder, and returns the hash of its listing. */
  folder(folder: SurveyedFolder): string {
    const { path, route, rules, names, kinds, stamps, cached } = folder
    const inner = new Map<number, Item>()
    const split = folder.folders.size > 0 ? splitNames(names) : []
    for (const [position, each] of folder.folders) {
      const name = split[position] as string
      if (typeof each === 'string') this.skippedFolders.push(path + sep + name)
      const item: Item =
        typeof each === 'string' ? [name, 'folder left out', each] : [name, 'folder', this.folder(each)]
      inner.set(position, item)
    }
    // After a scan runs out of time, a cached folder can be older than its subfolders. So each entry records the
    // subfolder hashes that its listing was built from.
    const below = [...inner.values()].map((item) => item[2]).join()
    const isSame = folder.isSame && below === cached?.below
    const listing = isSame && cached ? cached.listing : encodeFolder(this.#items(folder, inner))
    const hash = isSame && cached ? cached.hash : sha256(listing)
    if (hash !== cached?.hash) this.#writer.put(listing as Buffer)
    if (!isSame || !isSameStamp(stamps, 0, cached?.stamps as Float64Array, 0))
      this.staleWork += 1 + listing.length / SMALL_FILE_BYTES
    this.cache.set(route, { rules: rules.key, names, stamps, listing, hash, kinds, below })
    return hash
  }

  #items({ path, names, kinds, stamps, cached }: SurveyedFolder, inner: ReadonlyMap<number, Item>): Item[] {
    const earlier = new Map(cached && decodeFolder(cached.listing).map((item) => [item[0], item]))
    const positions = new Map(cached?.names.split('/').map((name, position) => [name, position]))
    const items = splitNames(names).flatMap((name, position): Item[] => {
      const was = earlier.get(name)
      const wasAt = positions.get(name)
      const folder = inner.get(position)
      if (folder) return [folder]
      const isSameKind = wasAt !== undefined && cached?.kinds[wasAt] === kinds[position]
      if (cached && isSameKind && isSameStamp(stamps, position + 1, cached.stamps, wasAt + 1)) return was ? [was] : []
      this.#survey.requireTime()
      const file = path + sep + name
      const { item, changedAt, size = 0 } = readItem(file, name, kinds[position] === KIND.ignoredFile, this.#writer)
      this.staleWork += 1 + size / SMALL_FILE_BYTES
      const isTooLarge = item?.[2] === 'large' || item?.[2] === 'private'
      if (changedAt === undefined && !isTooLarge)
        stamps.fill(0, (position + 1) * STAMP_LENGTH, (position + 2) * STAMP_LENGTH)
      if (changedAt !== undefined && String(item) !== String(was)) this.changeTimes.push(changedAt)
      return item ? [item] : []
    })
    for (const [name] of items) earlier.delete(name)
    if (earlier.size > 0) this.changeTimes.push(tryLstat(path)?.ctimeMs ?? Date.now())
    return items
  }
}

/** A scan that runs out of time throws, after saving its progress for the next scan. */
export function scan(
  { root, host, foreign, cacheFile, tracksChanges, deadline }: ScanOptions,
  writer: Writer,
): SnapshotResult {
  const cached = readScanCache(cacheFile)
  const survey = new Survey(cached, foreign, deadline)
  const stats = tryLstat(root)
  if (stats === null) throw new Refusal(`${root} cannot be read.`)
  const lastTree = cached.get('')?.hash
  // The root has been removed, and every file with it.
  if (!stats?.isDirectory()) {
    const tree = writer.put(encodeFolder([]))
    writer.flush()
    return { tree, lastTree, changeTimes: [], skippedFolders: [], listingOf: () => undefined }
  }
  const top = survey.folder(root, '', stats, IgnoreRules.above(root, host))
  if (typeof top === 'string') throw new Refusal(`${root} cannot be read.`)
  const snapshotWriter = new SnapshotWriter(survey, writer)
  const saveProgress = (cache: ScanCache, toleratedWork = 0): void => {
    writer.flush()
    if (snapshotWriter.staleWork > toleratedWork) writeScanCache(cacheFile, cache)
  }
  try {
    const tree = snapshotWriter.folder(top)
    saveProgress(snapshotWriter.cache, tracksChanges ? 0 : cached.size / FOLDERS_PER_SMALL_FILE)
    return {
      tree,
      lastTree,
      changeTimes: snapshotWriter.changeTimes,
      skippedFolders: snapshotWriter.skippedFolders,
      listingOf: (route) => snapshotWriter.cache.get(route)?.listing,
    }
  } catch (error) {
    if (error instanceof OutOfTime) saveProgress(new Map([...cached, ...snapshotWriter.cache]))
    throw error
  }
}
