// Files that the system will not let go of: open elsewhere or read-only on Windows, locked on macOS and Linux.
import fs from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { codeOf, Refusal } from '../../../shared/errors.ts'
import type { Change } from '../journal/format.ts'
import { attempt } from './errors.ts'

const IS_WINDOWS = process.platform === 'win32'
/** libuv's flag for a handle that shares nothing, which Windows grants only while no other is open. */
const EXCLUSIVE = 0x10000000
const WRITABLE = 0o200
/** A virus scanner or an indexer lets go of a file within moments. */
const PAUSES_MS = [20, 50, 100, 200, 400, 800, 1500]

function isInUse(error: unknown): boolean {
  const code = codeOf(error instanceof Refusal ? error.cause : error) ?? ''
  return code === 'EBUSY' || (IS_WINDOWS && ['EPERM', 'EACCES'].includes(code))
}

export async function patiently(target: string, act: () => void): Promise<void> {
  for (const pause of [...PAUSES_MS, null]) {
    try {
      return act()
    } catch (error) {
      if (!isInUse(error)) throw error
      if (pause === null)
        throw new Refusal(`${target} is open in another program, or you do not have permission to change it.`, {
          cause: error,
        })
      await setTimeout(pause)
    }
  }
}

/** Finds, without changing anything, what would stop a swap. */
export function assertReplaceable({ target, before }: Pick<Change, 'target' | 'before'>): void {
  if (before.kind !== 'file') return
  try {
    if (IS_WINDOWS) fs.closeSync(fs.openSync(target, fs.constants.O_RDONLY | EXCLUSIVE))
    else fs.accessSync(target, fs.constants.W_OK)
  } catch (error) {
    if (IS_WINDOWS && isInUse(error)) throw error
    // A file that is merely read-only gives EACCES, and can be replaced.
    if (codeOf(error) === 'EPERM') throw new Refusal(`${target} is locked against changes.`)
  }
}

/** Windows renames nothing over a read-only file. */
export function replace(temporary: string, { target, before }: Pick<Change, 'target' | 'before'>): void {
  const mode = IS_WINDOWS && before.kind === 'file' && !(before.mode & WRITABLE) ? before.mode : null
  if (mode !== null) fs.chmodSync(target, mode | WRITABLE)
  try {
    fs.renameSync(temporary, target)
  } catch (error) {
    if (mode !== null) attempt(() => fs.chmodSync(target, mode))
    throw error
  }
}
