import { structuredPatch } from 'diff'

export interface DiffLine {
  type: 'context' | 'added' | 'removed' | 'gap'
  text: string
  /** Line numbers, from 1. */
  before?: number
  after?: number
}

export type FileDiff =
  { type: 'text'; lines: DiffLine[] } | { type: 'binary' | 'too-large' } | { type: 'unavailable'; reason: string }

const TYPES = { ' ': 'context', '+': 'added', '-': 'removed' } as const

/** Gives up after `timeoutMs`, since the cost grows with the square of the changes. */
export function diffTexts(before: string, after: string, timeoutMs: number): FileDiff {
  const patch = structuredPatch('', '', before, after, '', '', { context: 3, timeout: timeoutMs })
  if (!patch) return { type: 'too-large' }
  const lines: DiffLine[] = []
  let [oldLine, newLine] = [1, 1]
  for (const hunk of patch.hunks) {
    const skipped = hunk.oldStart - oldLine
    if (skipped > 0) lines.push({ type: 'gap', text: `${skipped} unchanged ${skipped === 1 ? 'line' : 'lines'}` })
    ;[oldLine, newLine] = [hunk.oldStart, hunk.newStart]
    for (const line of hunk.lines) {
      const type = TYPES[line[0] as keyof typeof TYPES]
      if (!type) lines.push({ type: 'gap', text: 'No newline at the end of the file' })
      else
        lines.push({
          type,
          text: line.slice(1),
          before: type === 'added' ? undefined : oldLine++,
          after: type === 'removed' ? undefined : newLine++,
        })
    }
  }
  return { type: 'text', lines }
}
