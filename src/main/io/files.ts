// Read-only access to an untrusted store, on disk or mounted.
import { hash } from 'node:crypto'
import fs from 'node:fs'
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path'
import { codeOf, messageOf, Refusal, unlessRefusedSync } from '../../shared/errors.ts'
import { inMib, LIMITS } from './limits.ts'
import { deferredOverlays, type MountedEntry, mountOf, prunedFileOverlay, statsOf } from './mounts.ts'
import { noteOmission } from './omissions.ts'

const OS_METADATA_FILE = /^(\._|\.DS_Store$|Thumbs\.db$|desktop\.ini$|__MACOSX$)|:Zone\.Identifier$/
const MISSING = 'it is missing'
const REASONS: Record<string, string> = {
  ENOENT: MISSING,
  ENOTDIR: MISSING,
  EACCES: 'permission is denied',
  EPERM: 'permission is denied',
  ELOOP: 'it is a loop of symbolic links',
}

const utf8 = new TextDecoder()

/** Decodes UTF-8 for display: a BOM is dropped and invalid bytes are replaced. */
export function toText(bytes: Uint8Array): string {
  return utf8.decode(bytes)
}

export function sha256(bytes: Uint8Array | string): string {
  return hash('sha256', bytes)
}

function unreadable(path: string, error: unknown): Refusal {
  return new Refusal(`Cannot read ${path}: ${REASONS[codeOf(error) ?? ''] ?? messageOf(error)}.`, { cause: error })
}

/** Records a read error as an omission, because the caller may skip the file without reporting it. */
function noteUnlessMissing(path: string, error: unknown): void {
  if (REASONS[codeOf(error) ?? ''] !== MISSING) noteOmission(path, unreadable(path, error).message)
}

/** Returns undefined if the path must be read from disk, and null if it is inside a mount that has no such entry. */
function mountedAt(path: string): MountedEntry | null | undefined {
  const table = mountOf(path)?.table
  if (table) return table.get(path) ?? null
  return isInOverlay(path) ? prunedFileOverlay.get(path) : undefined
}

export function isInOverlay(path: string): boolean {
  for (const add of deferredOverlays.size > 0 && !fs.existsSync(path) ? [...deferredOverlays] : []) {
    // Deleted before the call, because `add` reads files too and would be called again.
    if (deferredOverlays.delete(add)) add()
  }
  return prunedFileOverlay.has(path) && !fs.existsSync(path)
}

/** Whether the file is virtual and can be read only through this module. A library such as SQLite could not open it. */
export const isMounted = (path: string): boolean => mountedAt(path) !== undefined

const missing = (): Error => Object.assign(new Error(MISSING), { code: 'ENOENT' })

/** Resolves symlinks. Throws if the path does not exist. */
export function realPath(path: string): string {
  const mounted = mountedAt(path)
  if (mounted === null) throw missing()
  return mounted ? path : fs.realpathSync.native(path)
}

/** Resolves symlinks in the part of the path that exists, and appends the rest. */
export function realPathSoFar(path: string): string {
  try {
    return realPath(path)
  } catch {
    return dirname(path) === path ? path : join(realPathSoFar(dirname(path)), basename(path))
  }
}

/** Follows symlinks. Returns null if the path is missing or inaccessible. */
export function statOf(path: string): fs.Stats | null {
  try {
    const mounted = mountedAt(path)
    if (mounted !== undefined) return mounted && statsOf(mounted)
    return fs.statSync(path, { throwIfNoEntry: false }) ?? null
  } catch (error) {
    noteUnlessMissing(path, error)
    return null
  }
}

/** Does not follow symlinks. Folder walks use this, because a link to a parent folder would make them endless. */
export function lstatOf(path: string): fs.Stats | null {
  try {
    const mounted = mountedAt(path)
    if (mounted !== undefined) return mounted && statsOf(mounted)
    return fs.lstatSync(path, { throwIfNoEntry: false }) ?? null
  } catch {
    return null
  }
}

export function isFolder(path: string): boolean {
  return statOf(path)?.isDirectory() ?? false
}

