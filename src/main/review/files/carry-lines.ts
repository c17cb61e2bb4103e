// Follows lines from one text into the next. Only the part between their common start and end is diffed.
import { diffArrays } from 'diff'
import { commonEnd, commonStart } from '../../../shared/common-ends.ts'
import { linesBefore } from '../../../shared/unified-hunks.ts'

const DIFF_MS = 2000

/** The lengths of the whole lines that both texts start with, and end with. They do not overlap. */
function commonLines(a: string, b: string): [head: number, tail: number] {
  const start = commonStart(a, b)
  const head = start === 0 ? 0 : a.lastIndexOf('\n', start - 1) + 1
  const end = commonEnd(a, b, head)
  const startsLine = (text: string): boolean => end === text.length || text[text.length - end - 1] === '\n'
  return [head, end === 0 || (startsLine(a) && startsLine(b)) ? end : a.length - a.indexOf('\n', a.length - end) - 1]
}

/**
 * `values` has one entry for each line of `before`. Returns them for the lines of `after`, with `newValue` for each new
 * line. Every line of both texts must end in LF.
 */
export function carryLines(before: string, values: readonly number[], after: string, newValue: number): number[] {
  const [head, tail] = commonLines(before, after)
  const middleOf = (text: string): string[] =>
    text
      .slice(head, text.length - tail)
      .split('\n')
      .slice(0, -1)
  const old = middleOf(before)
  const wanted = middleOf(after)
  const first = linesBefore(before, head)
  let at = first
  const middle = diffArrays(old, wanted, { timeout: DIFF_MS })?.flatMap(({ added, removed, count }) => {
    if (added) return new Array<number>(count).fill(newValue)
    at += count
    return removed ? [] : values.slice(at - count, at)
  })
  return values.slice(0, first).concat(middle ?? wanted.map(() => newValue), values.slice(first + old.length))
}
