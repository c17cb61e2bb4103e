// Some agents hold a `flock` for as long as they run. Taking the lock, or even opening what is locked, would disturb
// them, so it is looked up in the kernel's list instead.
import { readFileSync, statSync } from 'node:fs'
import { statOf } from './files.ts'

const HELD_LOCK = /^\d+: FLOCK +\w+ +WRITE +-?\d+ +([0-9a-f]+):([0-9a-f]+):(\d+) /gm

/** Whether a file or folder is locked, or null if the OS does not list its locks. */
export type LockLookup = (path: string) => boolean | null

/** On btrfs and overlay file systems (major number 0), `stat` and `/proc/locks` report different minor numbers. */
function lockKey(major: number, minor: number, inode: bigint): string {
  return `${major}:${major === 0 ? '' : minor}:${inode}`
}

export function currentLocks(): LockLookup {
  let table: string
  try {
    table = readFileSync('/proc/locks', 'latin1')
  } catch {
    return () => null
  }
  const held = new Set(
    [...table.matchAll(HELD_LOCK)].map(([, major, minor, inode = '']) =>
      lockKey(Number(`0x${major}`), Number(`0x${minor}`), BigInt(inode)),
    ),
  )
  return (path) => {
    const stats = held.size > 0 && statOf(path) && statSync(path, { bigint: true, throwIfNoEntry: false })
    if (!stats) return false
    const { dev, ino } = stats
    return held.has(lockKey(Number((dev >> 8n) & 0xfffn), Number((dev & 0xffn) | ((dev >> 12n) & 0xfff00n)), ino))
  }
}
