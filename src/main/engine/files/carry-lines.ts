// Follows lines from one text into the next. Only the part between their common start and end is diffed.
import { diffArrays } from 'diff'

const DIFF_MS = 2000

/** The longest length up to `most` that agrees. Halving compares whole runs natively, and none twice over. */
function agreeingLength(most: number, agrees: (from: number, to: number) => boolean): number {
  let [least, limit] = [0, most]
  while (least < limit) {
    const middle = Math.ceil((least + limit) / 2)
    if (agrees(least, middle)) least = middle
    else limit = middle - 1
  }
  return least
}

/** The lengths of the whole lines that both texts start with, and end with. They do not overlap. */
function commonEnds(a: string, b: string): [head: number, tail: number] {
  const shorter = Math.min(a.length, b.length)
  const start = agreeingLength(shorter, (from, to) => a.slice(from, to) === b.slice(from, to))
  const head = start === 0 ? 0 : a.lastIndexOf('\n', start - 1) + 1
  const fromEnd = (text: string, from: number, to: number): string => text.slice(text.length - to, text.length - from)
  const end = agreeingLength(shorter - head, (from, to) => fromEnd(a, from, to) === fromEnd(b, from, to))
  const startsLine = (text: string): boolean => end === text.length || text[text.length - end - 1] === '\n'
  return [head, end === 0 || (startsLine(a) && startsLine(b)) ? end : a.length - a.indexOf('\n', a.length - end) - 1]
}

function linesBefore(text: string, offset: number): number {
  let count = 0
  for (let at = 0; at < offset; at = text.indexOf('\n', at) + 1) count++
  return count
}

/** Every line of both texts ends in LF. `marks` has one entry a line of `before`; a new line gets `fresh`. */
export function carryLines(before: string, marks: readonly number[], after: string, fresh: number): number[] {
  const [head, tail] = commonEnds(before, after)
  const middleOf = (text: string): string[] =>
    text
      .slice(head, text.length - tail)
      .split('\n')
      .slice(0, -1)
  const [old, wanted, first] = [middleOf(before), middleOf(after), linesBefore(before, head)]
  let at = first
  const middle = diffArrays(old, wanted, { timeout: DIFF_MS })?.flatMap(({ added, removed, count }) => {
    if (added) return new Array<number>(count).fill(fresh)
    at += count
    return removed ? [] : marks.slice(at - count, at)
  })
  return marks.slice(0, first).concat(middle ?? wanted.map(() => fresh), marks.slice(first + old.length))
}
