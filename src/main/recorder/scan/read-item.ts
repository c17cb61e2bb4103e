// Stores one file or link, which may be changing as it is read.
import fs from 'node:fs'
import { codeOf } from '../../../shared/errors.ts'
import type { Writer } from '../../vault/writer.ts'
import type { Item, Omission } from '../tree.ts'
import { LARGEST_FILE, tryLstat } from './survey.ts'

const LARGEST_IGNORED = 1_000_000
const ATTEMPTS = 3
const { O_RDONLY, O_NOFOLLOW = 0, O_NONBLOCK = 0 } = fs.constants

const stampOf = ({ size, mtimeMs, ctimeMs }: fs.Stats): string => `${size} ${mtimeMs} ${ctimeMs}`
const isSame = (a: fs.Stats, b: fs.Stats): boolean =>
  a.ino === b.ino && a.size === b.size && a.mtimeMs === b.mtimeMs && a.ctimeMs === b.ctimeMs

/** Returns null if the file no longer matches `stats`. */
function contentOf(path: string, stats: fs.Stats): Buffer | null {
  if (stats.isSymbolicLink()) return fs.readlinkSync(path, 'buffer')
  const fd = fs.openSync(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK)
  try {
    const bytes = Buffer.allocUnsafe(stats.size + 1)
    const length = fs.readSync(fd, bytes, 0, bytes.length, 0)
    return length === stats.size && isSame(stats, fs.fstatSync(fd)) ? bytes.subarray(0, length) : null
  } finally {
    fs.closeSync(fd)
  }
}

export interface ReadItem {
  /** Null if the path is missing, or is neither a file nor a symlink. */
  item: Item | null
  /** The file's ctime. */
  changedAt?: number
  /** The size and the stamp of the content that was stored. */
  size?: number
  stamp?: string
}

/** `mostBytes` replaces the usual limits on a file's size. */
export function readItem(path: string, name: string, isIgnored: boolean, writer: Writer, mostBytes?: number): ReadItem {
  const leftOut = (why: Omission, stamp = ''): ReadItem => ({ item: [name, 'file left out', why, stamp] })
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const stats = tryLstat(path)
    // A name that is not valid UTF-8 is listed with replacement characters, and no file exists under that name.
    if (stats === null || (!stats && name.includes('\ufffd'))) return leftOut('unreadable')
    if (!stats || !(stats.isFile() || stats.isSymbolicLink())) return { item: null }
    if (stats.size > (mostBytes ?? LARGEST_FILE)) return leftOut('large', stampOf(stats))
    if (isIgnored && stats.size > (mostBytes ?? LARGEST_IGNORED)) return leftOut('private', stampOf(stats))
    let bytes: Buffer | null = null
    try {
      bytes = contentOf(path, stats)
    } catch (error) {
      const hasChanged = ['ENOENT', 'ENOTDIR', 'ELOOP', 'EINVAL', 'EISDIR'].includes(codeOf(error) ?? '')
      if (!hasChanged) return leftOut('unreadable', stampOf(stats))
    }
    if (!bytes) continue
    const kind = stats.isSymbolicLink() ? 'link' : isIgnored ? 'ignored' : 'file'
    return {
      item: [name, kind, writer.put(bytes), stats.mode & 0o777],
      changedAt: stats.ctimeMs,
      size: stats.size,
      stamp: stampOf(stats),
    }
  }
  return leftOut('changing', String(Date.now()))
}
