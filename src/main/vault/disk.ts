// How the vault's files reach the disk: private, and whole or not at all.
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

/** A cache need not be `durable`: after a power cut its checksum fails, and it is made again. */
export function writeWhole(path: string, bytes: Uint8Array | string, durable = true): void {
  makeFolder(dirname(path))
  const temporary = join(dirname(path), TEMPORARY + randomBytes(8).toString('hex'))
  try {
    fs.writeFileSync(temporary, bytes, { flag: 'wx', mode: 0o600, flush: durable })
    fs.renameSync(temporary, path)
  } catch (error) {
    fs.rmSync(temporary, { force: true })
    throw error
  }
}

export class DiskFull extends Refusal {}

/** The user's own work must never be what finds the disk full. */
export function requireRoom(folder: string, bytes: number): void {
  const { bavail, blocks, bsize } = fs.statfsSync(folder)
  if (bavail * bsize - bytes < Math.min(RESERVE.bytes, blocks * bsize * RESERVE.share))
    throw new DiskFull(`The disk of ${folder} is nearly full: ${formatBytes(bavail * bsize)} are free.`)
}