/** Merges the names on disk with the virtual ones, which `isWanted` filters. Empty if the folder cannot be read. */
function listFolder(
  folder: string,
  read: () => string[],
  isWanted: (mountedEntry?: MountedEntry) => boolean = () => true,
): string[] {
  try {
    const mounted = mountOf(folder)?.table
    const table = mounted ?? prunedFileOverlay
    const mountedEntry = table.get(folder)
    if (!mounted && !mountedEntry) return read()
    const names =
      mountedEntry instanceof Set ? [...mountedEntry].filter((name) => isWanted(table.get(join(folder, name)))) : []
    return isMounted(folder) ? names : [...new Set([...read(), ...names])]
  } catch (error) {
    noteUnlessMissing(folder, error)
    return []
  }
}

const sortedWithoutMetadata = (names: string[]): string[] => names.filter((name) => !OS_METADATA_FILE.test(name)).sort()

/** The sorted names in a folder, without metadata files such as `.DS_Store` and `Thumbs.db`. */
export function namesIn(folder: string): string[] {
  return sortedWithoutMetadata(listFolder(folder, () => fs.readdirSync(folder)))
}

/**
 * Like `namesIn`, and also lists the symlinks. Other entries cannot lead out of the folder, so they need no `confined`.
 */
export function namesAndLinksIn(folder: string): [names: string[], links: string[]] {
  const links: string[] = []
  const read = (): string[] =>
    fs.readdirSync(folder, { withFileTypes: true }).map((entry) => {
      if (entry.isSymbolicLink()) links.push(entry.name)
      return entry.name
    })
  return [sortedWithoutMetadata(listFolder(folder, read)), links]
}

/** The names of all entries that are not regular files, including symlinks. */
export function subfoldersIn(folder: string): string[] {
  const read = (): string[] =>
    fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => (entry.isFile() ? [] : entry.name))
  return listFolder(folder, read, (mountedEntry) => mountedEntry instanceof Set)
}

/**
 * The regular file at `route` below `root`, or all files below it if it is a folder. No symlink is followed, even one
 * that stays within `root`.
 */
export function filesAt(root: string, ...route: string[]): string[] {
  const target = join(root, ...route)
  // A name taken from a record could otherwise use `..` to reach the agent's settings next to the histories.
  if (route.some((part) => part.split(/[\\/]/).includes('..'))) return []
  for (let folder = dirname(target); !isWithin(folder, root); folder = dirname(folder))
    if (!lstatOf(folder)?.isDirectory()) return []
  const walk = (path: string): string[] => {
    const stats = lstatOf(path)
    if (stats?.isDirectory()) return namesIn(path).flatMap((name) => walk(join(path, name)))
    return stats?.isFile() ? [path] : []
  }
  return walk(target)
}

/** A stamp is a string of inode, size and times that changes whenever one of the files does. */
export function stampOf(...paths: string[]): string {
  return paths
    .map(statOf)
    .map((stats) => (stats ? stampOfStats(stats) : '-'))
    .join(' ')
}

export function stampOfStats(stats: fs.Stats): string {
  return `${stats.ino}:${stats.size}:${stats.mtimeMs}^${stats.ctimeMs}`
}

/**
 * Removes the ctimes from a stamp. Stamps include them to detect a rewrite that preserves the mtime, but they also
 * change with the mode or owner. Neither means that the agent is still writing.
 */
export function withoutChangeTimes(stamp: string): string {
  return stamp.replace(/\^[\d.]+/g, '')
}

/** Compares the paths as text, without resolving symlinks. A folder counts as being within itself. */
export function isWithin(folder: string, path: string): boolean {
  const route = relative(folder, path)
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route)
}

/** The real path of a file that a record names, refused if `..` or a symlink takes it out of `root`. */
export function confined(root: string, ...parts: string[]): string {
  const path = join(root, ...parts)
  try {
    if (!isWithin(root, path)) throw new Error('it is outside the store')
    const real = realPath(path)
    if (real !== path && !isWithin(realPath(root), real)) throw new Error('it links to outside the store')
    return real
  } catch (error) {
    noteUnlessMissing(path, error)
    throw unreadable(path, error)
  }
}

/** Like `confined`, but returns null if the path is missing or leads out of `root`. */
export function pathInside(root: string, ...parts: string[]): string | null {
  return unlessRefusedSync(() => confined(root, ...parts)) ?? null
}

