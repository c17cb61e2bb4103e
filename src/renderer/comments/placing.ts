// Connects review comments with the lines of a diff.
import type { DiffLine } from '../../shared/diff.ts'
import type { ReviewComment } from '../../shared/review.ts'
import { plainText } from '../content/diff-context.ts'

export type Place = Pick<ReviewComment, 'side' | 'from' | 'to' | 'quote'>

const OTHER_SIDE = { before: 'added', after: 'removed' } as const

const onSide = (lines: readonly DiffLine[], side: Place['side']): DiffLine[] =>
  lines.filter(({ type }) => type !== 'gap' && type !== OTHER_SIDE[side])

/** A comment is on the new lines, unless the only changed lines that were picked are removed ones. */
export function placeOfLines(picked: readonly DiffLine[], isNumbered: boolean): Place {
  const has = (wanted: DiffLine['type']): boolean => picked.some(({ type }) => type === wanted)
  const side = has('removed') && !has('added') ? 'before' : 'after'
  const own = onSide(picked, side)
  const numberOf = (line: DiffLine | undefined): number | null => (isNumbered && line?.[side]) || null
  return { side, from: numberOf(own[0]), to: numberOf(own.at(-1)), quote: own.map(plainText) }
}

/**
 * The lines of the diff that a comment is on, or none if they are not all there. `first` is the number of its first line
 * in this version of the file. A comment without line numbers is found by its quote.
 */
export function linesOfComment(
  { side, from, to, quote }: Place,
  first: number | null,
  lines: readonly DiffLine[],
): DiffLine[] {
  const own = onSide(lines, side)
  const length = quote.length || (to ?? 0) - (from ?? 0) + 1
  const isQuotedAt = (start: number): boolean =>
    start + length <= own.length && quote.every((text, offset) => plainText(own[start + offset] as DiffLine) === text)
  const start = own.findIndex(
    (line, index) => (from === null ? quote.length > 0 : line[side] === first) && isQuotedAt(index),
  )
  return start < 0 ? [] : own.slice(start, start + length)
}
