// Reverts one change in a file that may have changed further since. Like `git revert`, this is a three-way merge whose
// base is the file after the change. Unlike in git, changes to adjacent lines do not conflict; only overlapping ones
// do.
//
//   before (theirs)   after (base)   now (ours)   result
//   a                 A              A            a
//   b                 b              B            B
import { isUtf8 } from 'node:buffer'
import { diffArrays } from 'diff'
import { Refusal } from '../../shared/errors.ts'
import type { Conflict } from '../../shared/restore.ts'
import { Conflicting } from './conflict.ts'
import { isUtf16, toLf, withoutBom } from './text-form.ts'

const DIFF_MS = 10_000

/** The base's lines from `start` up to but excluding `end`, and the `lines` that one side has instead. */
interface Region {
  start: number
  end: number
  lines: string[]
  /** The index of the first of `lines` in that side. */
  at: number
}

/** Splits a text into lines that keep their line endings. */
export const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? []

/**
 * The regions in which `side` differs from `base`, ignoring line endings. If the diff times out, the whole file is one
 * region.
 */
function regionsOf(base: readonly string[], side: readonly string[]): Region[] {
  const parts = diffArrays(base.map(toLf), side.map(toLf), { timeout: DIFF_MS })
  if (!parts) return [{ start: 0, end: base.length, lines: [...side], at: 0 }]
  const regions: Region[] = []
  let start = 0
  let at = 0
  let isOpen = false
  for (const { added, removed, count } of parts) {
    if ((added || removed) && !isOpen) regions.push({ start, end: start, lines: [], at })
    isOpen = added || removed
    const region = regions.at(-1) as Region
    if (added) region.lines = side.slice(region.at, at + count)
    if (removed) region.end = start + count
    if (!added) start += count
    if (!removed) at += count
  }
  return regions
}

/** Two insertions at the same position also overlap, because their order is undefined. */
function overlap(a: Region, b: Region): boolean {
  return (a.start < b.end && b.start < a.end) || (a.start === b.start && a.end === b.end)
}

/** The base's lines from `start` to `end`, with `regions` replaced. */
function applied(base: readonly string[], start: number, end: number, regions: readonly Region[]): string {
  let text = ''
  let at = start
  for (const region of regions) {
    text += base.slice(at, region.start).join('') + region.lines.join('')
    at = region.end
  }
  return text + base.slice(at, end).join('')
}

/**
 * Applies to `ours` the changes from `base` to `theirs`. All other lines stay exactly as in `ours`. Throws
 * `Conflicting` where both sides changed the same lines in different ways.
 */
function mergeLines(base: readonly string[], ours: readonly string[], theirs: readonly string[]): string {
  const ourRegions = regionsOf(base, ours)
  const placed: Region[] = []
  const conflicts: Conflict[] = []
  // `passed` counts our regions above the current one of theirs. `shift` is the net number of lines that those added.
  let passed = 0
  let shift = 0
  for (const region of regionsOf(base, theirs)) {
    for (
      let next = ourRegions[passed];
      next && next.end <= region.start && !overlap(next, region);
      next = ourRegions[++passed]
    )
      shift += next.lines.length - (next.end - next.start)
    const overlapping: Region[] = []
    for (let index = passed; ourRegions[index] && overlap(ourRegions[index] as Region, region); index++)
      overlapping.push(ourRegions[index] as Region)
    if (overlapping.length === 0) {
      placed.push({ ...region, start: region.start + shift, end: region.end + shift })
      continue
    }
    const start = Math.min(region.start, overlapping[0]?.start ?? 0)
    const end = Math.max(region.end, overlapping.at(-1)?.end ?? 0)
    const now = applied(base, start, end, overlapping)
    const reverted = applied(base, start, end, [region])
    if (toLf(now) !== toLf(reverted))
      conflicts.push({ line: start + shift + 1, now, left: applied(base, start, end, []), reverted })
  }
  if (conflicts.length > 0) throw new Conflicting(conflicts)
  // A line without a newline must stay the last one. Otherwise the merge would join two lines.
  const lacksFinalNewline = ({ lines, end }: Region): boolean =>
    end < ours.length && lines.at(-1)?.endsWith('\n') === false
  const joinsLast = ({ start, lines }: Region): boolean => lines.length > 0 && ours[start - 1]?.endsWith('\n') === false
  const broken = placed.find((region) => lacksFinalNewline(region) || joinsLast(region))
  if (!broken) return applied(ours, 0, ours.length, placed)
  const now = ours.slice(Math.max(0, broken.start - 1), broken.end + 1).join('')
  throw new Conflicting([{ line: Math.max(1, broken.start), now, left: '', reverted: broken.lines.join('') }])
}

type Ending = '\n' | '\r\n'

/** The text's line ending. Undefined if it has both kinds, or no newline. */
function endingOf(text: string): Ending | undefined {
  const hasCrlf = text.includes('\r\n')
  const hasLf = /(?<!\r)\n/.test(text)
  return hasCrlf === hasLf ? undefined : hasCrlf ? '\r\n' : '\n'
}

const endedWith = (text: string, ending: Ending): string => text.replace(/\r?\n/g, ending)

/**
 * Merges the lines, and handles line endings for the file as a whole. If the file was converted after the change, the
 * restored lines get its current endings. If the change itself converted the file, that is reverted too.
 */
function mergeTexts(before: string, after: string, now: string): string {
  const [was, left, is] = [before, after, now].map(endingOf)
  const merged = mergeLines(
    linesOf(after),
    linesOf(now),
    linesOf(is && left && is !== left ? endedWith(before, is) : before),
  )
  return was && left && was !== left && is === left ? endedWith(merged, was) : merged
}

/**
 * Returns `now` without the change from `before` to `after`. Throws a `Refusal` on a conflict, or for a binary file
 * that has changed since.
 */
export function withoutChange(before: Buffer, after: Buffer, now: Buffer): Buffer {
  if (now.equals(after) || now.equals(before)) return before
  const sides = [before, after, now]
  // Other encodings pass through as they are, a character for each byte.
  const isUnicode = sides.every((bytes) => isUtf16(bytes) || isUtf8(bytes))
  const encodings = sides.map((bytes): BufferEncoding => (!isUnicode ? 'latin1' : isUtf16(bytes) ? 'utf16le' : 'utf8'))
  const texts = sides.map((bytes, index) => bytes.toString(encodings[index])) as [string, string, string]
  if (texts.some((text) => text.includes('\0'))) throw new Refusal('It is binary, and has changed since.')
  const forms = texts.map((text, index) => ({
    encoding: encodings[index],
    bom: text === withoutBom(text) ? '' : '\ufeff',
  }))
  // The encoding and BOM are reverted too, unless they have changed again since.
  const [was, left, is] = forms
  const form = is?.encoding === left?.encoding && is?.bom === left?.bom ? was : is
  const merged = mergeTexts(withoutBom(texts[0]), withoutBom(texts[1]), withoutBom(texts[2]))
  return Buffer.from(`${form?.bom}${merged}`, form?.encoding)
}
