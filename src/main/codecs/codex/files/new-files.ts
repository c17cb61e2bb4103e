// "Add File" overwrites an existing file without saying so. It writes in place, so such a file keeps its birth time,
// and a file that was born during the patch was new.
import { posix } from 'node:path'
import { LAG_MS } from '../../../files/authors/on-disk.ts'
import type { FileEvent } from '../../../files/events.ts'
import { isNetworkPath, lstatOf } from '../../../io/files.ts'

/** A call can wait long for approval. The patch itself is applied just before its end is recorded. */
const LONGEST_PATCH_MS = 2000

interface PatchRun {
  /** The call's input as text. It holds the patch, unless a script built that. */
  input: string
  start: number
  end: number
}

function wasBornDuring(path: string, { input, start, end }: PatchRun): boolean {
  // A patch that deletes or moves a file and then adds it again gives it a new birth time too.
  const others = input.match(/\*\*\* (?:Delete|Update) File: .*?(?=\*\*\*|$)/gs) ?? []
  const isReplaced = others.some((section) => section.split(/\n|\\n(?=[-+@ ]|$)/)[0]?.includes(posix.basename(path)))
  if (isReplaced || !input.includes('*** Add File: ') || isNetworkPath(path)) return false
  const stats = lstatOf(path)
  const bornAt = stats?.isFile() ? stats.birthtimeMs : 0
  return bornAt > Math.max(0, start - LAG_MS, end - LONGEST_PATCH_MS) && bornAt < end + 1
}

/** Puts "was absent" before the events of a patch, for each file that the disk shows to be new. */
export function withNewFiles(events: FileEvent[], run: () => PatchRun): FileEvent[] {
  const added = events.filter((event) => event.type === 'change' && event.mayCreate && wasBornDuring(event.path, run()))
  return [...added.map(({ path }): FileEvent => ({ type: 'content', path, content: 'absent' })), ...events]
}
