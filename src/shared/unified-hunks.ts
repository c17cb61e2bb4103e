// The hunks of a unified diff. Most changes touch a small part of a file, so only that part is split into lines and diffed.
import { type StructuredPatchHunk, structuredPatch } from 'diff'
import { commonEnd, commonStart } from './common-ends.ts'

const CONTEXT_LINES = 3

/** The offset of the line that lies `CONTEXT_LINES` before the one at `offset`, or 0. */
function startOfContext(text: string, offset: number): number {
  let newline = offset
  for (let count = 0; count <= CONTEXT_LINES; count++) newline = newline > 0 ? text.lastIndexOf('\n', newline - 1) : -1
  return newline + 1
}

/** The offset after the line that lies `CONTEXT_LINES` after the one at `offset`, or the text's length. */
function endOfContext(text: string, offset: number): number {
  let end = offset
  for (let count = 0; count <= CONTEXT_LINES; count++) end = text.indexOf('\n', end) + 1 || text.length
  return end
}

/** The number of lines that begin before `offset`. */
export function linesBefore(text: string, offset: number): number {
  let count = 0
  for (let at = 0; at < offset; at = text.indexOf('\n', at) + 1 || offset) count++
  return count
}

const isContext = (line: string): boolean => line.startsWith(' ')

/** Undefined after `timeoutMs`, because the cost grows with the square of the number of changes. */
export function unifiedHunks(before: string, after: string, timeoutMs: number): StructuredPatchHunk[] | undefined {
  const diff = (head: number, tail: number): StructuredPatchHunk[] | undefined => {
    const middleOf = (text: string): string => text.slice(head, text.length - tail)
    const options = { context: CONTEXT_LINES, timeout: timeoutMs }
    return structuredPatch('', '', middleOf(before), middleOf(after), '', '', options)?.hunks
  }
  const start = commonStart(before, after)
  const head = startOfContext(before, start)
  const tail = before.length - endOfContext(before, before.length - commonEnd(before, after, start))
  const hunks = diff(head, tail)
  if (!hunks) return undefined
  // Among repeated lines, a change can be placed within the lines that were kept as context. `git apply` takes a hunk
  // with too little context to be at the start or end of the file.
  const lacksContext =
    (head > 0 && hunks[0]?.lines.slice(0, CONTEXT_LINES).every(isContext) === false) ||
    (tail > 0 && hunks.at(-1)?.lines.slice(-CONTEXT_LINES).every(isContext) === false)
  if (lacksContext) return diff(0, 0)
  const skipped = linesBefore(before, head)
  return hunks.map((hunk) => ({ ...hunk, oldStart: hunk.oldStart + skipped, newStart: hunk.newStart + skipped }))
}
