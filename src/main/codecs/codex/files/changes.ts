// The file events of a recorded patch. Its diffs are between the files' real bytes before and after.

import { exists, move, remove, write } from '../../../files/constructors.ts'
import { type Edit, MISMATCH, type StatedEdit } from '../../../files/edit.ts'
import type { Change, FileEvent } from '../../../files/events.ts'
import { applyHunks, type Hunk, hunksInPatch } from '../../../files/hunks.ts'
import { statedHunks } from '../../../files/stated.ts'
import { writtenContent } from '../../../files/text-form.ts'
import { resolvePath } from '../../../history/paths.ts'
import type { Json } from '../../../storage/shape.ts'
import { changesIn, type FileChange } from '../items.ts'

/** Codex treats a lone CR as a line break too, so its line numbers then differ from ours. */
const LONE_CR = /\r(?!\n)/

export function updated(path: string, change: Change | null, movedTo: string | undefined): FileEvent[] {
  const edited = change ?? exists(path)
  if (movedTo === undefined || movedTo === path) return [edited]
  return [edited, ...move(path, movedTo)]
}

function endingsIn(diff: string): Change['endings'] | 'mixed' {
  const ended = diff.match(/^[ +-][^\n]*\n(?!\\)/gm) ?? []
  const withCr = ended.filter((line) => line.endsWith('\r\n')).length
  return ended.length === 0 ? undefined : withCr === 0 ? 'lf' : withCr === ended.length ? 'crlf' : 'mixed'
}

function holdsExactly(text: string, hunks: readonly Hunk[], side: keyof Hunk): boolean {
  const lines = text.split('\n')
  if (lines.at(-1) === '') lines.pop()
  return hunks.every(({ before, after, [side]: own }) => {
    const isAtEnd = before.isContext.at(-1) === false || after.isContext.at(-1) === false
    if (isAtEnd && own.start - 1 + own.lines.length !== lines.length) return false
    return own.lines.every((line, index) => lines[own.start - 1 + index] === line)
  })
}

function editOf(hunks: readonly Hunk[]): Edit {
  const from = (side: keyof Hunk) => (text: string) =>
    text.includes('\r') ? null : holdsExactly(text, hunks, side) ? applyHunks(text, hunks, side) : MISMATCH
  return { forward: from('before'), backward: from('after') }
}

function changeOf(path: string, diff: string): Change {
  const endings = endingsIn(diff)
  const isMixed = endings === 'mixed'
  const hunks = (): Hunk[] | null => (LONE_CR.test(diff) ? null : hunksInPatch(diff))
  const changesBom = /^-\ufeff/m.test(diff) !== /^\+\ufeff/m.test(diff)

  function edit(): Edit | null {
    const parsed = isMixed || changesBom ? null : hunks()
    return parsed && editOf(parsed)
  }

  function stated(): StatedEdit | null {
    // A hunk drops one CR from each line.
    const parsed = hunks()
    const withCrs = hunksInPatch(diff.replaceAll('\r\n', '\r\r\n'))
    if (!parsed || !withCrs) return null
    const { lines, undo } = statedHunks(parsed)
    const exact = statedHunks(withCrs).undo
    return changesBom ? { lines } : { lines, undo, exact: exact && { undo: exact, isMixed } }
  }
  return { type: 'change', path, edit, stated, endings: isMixed ? undefined : endings }
}

function eventsOf({ type, content, diff }: FileChange, path: string, movedTo?: string): FileEvent[] | null {
  if (type === 'add' && content !== undefined) return write(path, content, true)
  if (type === 'update' && diff !== undefined) return updated(path, diff ? changeOf(path, diff) : null, movedTo)
  if (type !== 'delete') return null
  return [
    content === undefined ? exists(path) : { type: 'content', path, content: () => writtenContent(content) },
    remove(path),
  ]
}

/** A patch that failed can be half done. */
export function patchEvents(item: Json, cwd: string | null): FileEvent[] {
  if (item.status === 'declined') return []
  return changesIn(item).flatMap((change) => {
    const path = resolvePath(cwd, change.path)
    const movedTo = change.movedTo && resolvePath(cwd, change.movedTo)
    const known = item.status === 'completed' ? eventsOf(change, path, movedTo) : null
    return known ?? [path, ...(movedTo ? [movedTo] : [])].map((each): FileEvent => ({ type: 'change', path: each }))
  })
}
