// Adds to a snapshot the targets that its scan left out. Those in the project go into the project's tree, and the others
// into a tree of the disk that holds nothing else. For `rm data/a.csv ../notes.txt` in /work/app, where data is ignored:
//
//   the project's tree               the disk's tree
//     app.js                           *         (the rest is not listed)
//     data/*                           work/*
//     data/a.csv                       work/notes.txt
import { dirname, join, parse, relative, sep } from 'node:path'
import { isWithin } from '../../io/files.ts'
import type { Writer } from '../../vault/writer.ts'
import type { RecordingEntry } from '../recordings.ts'
import { readItem } from '../scan/read-item.ts'
import { namesOf, PROJECT_LIMITS, tryLstat } from '../scan/survey.ts'
import { decodeFolder, encodeFolder, type Item, type Omission, stampKey } from '../tree.ts'
import { Draft } from './draft.ts'
import { CREDENTIALS, isRebuildable, TARGET_LIMITS } from './target.ts'

const MOST_SKIPPED = 20

export interface SaveOptions {
  /** The real paths of the project and the user's home folder. */
  root: string
  home: string
  foreign: ReadonlySet<string>
  /** The hash of the scan's tree, and the listing that it has for a folder, by the folder's route. */
  tree: string
  listingOf(route: string): Uint8Array | undefined
  /** On the clock of `performance.now`. */
  deadline: number
}

interface Visit {
  folder: Draft
  name: string
  path: string
  depth: number
}

class TargetSaver {
  readonly project: Draft
  readonly disk = new Draft()
  /** The content of the files that the scan found too large, each named by its `stampKey`. */
  readonly large = new Draft([])
  readonly skipped = new Map<string, Omission>()
  /** Shallowest first, so that one huge folder cannot use up the limits before the others are reached. */
  readonly #queue: Visit[] = []
  readonly #options: SaveOptions
  readonly #writer: Writer
  #entries = 0
  #bytes = 0
  #isExhausted = false

  constructor(options: SaveOptions, writer: Writer) {
    this.#options = options
    this.#writer = writer
    this.project = this.#scanned(options.root, options.tree)
  }

  add(path: string): void {
    const { root } = this.#options
    if (isWithin(path, root)) this.#queueEntries(this.project, root, 0)
    const why = path === root ? undefined : this.#reach(path)
    if (why) this.#skip(path, why)
  }

