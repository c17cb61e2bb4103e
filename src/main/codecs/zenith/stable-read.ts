// zenith takes no lock and rewrites its files in place: it empties one, then fills it.
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { stampOf, statOf } from '../../io/files.ts'
import { ENTRIES, type Form } from './container.ts'

const ATTEMPTS = 6
const RETRY_MS = 20
/** A file that has been empty for longer is not about to be filled. */
const REWRITE_MS = 1000

function filesOf(form: Form, path: string): string[] {
  return form === 'folder' ? Object.values(ENTRIES).map((entry) => join(path, entry)) : [path]
}

function wasJustEmptied(file: string): boolean {
  const stats = statOf(file)
  return stats?.size === 0 && Math.abs(Date.now() - stats.mtimeMs) < REWRITE_MS
}

export function storeStamp(form: Form, path: string): string {
  return stampOf(...filesOf(form, path))
}

/** Reads a document again, a few times at most, when zenith was writing to it meanwhile. */
export async function readWhenStable<T>(form: Form, path: string, read: (stamp: string) => T | Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    const stamp = storeStamp(form, path)
    const result = await read(stamp)
    const wasStable = !filesOf(form, path).some(wasJustEmptied) && storeStamp(form, path) === stamp
    if (wasStable || attempt === ATTEMPTS) return result
    await setTimeout(RETRY_MS)
  }
}
