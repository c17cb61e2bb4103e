// Writes the vault's files atomically, and readable only by the user.
import { randomBytes } from 'node:crypto'
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { codeOf, Refusal } from '../../shared/errors.ts'
import { formatBytes } from '../../shared/format.ts'

export const TEMPORARY = '.tmp-'
const RESERVE = { bytes: 1e9, share: 0.05 }

export function makeFolder(path: string): void {
  fs.mkdirSync(path, { recursive: true, mode: 0o700 })
}

/**
 * Writes atomically. A cache need not be `durable` (fsynced): after a power cut its checksum fails, and it is rebuilt.
 */
export function writeAtomically(path: string, bytes: Uint8Array | string, durable = true, mode = 0o600): void {
  makeFolder(dirname(path))
  const temporary = join(dirname(path), TEMPORARY + randomBytes(8).toString('hex'))
  try {
    fs.writeFileSync(temporary, bytes, { flag: 'wx', mode, flush: durable })
    fs.renameSync(temporary, path)
  } catch (error) {
    fs.rmSync(temporary, { force: true })
    throw error
  }
}

/** Makes the folder's latest renames outlast a power cut. Windows cannot do that, and neither can some file systems. */
export function syncFolder(path: string): void {
  let fd: number | undefined
  try {
    fd = fs.openSync(path, 'r')
    fs.fsyncSync(fd)
  } catch (error) {
    if (!['EPERM', 'EISDIR', 'EINVAL', 'ENOTSUP', 'EACCES', 'EBADF'].includes(codeOf(error) ?? '')) throw error
  } finally {
    if (fd !== undefined) fs.closeSync(fd)
  }
}

export class DiskFull extends Refusal {}

function freeBytes(folder: string): { free: number; reserve: number } {
  const { bavail, blocks, bsize } = fs.statfsSync(folder)
  return { free: bavail * bsize, reserve: Math.min(RESERVE.bytes, blocks * bsize * RESERVE.share) }
}

/** Whether `bytes` can be written without leaving the disk nearly full. */
export function hasRoom(folder: string, bytes: number): boolean {
  const { free, reserve } = freeBytes(folder)
  return free - bytes >= reserve
}

/** Throws if writing `bytes` would leave the disk nearly full. Backtrail must never make the user's own writes fail. */
export function requireRoom(folder: string, bytes: number): void {
  if (!hasRoom(folder, bytes))
    throw new DiskFull(`The disk of ${folder} is nearly full: ${formatBytes(freeBytes(folder).free)} are free.`)
}
