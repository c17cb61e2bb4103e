// A 1.x prompt keeps each text file that its turn changed, whole, as it was before and after. That outlives the trees.
import { parsePatch } from 'diff'
import type { FileEvent } from '../../../files/events.ts'
import type { Content } from '../../../files/text-form.ts'
import { resolvePath } from '../../../history/paths.ts'
import { arr, type Json, obj, str } from '../../../storage/shape.ts'
import { shownContent } from './calls.ts'

type Side = 'before' | 'after'

/** The diffs that were last read. They are large, and are requested once for each file. */
let latest: { read: () => unknown; diffs: Json[] } | undefined

function diffsOf(read: () => unknown): Json[] {
  if (latest?.read !== read) latest = { read, diffs: arr(read()).map(obj) }
  return latest.diffs
}

function textIn(patch: string, side: Side): string | undefined {
  try {
    const [hunk, another] = parsePatch(patch)[0]?.hunks ?? []
    if (!hunk || another || hunk.oldStart > 1) return undefined
    const isOwn = (line = ''): boolean => line[0] === ' ' || line[0] === (side === 'before' ? '-' : '+')
    return hunk.lines
      .map((line, at) => (isOwn(line) ? line.slice(1) + (hunk.lines[at + 1]?.[0] === '\\' ? '' : '\n') : ''))
      .join('')
  } catch {
    return undefined
  }
}

function contentOf(diff: Json, side: Side): Content | null {
  // A binary file has no text on either side.
  const text = diff.before || diff.after ? str(diff[side]) : textIn(str(diff.patch) ?? '', side)
  // A symbolic link looks like one line without a newline, and a file under LFS is only its pointer.
  return text?.includes('\n') && !text.startsWith('version https://git-lfs') ? shownContent(text) : null
}

/** Gives the content events of one file on one side of the turn. `read` gives the prompt's diffs again. */
export function turnContents(read: () => unknown, root: string): (path: string, side: Side) => FileEvent[] {
  const diffs = diffsOf(read)
  const known = new Map(
    diffs.map(({ file, status }, index) => [resolvePath(root, str(file) ?? ''), { status: str(status), index }]),
  )
  // A file also comes into the snapshots, or leaves them, by the rules that ignore it.
  const areRulesSame = !diffs.some(({ file }) => str(file)?.endsWith('.gitignore'))
  return (path, side) => {
    const { status, index = -1 } = known.get(path) ?? {}
    if (index < 0 || (side === 'after' && status === 'deleted')) return []
    if (side === 'before' && status === 'added')
      return areRulesSame ? [{ type: 'content', path, content: 'absent' }] : []
    return [{ type: 'content', path, content: () => contentOf(diffsOf(read)[index] ?? {}, side) }]
  }
}