export interface OpenFile {
  stats: fs.Stats
  /** As `fs.readSync`, at `position` in the file. */
  read(into: Buffer, at: number, length: number, position: number): number
  close(): void
}

export function fileOf(fd: number): OpenFile {
  return {
    stats: fs.fstatSync(fd),
    read: (into, at, length, position) => fs.readSync(fd, into, at, length, position),
    close: () => fs.closeSync(fd),
  }
}

function open(path: string): OpenFile {
  const mounted = mountedAt(path)
  if (mounted === undefined) return fileOf(fs.openSync(path, fs.constants.O_RDONLY | (fs.constants.O_NONBLOCK ?? 0)))
  if (mounted === null) throw missing()
  return { stats: statsOf(mounted), read: mounted instanceof Set ? () => 0 : mounted.read, close: () => undefined }
}

/** Opens without blocking, so that a FIFO is refused rather than waited on. The caller closes it. */
export function openRegular(path: string): OpenFile {
  try {
    const file = open(path)
    if (file.stats.isFile()) return file
    file.close()
    throw new Error('it is not a regular file')
  } catch (error) {
    throw unreadable(path, error)
  }
}

export function withFile<T>(path: string, use: (file: OpenFile) => T): T {
  const file = openRegular(path)
  try {
    return use(file)
  } finally {
    file.close()
  }
}

/** Returns fewer than `length` bytes if the file ends first. */
export function readAt(file: OpenFile, offset: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length)
  return bytes.subarray(0, file.read(bytes, 0, length, offset))
}

export function readBytes(path: string): Buffer {
  return withFile(path, (file) => {
    if (file.stats.size > LIMITS.fileBytes) throw unreadable(path, `it is over the limit of ${inMib(LIMITS.fileBytes)}`)
    return readAt(file, 0, file.stats.size)
  })
}

/** Returns an empty buffer if the path is not a readable regular file. */
export function firstBytes(path: string, most: number): Buffer {
  try {
    return withFile(path, (file) => readAt(file, 0, Math.min(most, file.stats.size)))
  } catch {
    return Buffer.alloc(0)
  }
}

export function readTail(path: string, most: number = LIMITS.logTailBytes): { text: string; omittedBytes: number } {
  return withFile(path, (file) => {
    const omittedBytes = Math.max(0, file.stats.size - most)
    return { text: toText(readAt(file, omittedBytes, file.stats.size - omittedBytes)), omittedBytes }
  })
}

/** How far an append-only file has been read, with a fingerprint to distinguish an append from a rewrite. */
export interface Bookmark {
  offset: number
  fingerprint: string
}

const FINGERPRINT_BYTES = 4096
const TORN_CHUNK_BYTES = 64 << 10

/** The file's size if all that follows `offset` is one unfinished line, else `offset`. */
function endOfTornLine(file: OpenFile, offset: number): number {
  for (let at = offset; at < file.stats.size; at += TORN_CHUNK_BYTES)
    if (readAt(file, at, TORN_CHUNK_BYTES).includes('\n')) return offset
  return Math.max(offset, file.stats.size)
}

function hashOfEnds(file: OpenFile, offset: number): string {
  const length = Math.min(offset, FINGERPRINT_BYTES)
  return sha256(Buffer.concat([readAt(file, 0, length), readAt(file, offset - length, length)]))
}

export function bookmark(path: string, offset: number): Bookmark {
  return { offset, fingerprint: withFile(path, (file) => `${endOfTornLine(file, offset)} ${hashOfEnds(file, offset)}`) }
}

/** Whether the file is longer than when it was bookmarked, and both ends of the bookmarked part are unchanged. */
export function hasOnlyGrown(path: string, { offset, fingerprint }: Bookmark): boolean {
  const [seen, ends] = fingerprint.split(' ')
  return (statOf(path)?.size ?? 0) > Number(seen) && withFile(path, (file) => hashOfEnds(file, offset)) === ends
}

/** Whether two files have the same first `length` bytes, judging by both ends of that part. */
export function startsAlike(a: string, b: string, length: number): boolean {
  const hashOf = (path: string): string => withFile(path, (file) => hashOfEnds(file, length))
  return hashOf(a) === hashOf(b)
}

/** On Windows, any access to such a path connects to another machine. */
export const isNetworkPath = (path: string): boolean => /^[\\/]{2}/.test(path)
