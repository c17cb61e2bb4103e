// Finds the lines of a hunk in a text that may have changed since. Lines are hashes.
import { hasWords, isLong } from '../../history/digest/writing.ts'

/** Two matches support each other if at most this many lines were added or removed between them. */
const NEAR = 20

/** Consecutive lines of the hunk, from `start` to before `end`, that are in the text `offset` lines further on. */
interface Match {
  start: number
  end: number
  offset: number
}

export function occurrencesOf(lines: readonly number[], text: readonly number[]): number[] {
  const found: number[] = []
  for (let at = 0; at + lines.length <= text.length; at++)
    if (text[at] === lines[0] && lines.every((line, index) => text[at + index] === line)) found.push(at)
  return found
}

/** The position of each line, or -1 for one that occurs more than once. */
function positionsIn(lines: readonly number[]): Map<number, number> {
  const positions = new Map<number, number>()
  for (const [index, line] of lines.entries()) positions.set(line, positions.has(line) ? -1 : index)
  return positions
}

/** Starts from each line with words that occurs once on both sides, and extends it in both directions. */
function partialMatches(lines: readonly number[], text: readonly number[]): Match[] {
  const inHunk = positionsIn(lines)
  const inText = positionsIn(text)
  const matches: Match[] = []
  for (const [index, line] of lines.entries()) {
    const position = inText.get(line) ?? -1
    const limit = matches.at(-1)?.end ?? 0
    if (index < limit || position < 0 || inHunk.get(line) !== index || !hasWords(line)) continue
    const offset = position - index
    let start = index
    let end = index + 1
    while (start > limit && lines[start - 1] === text[start - 1 + offset]) start--
    while (end < lines.length && lines[end] === text[end + offset]) end++
    matches.push({ start, end, offset })
  }
  return matches
}

/**
 * For each of `lines`, its position in `text`, or undefined. `expected` is the position that the first line had when it
 * was written, or -1.
 *
 * A single line proves little, since someone else may have written the same. It counts only at its old position, near
 * another match, or if it is long and there is no context that ought to match too.
 */
export function locate(
  lines: readonly number[],
  text: readonly number[],
  expected: number,
  hasContext: boolean,
): (number | undefined)[] {
  function isConvincing({ start, end }: Match): boolean {
    const withWords = lines.slice(start, end).filter(hasWords)
    return withWords.length > 1 || (!hasContext && withWords.some(isLong))
  }
  const whole = occurrencesOf(lines, text)
  if (whole.length > 0) {
    const offset = whole.includes(expected) ? expected : whole.length === 1 ? whole[0] : undefined
    const isFound =
      offset !== undefined && (offset === expected || isConvincing({ start: 0, end: lines.length, offset }))
    return isFound ? lines.map((_, index) => offset + index) : []
  }
  const positions: (number | undefined)[] = []
  const matches = partialMatches(lines, text)
  for (const [index, match] of matches.entries()) {
    const isNear = (other: Match | undefined): boolean =>
      other !== undefined && Math.abs(other.offset - match.offset) <= NEAR
    const isInPlace = !hasContext && match.offset === expected && expected >= 0
    if (!isConvincing(match) && !isInPlace && !isNear(matches[index - 1]) && !isNear(matches[index + 1])) continue
    for (let line = match.start; line < match.end; line++) positions[line] = line + match.offset
  }
  return positions
}
