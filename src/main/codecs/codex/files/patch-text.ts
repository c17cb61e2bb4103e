// A patch as the model wrote it, for the versions that record nothing else. It has no line numbers.
import { exists, remove, write } from '../../../files/constructors.ts'
import type { Change, FileEvent } from '../../../files/events.ts'
import { addedText, patchSections } from '../../../files/patch-sections.ts'
import { statedFragments } from '../../../files/stated.ts'
import { resolvePath } from '../../../history/paths.ts'
import { updated } from './changes.ts'

/** Codex, unlike the other agents, accepts an indented header. */
const HEADER_INDENT = /^[ \t]+(?=\*\*\* (?:Add|Update|Delete) File: )/gm
const CAVEAT =
  'This version of Codex could also change line endings and spacing without recording it. Such changes are not reverted.'

interface Chunk {
  /** The `@@` context lines, which are searched for before the chunk itself. */
  after: string[]
  old: string[]
  fresh: string[]
  isAtEnd?: boolean
}

const joined = (lines: readonly string[]): string => lines.map((line) => `${line}\n`).join('')

function chunksIn(lines: readonly string[]): Chunk[] {
  const chunks: Chunk[] = [{ after: [], old: [], fresh: [] }]
  for (const line of lines) {
    let chunk = chunks.at(-1) as Chunk
    if (line.startsWith('@@')) {
      if (chunk.old.length + chunk.fresh.length > 0)
        chunk = chunks[chunks.push({ after: [], old: [], fresh: [] }) - 1] as Chunk
      if (line.length > 3) chunk.after.push(line.slice(3))
    } else if (line.startsWith('***')) chunk.isAtEnd ||= line.trim() === '*** End of File'
    else {
      if (line[0] !== '+') chunk.old.push(line.slice(1))
      if (line[0] !== '-') chunk.fresh.push(line.slice(1))
    }
  }
  return chunks.filter(({ old, fresh }) => old.length + fresh.length > 0)
}

/** Null without an exact match: the tool then matches loosely, and rewrites the context. */
function applied(text: string, chunks: readonly Chunk[]): string | null {
  const lines = text.split('\n')
  if (lines.at(-1) === '') lines.pop()
  const splices: [at: number, chunk: Chunk][] = []
  let cursor = 0
  for (const chunk of chunks) {
    const { after, old, isAtEnd } = chunk
    for (const line of after) {
      cursor = lines.indexOf(line, cursor) + 1
      if (cursor === 0) return null
    }
    const first = isAtEnd ? lines.length - old.length : cursor
    const matches = (_: string, start: number): boolean =>
      start >= first && old.every((line, index) => lines[start + index] === line)
    const at = old.length === 0 ? lines.length - Number(lines.at(-1) === '') : lines.findIndex(matches)
    if (at < 0) return null
    if (old.length > 0) cursor = at + old.length
    splices.push([at, chunk])
  }
  const result = splices
    .sort(([a], [b]) => a - b)
    .reduceRight((all, [at, { old, fresh }]) => all.slice(0, at).concat(fresh, all.slice(at + old.length)), lines)
  return result.at(-1) === '' ? result.join('\n') : joined(result)
}

function changeOf(path: string, chunks: readonly Chunk[]): Change {
  return {
    type: 'change',
    path,
    endings: 'lf',
    edit: () => ({ forward: (text) => applied(text, chunks), backward: () => null }),
    stated: () => ({
      ...statedFragments(chunks.map(({ old, fresh }) => ({ from: joined(old), to: joined(fresh) }))),
      caveat: CAVEAT,
    }),
  }
}

export function patchTextEvents(patch: string, cwd: string | null): FileEvent[] {
  const unindented = patch.replace(HEADER_INDENT, '').replace(/\n[ \t]*\*\*\* End Patch\s*$/, '\n')
  return patchSections(unindented).flatMap((section) => {
    const { action, name, movedTo, lines } = section
    const path = resolvePath(cwd, name)
    if (action === 'Add') return write(path, addedText(section), true)
    if (action === 'Delete') return [exists(path), remove(path)]
    return updated(path, changeOf(path, chunksIn(lines)), movedTo && resolvePath(cwd, movedTo))
  })
}
