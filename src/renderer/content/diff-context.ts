// Puts unchanged lines back into the gaps of a diff.
import { type DiffLine, hunksIn } from '../../shared/diff.ts'
import { counted } from '../../shared/format.ts'

/** The unchanged lines between two hunks, before the first or after the last. */
export interface Fold {
  /** The old line number of its first line, which identifies it. */
  start: number
  /** How many of its lines are still hidden. */
  hidden: number
}

export type FoldedLine = DiffLine & { fold?: Fold }

/** A line's text as `linesBeforeChange` gives it, and as a comment quotes it. */
export const plainText = ({ text }: DiffLine): string => text.replace(/^\ufeff|\r$/g, '')

/** Whether `source` is the old side of the diff. The file may have changed since the diff was made. */
export function isSourceOf(source: readonly string[], lines: readonly DiffLine[]): boolean {
  return lines.every((line) => line.before === undefined || source[line.before - 1] === plainText(line))
}

/**
 * `shown` says, by a fold's `start`, how many lines to show at each end that touches a hunk. A fold that is wholly shown
 * keeps its gap line, with nothing hidden, so that the hunks stay apart.
 */
export function withContext(
  lines: readonly DiffLine[],
  linesAfter: number,
  source: readonly string[],
  shown: ReadonlyMap<number, number>,
): FoldedLine[] {
  let start = 1
  let shift = 0
  function unfolded(size: number, isLast: boolean): FoldedLine[] {
    const wanted = shown.get(start) ?? 0
    const top = start === 1 ? 0 : Math.min(wanted, size)
    const bottom = isLast ? 0 : Math.min(wanted, size - top)
    const hidden = size - top - bottom
    const context = (from: number, length: number): DiffLine[] =>
      Array.from({ length }, (_, offset) => from + offset).map((before) => ({
        type: 'context',
        text: source[before - 1] ?? '',
        before,
        after: before + shift,
      }))
    const gap: FoldedLine = { type: 'gap', text: counted(hidden, 'unchanged line'), fold: { start, hidden } }
    return [...context(start, top), gap, ...context(start + size - bottom, bottom)]
  }
  const all = hunksIn(lines).flatMap((hunk) => {
    const next = hunk[0]?.type === 'gap' ? hunk[1]?.before : undefined
    const result = next === undefined ? hunk : [...unfolded(next - start, false), ...hunk.slice(1)]
    start = (hunk.findLast(({ before }) => before)?.before ?? 0) + 1
    shift = (hunk.findLast(({ after }) => after)?.after ?? 0) + 1 - start
    return result
  })
  return linesAfter > 0 ? [...all, ...unfolded(linesAfter, true)] : all
}