  /** Makes the listings that lead to the path and queues it, or returns why it is never saved. */
  #reach(path: string): Omission | undefined {
    const { root, home } = this.#options
    const isInProject = isWithin(root, path)
    let at = isInProject ? root : parse(root).root
    if (isWithin(path, home) || !isWithin(at, path)) return 'out of reach'
    const names = relative(at, path).split(sep)
    const name = names.pop() as string
    let folder: Draft | undefined = isInProject ? this.project : this.disk
    for (const each of names) {
      at = join(at, each)
      const why = this.#whyNeverSaved(at, each)
      if (why) return why
      folder &&= this.#enter(folder, each, at)
    }
    if (folder) this.#queue.push({ folder, name, path, depth: 0 })
    return undefined
  }

  run(): void {
    for (const visit of this.#queue) this.#visit(visit)
  }

  #scanned(path: string, hash: string): Draft {
    const route = relative(this.#options.root, path).replaceAll(sep, '/')
    const listing = this.#options.listingOf(route && `${route}/`)
    return new Draft(listing ? decodeFolder(listing) : [], hash)
  }

  /** Undefined where the scan already tells what is below: nothing, or what is never recorded. */
  #enter(folder: Draft, name: string, path: string): Draft | undefined {
    const entry = folder.entries.get(name)
    if (entry instanceof Draft) return entry
    if (entry?.[1] !== 'folder' && !isUnseen(folder, entry)) return undefined
    const inner = entry?.[1] === 'folder' ? this.#scanned(path, entry[2]) : new Draft()
    folder.entries.set(name, inner)
    return inner
  }

  #queueEntries(folder: Draft, path: string, depth: number): void {
    for (const name of folder.entries.keys()) this.#queue.push({ folder, name, path: join(path, name), depth })
  }

  #visit(visit: Visit): void {
    const { folder, name, path, depth } = visit
    const entry = folder.entries.get(name)
    if (entry instanceof Draft || entry?.[1] === 'folder')
      this.#queueEntries(this.#enter(folder, name, path) as Draft, path, depth + 1)
    else if (isUnseen(folder, entry)) {
      const saved = this.#read(visit)
      if (typeof saved === 'string') this.#skip(path, saved, depth)
      folder.entries.set(name, typeof saved === 'string' ? [name, 'folder left out', saved] : saved)
    } else if (entry?.[1] === 'file left out' && (entry[2] === 'large' || entry[2] === 'private')) {
      const saved = this.#read(visit, entry[3])
      const key = stampKey(entry)
      if (typeof saved === 'string') this.#skip(path, saved, depth)
      else if (Array.isArray(saved) && saved[1] === 'ignored')
        this.large.entries.set(key, [key, 'ignored', saved[2], saved[3]])
    }
  }

  /** With `stamp`, the file is read only if it still has that stamp. */
  #read({ name, path, depth }: Visit, stamp?: string): Item | Draft | Omission {
    const why = this.#whyNeverSaved(path, name)
    if (why) return why
    const stats = tryLstat(path)
    const absent: Item = [name, 'file left out', 'absent', '']
    // A deletion must show even past the limits.
    if (stats === undefined) return absent
    this.#isExhausted ||= ++this.#entries > TARGET_LIMITS.entries || performance.now() > this.#options.deadline
    if (this.#isExhausted) return 'over limit'
    if (stats?.isDirectory() && stamp === undefined) return this.#readFolder(path, depth)
    const read = readItem(path, name, true, this.#writer, TARGET_LIMITS.bytes - this.#bytes)
    const item = read.item ?? absent
    if (item[1] === 'file left out' && item[2] !== 'absent') return item[2] === 'large' ? 'over limit' : item[2]
    this.#bytes += read.size ?? 0
    return stamp === undefined || stamp === read.stamp ? item : 'changing'
  }

  #readFolder(path: string, depth: number): Draft | Omission {
    if (isRebuildable(path) || (depth === 0 && path.split(sep).includes('node_modules'))) return 'rebuildable'
    const names = depth > PROJECT_LIMITS.depth ? null : namesOf(path)
    if (!names) return 'unreadable'
    // Each name counts as ignored until its turn comes. The listing itself must stay within the limit too.
    const some = names.slice(0, Math.max(0, TARGET_LIMITS.entries - this.#entries))
    const folder = new Draft(some.map((name) => [name, 'folder left out', 'ignored']))
    folder.isPartial = some.length < names.length
    if (folder.isPartial) this.#skip(path, 'over limit')
    this.#queueEntries(folder, path, depth + 1)
    return folder
  }

  #whyNeverSaved(path: string, name: string): Omission | undefined {
    const { root, foreign } = this.#options
    if (name === '.git') return 'git'
    if (foreign.has(path) || path === root) return 'foreign'
    const route = isWithin(root, path) ? path.slice(root.length) : path
    return CREDENTIALS.test(route.replaceAll(sep, '/')) ? 'credentials' : undefined
  }

  /** Past a limit, the folder is named in place of each of its files. */
  #skip(path: string, why: Omission, depth = 0): void {
    if (path === this.#options.root || this.skipped.size >= MOST_SKIPPED) return
    this.skipped.set(why === 'over limit' && this.#isExhausted && depth > 0 ? dirname(path) : path, why)
  }
}

/** Whether the scan has not looked at the entry, although it may exist. */
const isUnseen = (folder: Draft, entry: Item | undefined): boolean =>
  entry ? entry[1] === 'folder left out' && entry[2] === 'ignored' : folder.isPartial

/** Returns the fields of the snapshot's entry. */
export function saveTargets(
  paths: readonly string[],
  options: SaveOptions,
  writer: Writer,
): Pick<RecordingEntry, 'tree' | 'targets' | 'skipped'> {
  const saver = new TargetSaver(options, writer)
  const all = new Set(paths)
  // A target inside another is saved with it, unless the other holds the home folder and is skipped.
  const isInOther = (path: string): boolean =>
    !isWithin(dirname(path), options.home) &&
    dirname(path) !== path &&
    (all.has(dirname(path)) || isInOther(dirname(path)))
  for (const path of all) if (!isInOther(path)) saver.add(path)
  saver.run()
  const { project, disk, large, skipped } = saver
  const parts = Object.entries({ disk, large }).filter(([, { entries }]) => entries.size > 0)
  const items = parts.map(([name, draft]): Item => [name, 'folder', draft.write(writer)])
  const fields = {
    tree: project.write(writer),
    targets: items.length > 0 ? writer.put(encodeFolder(items)) : undefined,
    skipped: skipped.size > 0 ? [...skipped] : undefined,
  }
  writer.flush()
  return fields
}
