// Virtual files that are stored in the vault or in a bundle, but are read by path like any other file, through
// `files.ts`. The path includes the location, so it means the same on every thread: `VAULT/@kept/HASH/…` or
// `FILE/@bundle/…`.
import fs from 'node:fs'
import { dirname, join, normalize, sep } from 'node:path'

const ROOT = /^(.+)[\\/]@(?:kept[\\/]([0-9a-f]{64})|bundle)(?=[\\/]|$)/
const MOUNT_PREFIX = `${sep}@`

export interface MountedFile {
  size: number
  mtime: number
  mode: number
  /** A made-up inode number that changes with the content, so that the file's stamp changes too. */
  inode: number
  /** As `fs.readSync`, at `position` in the file. */
  read(into: Buffer, at: number, length: number, position: number): number
}

/** A file, or a folder as the set of its entries' names. */
export type MountedEntry = MountedFile | Set<string>

/** Maps each path to its file or folder. */
export type FileTable = Map<string, MountedEntry>

/** Opens a mount. Returns null if `holder` is neither a vault nor a bundle. `copy` is undefined for a bundle. */
export type MountOpener = (holder: string, copy: string | undefined) => FileTable | null

export const keptRoot = (vaultFolder: string, copy: string): string => join(vaultFolder, '@kept', copy)
export const bundleRoot = (file: string): string => join(file, '@bundle')

/** Adds the file and any missing parent folders. */
export function addFile(table: FileTable, path: string, file: MountedFile): void {
  table.set(path, file)
  for (let inner = path; dirname(inner) !== inner; inner = dirname(inner)) {
    const folder = table.get(dirname(inner))
    const name = inner.slice(inner.lastIndexOf(sep) + 1)
    if (folder instanceof Set) return void folder.add(name)
    table.set(dirname(inner), new Set([name]))
  }
}

let mountOpener: MountOpener | undefined

export function setMountOpener(mount: MountOpener): void {
  mountOpener = mount
}

export interface Mount {
  root: string
  /** The path of the vault's folder or of the bundle file. */
  holder: string
  copy: string | undefined
  table: FileTable
}

export function mountOf(path: string): Mount | null {
  const [root, holder, copy] = (path.includes(MOUNT_PREFIX) && ROOT.exec(path)) || []
  const table = holder && mountOpener?.(holder, copy)
  return root && holder && table ? { root, holder, copy, table } : null
}

/** The path below a mount's root of the file that was copied from `original`. */
export const mountedPath = (root: string, original: string): string => join(root, ...original.split('/'))

/** The path that a mounted file was copied from, with `/` as the separator. */
export function originalPath(path: string): string {
  const rest = path.slice(mountOf(path)?.root.length ?? 0)
  return (sep === '/' ? rest : rest.replaceAll(sep, '/')).replace(/^\/(?=[a-z]:\/)/i, '')
}

/** The original path of a mounted file, for display. Any other text is returned unchanged. */
export const displayPath = (path: string): string => (mountOf(path) ? normalize(originalPath(path)) : path)

/** Kept copies of files that an agent has pruned, under their original paths. A file on disk takes precedence. */
export const prunedFileOverlay: FileTable = new Map()

/** Functions that add to `prunedFileOverlay`. They are called only once a file is found missing, which is rare. */
export const deferredOverlays = new Set<() => void>()

export function statsOf(entry: MountedEntry): fs.Stats {
  const fields =
    entry instanceof Set
      ? { mode: fs.constants.S_IFDIR | 0o700, size: 0, ino: 0, mtimeMs: 0, ctimeMs: 0 }
      : {
          mode: fs.constants.S_IFREG | entry.mode,
          size: entry.size,
          ino: entry.inode,
          mtimeMs: entry.mtime,
          ctimeMs: 0,
        }
  return Object.assign(Object.create(fs.Stats.prototype), fields)
}
