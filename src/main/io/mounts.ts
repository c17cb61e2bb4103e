// Files that lie in the vault or in a bundle, and are read by path like any others. `files.ts` asks here.
// The path says where they lie, so it means the same on every thread: `VAULT/@kept/HASH/…` or `FILE/@bundle/…`.
import fs from 'node:fs'
import { dirname, join, normalize, sep } from 'node:path'

const ROOT = /^(.+)[\\/]@(?:kept[\\/]([0-9a-f]{64})|bundle)(?=[\\/]|$)/
const MARK = `${sep}@`

export interface MountedFile {
  size: number
  mtime: number
  mode: number
  /** Differs for other content, as stamps need. */
  inode: number
  /** As `fs.readSync`, at `position` in the file. */
  read(into: Buffer, at: number, length: number, position: number): number
}

/** A folder is its names. */
export type Mounted = MountedFile | Set<string>

/** By path. */
export type FileTable = Map<string, Mounted>

/** Null where `holder` is no vault or bundle. `copy` is undefined for a bundle. */
export type Mounter = (holder: string, copy: string | undefined) => FileTable | null

export const keptRoot = (vaultFolder: string, copy: string): string => join(vaultFolder, '@kept', copy)
export const bundleRoot = (file: string): string => join(file, '@bundle')

/** With the folders that lead to it. */
export function addFile(table: FileTable, path: string, file: MountedFile): void {
  table.set(path, file)
  for (let inner = path; dirname(inner) !== inner; inner = dirname(inner)) {
    const folder = table.get(dirname(inner))
    const name = inner.slice(inner.lastIndexOf(sep) + 1)
    if (folder instanceof Set) return void folder.add(name)
    table.set(dirname(inner), new Set([name]))
  }
}

let mounter: Mounter | undefined

export function mountWith(mount: Mounter): void {
  mounter = mount
}

export interface Mount {
  root: string
  /** The vault's folder, or the bundle. */
  holder: string
  copy: string | undefined
  table: FileTable
}

export function mountOf(path: string): Mount | null {
  const [root, holder, copy] = (path.includes(MARK) && ROOT.exec(path)) || []
  const table = holder && mounter?.(holder, copy)
  return root && holder && table ? { root, holder, copy, table } : null
}

/** Where a file that lay at `original` is, below a mount's root. */
export const mountedPath = (root: string, original: string): string => join(root, ...original.split('/'))

/** Where the file lay when it was copied, with `/` between the names. */
export function originalPath(path: string): string {
  const rest = path.slice(mountOf(path)?.root.length ?? 0)
  return (sep === '/' ? rest : rest.replaceAll(sep, '/')).replace(/^\/(?=[a-z]:\/)/i, '')
}

/** For showing. Any text that is not a mounted path stays as it is. */
export const unmounted = (path: string): string => (mountOf(path) ? normalize(originalPath(path)) : path)

/** Stand in for files that a tool has pruned, at their own paths. Whatever is on disk there comes first. */
export const prunedFileOverlay: FileTable = new Map()

/** Each adds to `standIns`, and is called only once some file is found missing, since most never are. */
export const deferredOverlays = new Set<() => void>()

export function statsOf(found: Mounted): fs.Stats {
  const fields =
    found instanceof Set
      ? { mode: fs.constants.S_IFDIR | 0o700, size: 0, ino: 0, mtimeMs: 0, ctimeMs: 0 }
      : {
          mode: fs.constants.S_IFREG | found.mode,
          size: found.size,
          ino: found.inode,
          mtimeMs: found.mtime,
          ctimeMs: 0,
        }
  return Object.assign(Object.create(fs.Stats.prototype), fields)
}
