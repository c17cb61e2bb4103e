// Writes the vault's files atomically, and readable only by the user.
import { randomBytes } from 'node:crypto'
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { Refusal } from '../../shared/errors.ts'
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

export class DiskFull extends Refusal {}

/** Throws if writing `bytes` would leave the disk nearly full. Backtrail must never make the user's own writes fail. */
export function requireRoom(folder: string, bytes: number): void {
  const { bavail, blocks, bsize } = fs.statfsSync(folder)
  if (bavail * bsize - bytes < Math.min(RESERVE.bytes, blocks * bsize * RESERVE.share))
    throw new DiskFull(`The disk of ${folder} is nearly full: ${formatBytes(bavail * bsize)} are free.`)
}
