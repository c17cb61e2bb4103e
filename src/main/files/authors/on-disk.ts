// What the project's folder, as it is now, shows about who changed a file.

import { join, resolve } from 'node:path'
import { isNetworkPath, isWithin, lstatOf, readBytes } from '../../io/files.ts'
import type { FilePair } from '../pairs.ts'

/** A file's times can lag behind the clock that an agent reads. */
export const LAG_MS = 20

/** The project's folder, if it is on this machine. */
export function localFolder(root: string | null): string | null {
  return root !== null && !isNetworkPath(root) && lstatOf(root) ? resolve(root) : null
}

export const isGone = (path: string): boolean => !isNetworkPath(path) && !lstatOf(path)

/**
 * Whether the file, or the content that `pair` gives it, is older than `time`. A command that began then did not write
 * it: a person did while the command waited for permission, or the command moved it there.
 */
export async function isOlderThan(
  time: number,
  folder: string,
  { path, change, before, after }: FilePair,
): Promise<boolean> {
  const file = join(folder, path)
  const stats = isWithin(folder, file) ? lstatOf(file) : null
  if (!stats?.isFile() || after?.kind !== 'file') return false
  const isBefore = (fileTime: number): boolean => fileTime < time - LAG_MS
  // The time of birth is 0 on a file system that has none.
  if (change === 'added' && stats.birthtimeMs > 0) return isBefore(stats.birthtimeMs)
  if (!isBefore(stats.mtimeMs) || !isBefore(stats.birthtimeMs)) return false
  const bytes = await after.read().catch(() => null)
  // A change of the mode alone leaves both times as they were.
  const isModeOnly = bytes && (await before?.read().catch(() => null))?.equals(bytes)
  return !isModeOnly && bytes?.length === stats.size && bytes.equals(readBytes(file))
}
