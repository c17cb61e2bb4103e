import { linesBefore, unifiedHunks } from './unified-hunks.ts'

export interface DiffLine {
  type: 'context' | 'added' | 'removed' | 'gap'
  text: string
  /** Line numbers, from 1. */
  before?: number
  after?: number
}

export type FileDiff =
  /** `linesAfter` counts the unchanged lines that follow the last hunk. */
  | { type: 'text'; lines: DiffLine[]; linesAfter?: number }
  | { type: 'binary' | 'too-large' }
  | { type: 'unavailable'; reason: string }

const NO_NEWLINE = 'No newline at the end of the file'
const TYPES = { ' ': 'context', '+': 'added', '-': 'removed' } as const

/** Returns `too-large` after `timeoutMs`. */
export function diffTexts(before: string, after: string, timeoutMs: number): FileDiff {
  const hunks = unifiedHunks(before, after, timeoutMs)
  if (!hunks) return { type: 'too-large' }
  const lines: DiffLine[] = []
  let oldLine = 1
  let newLine = 1
  for (const hunk of hunks) {
    const skipped = hunk.oldStart - oldLine
    if (skipped > 0) lines.push({ type: 'gap', text: `${skipped} unchanged ${skipped === 1 ? 'line' : 'lines'}` })
    oldLine = hunk.oldStart
    newLine = hunk.newStart
    for (const line of hunk.lines) {
      const type = TYPES[line[0] as keyof typeof TYPES]
      if (!type) lines.push({ type: 'gap', text: NO_NEWLINE })
      else
        lines.push({
          type,
          text: line.slice(1),
          before: type === 'added' ? undefined : oldLine++,
          after: type === 'removed' ? undefined : newLine++,
        })
    }
  }
  const linesAfter = lines.length === 0 ? 0 : linesBefore(before, before.length) - (oldLine - 1)
  return { type: 'text', lines, ...(linesAfter > 0 && { linesAfter }) }
}

/**
 * Diffs the old and new text of an edit. These are fragments of a file, so a missing final newline is not reported, and
 * the line numbers are not the file's.
 */
export function diffFragments(before: string, after: string, timeoutMs: number): FileDiff {
  const ended = (text: string): string => (text === '' || text.endsWith('\n') ? text : `${text}\n`)
  return diffTexts(ended(before), ended(after), timeoutMs)
}

/** Splits a diff into hunks. Each hunk includes the "unchanged lines" gap before it. */
export function hunksIn(lines: readonly DiffLine[]): DiffLine[][] {
  const hunks: DiffLine[][] = []
  for (const line of lines) {
    if (hunks.length === 0 || (line.type === 'gap' && line.text !== NO_NEWLINE)) hunks.push([])
    hunks.at(-1)?.push(line)
  }
  return hunks
}

/** The hunks that add or remove lines. A revert counts its parts among these. */
export function changedHunks(lines: readonly DiffLine[]): DiffLine[][] {
  return hunksIn(lines).filter((hunk) => hunk.some(({ type }) => type === 'added' || type === 'removed'))
}

export function countLines(lines: readonly DiffLine[]): { added: number; removed: number } {
  const count = (wanted: DiffLine['type']): number => lines.filter(({ type }) => type === wanted).length
  return { added: count('added'), removed: count('removed') }
}
