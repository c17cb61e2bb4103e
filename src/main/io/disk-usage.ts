import { sep } from 'node:path'
import { lstatOf, namesIn } from './files.ts'
import { pacer } from './pacing.ts'

const FILES_PER_PAUSE = 256

/** The total size of the files at or below a path. No symlink is followed. */
export async function bytesAt(path: string): Promise<number> {
  const pace = pacer()
  const waiting = [path]
  let bytes = 0
  for (let seen = 1, next = waiting.pop(); next !== undefined; seen++, next = waiting.pop()) {
    const stats = lstatOf(next)
    if (stats?.isFile()) bytes += stats.size
    if (stats?.isDirectory()) for (const name of namesIn(next)) waiting.push(next + sep + name)
    if (seen % FILES_PER_PAUSE === 0) await pace()
  }
  return bytes
}
