import type { DiffLine } from '../../shared/diff.ts'

/** Indexes into a diff's lines. A context line or a gap is on both sides. */
export interface SplitRow {
  left?: number
  right?: number
}

/** Pairs each run of removed lines with the run of added lines that follows it, for the side-by-side view. */
export function splitRows(lines: readonly DiffLine[]): SplitRow[] {
  const rows: SplitRow[] = []
  let unpaired = 0
  lines.forEach(({ type }, index) => {
    const waiting = rows[unpaired]
    if (type === 'removed') {
      rows.push({ left: index })
    } else if (type === 'added' && waiting) {
      waiting.right = index
      unpaired++
    } else {
      rows.push(type === 'added' ? { right: index } : { left: index, right: index })
      // The "No newline" note can come between a removed line and its replacement.
      const isInsideChange = type === 'gap' && waiting && lines[index + 1]?.type === 'added'
      if (isInsideChange) rows.pop()
      else unpaired = rows.length
    }
  })
  return rows
}
