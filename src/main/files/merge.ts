// Reverts one change in a file that may have changed further since. Like `git revert`, this is a three-way merge whose
// base is the file after the change. Unlike in git, changes to adjacent lines do not conflict; only overlapping ones
// do.
//
//   before (theirs)   after (base)   now (ours)   result
//   a                 A              A            a
//   b                 b              B            B
import { isUtf8 } from 'node:buffer'
import { diffArrays } from 'diff'
import { RESOLUTIONS } from '../../shared/restore.ts'
import { sha256 } from '../io/files.ts'
import { type Resolver, withMarkers } from './conflict.ts'
import { decode, encode, isUtf16, toLf, withoutBom } from './text-form.ts'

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

/** Regions of theirs, with the regions of ours that overlap them. */
interface Group {
  theirs: Region[]
  ours: Region[]
  /** The net number of lines that our regions above the group added. */
  shift: number
}

/** Regions of theirs that overlap the same region of ours share a group, so that no line is in two conflicts. */
function groupsOf(ourRegions: readonly Region[], theirRegions: readonly Region[]): Group[] {
  const groups: Group[] = []
  // `passed` counts our regions above the current one of theirs.
  let passed = 0
  let shift = 0
  for (const region of theirRegions) {
    for (
      let next = ourRegions[passed];
      next && next.end <= region.start && !overlap(next, region);
      next = ourRegions[++passed]
    )
      shift += next.lines.length - (next.end - next.start)
    const overlapping: Region[] = []
    for (let index = passed; ourRegions[index] && overlap(ourRegions[index] as Region, region); index++)
      overlapping.push(ourRegions[index] as Region)
    const last = groups.at(-1)
    if (last && overlapping[0] && last.ours.at(-1) === overlapping[0]) {
      last.theirs.push(region)
      last.ours = last.ours.concat(overlapping.slice(1))
    } else groups.push({ theirs: [region], ours: overlapping, shift })
  }
  return groups
}

/**
 * Applies to `ours` the changes from `base` to `theirs`. All other lines stay exactly as in `ours`. Asks `resolver`
 * where both sides changed the same lines in different ways.
 */
function mergeLines(
  base: readonly string[],
  ours: readonly string[],
  theirs: readonly string[],
  resolver: Resolver,
): string {
  const pieces: string[] = []
  const ourEnding = endingOf(ours.join(''))
  let ending = ourEnding ?? '\n'
  let at = 0
  function append(text: string): void {
    if (text === '') return
    if (pieces.at(-1)?.endsWith('\n') === false) pieces.push(ending)
    pieces.push(text)
  }
  for (const group of groupsOf(regionsOf(base, ours), regionsOf(base, theirs))) {
    const regions = [...group.theirs, ...group.ours]
    const start = regions.reduce((least, region) => Math.min(least, region.start), base.length)
    const end = regions.reduce((most, region) => Math.max(most, region.end), 0)
    const from = start + group.shift
    const to = group.ours.reduce((sum, each) => sum + each.lines.length - (each.end - each.start), end + group.shift)
    const now = ours.slice(from, to).join('')
    const reverted = applied(base, start, end, group.theirs)
    append(ours.slice(at, from).join(''))
    at = to
    ending = ourEnding ?? endingOf(ours[from] ?? ours[from - 1] ?? '') ?? ending
    // A line without a newline must stay the last one. Otherwise the merge would join two lines.
    const joinsLines =
      reverted !== '' && ((to < ours.length && !reverted.endsWith('\n')) || ours[from - 1]?.endsWith('\n') === false)
    if (group.ours.length === 0 && !joinsLines) append(reverted)
    else if (toLf(now) === toLf(reverted)) append(now)
    else {
      const key = JSON.stringify(group.theirs[0])
      const left = applied(base, start, end, [])
      const resolution = resolver({
        key,
        kind: 'lines',
        line: from + 1,
        now,
        left,
        reverted,
        choices: [...RESOLUTIONS],
      })
      const taken = ourEnding ? endedWith(reverted, ourEnding) : reverted
      append(resolution === 'keep' ? now : resolution === 'revert' ? taken : withMarkers(now, taken, ending))
    }
  }
  append(ours.slice(at).join(''))
  return pieces.join('')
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
function mergeTexts(before: string, after: string, now: string, resolver: Resolver): string {
  const [was, left, is] = [before, after, now].map(endingOf)
  const merged = mergeLines(
    linesOf(after),
    linesOf(now),
    linesOf(is && left && is !== left ? endedWith(before, is) : before),
    resolver,
  )
  return was && left && was !== left && is === left ? endedWith(merged, was) : merged
}

interface WholeFiles {
  /** Null is no file. */
  now: Buffer | null
  left: Buffer | null
  reverted: Buffer | null
  reason: string
  isLink?: boolean
}

/** Resolves a conflict that cannot be split into lines, and returns the file's content. */
export function resolveWholeFile(
  { now, left, reverted, reason, isLink }: WholeFiles,
  resolver: Resolver,
): Buffer | null {
  const contents = [now, left, reverted].map((bytes) => bytes && decode(bytes))
  const isBinary = contents.some((content) => content && (!content.bom || content.text.includes('\0')))
  const [is = '', was = '', wanted = ''] = isBinary ? [] : contents.map((content) => content?.text)
  const { bom, endings } = contents[0] ?? {}
  const form = !isBinary && !isLink && bom && endings ? { bom, endings } : null
  const resolution = resolver({
    key: [left, reverted].map((bytes) => bytes && sha256(bytes)).join(),
    kind: isBinary ? 'binary' : 'file',
    reason,
    line: 1,
    now: is,
    left: was,
    reverted: wanted,
    choices: form ? [...RESOLUTIONS] : ['keep', 'revert'],
  })
  if (resolution === 'markers' && form) return encode(withMarkers(is, wanted, '\n'), form)
  return resolution === 'revert' ? reverted : now
}

/** Returns `now` without the change from `before` to `after`. */
export function withoutChange(before: Buffer, after: Buffer, now: Buffer, resolver: Resolver): Buffer {
  if (now.equals(after) || now.equals(before)) return before
  const sides = [before, after, now]
  // Other encodings pass through as they are, a character for each byte.
  const isUnicode = sides.every((bytes) => isUtf16(bytes) || isUtf8(bytes))
  const encodings = sides.map((bytes): BufferEncoding => (!isUnicode ? 'latin1' : isUtf16(bytes) ? 'utf16le' : 'utf8'))
  const texts = sides.map((bytes, index) => bytes.toString(encodings[index])) as [string, string, string]
  if (texts.some((text) => text.includes('\0'))) {
    const reason = 'The file is binary, and was changed again later.'
    return resolveWholeFile({ now, left: after, reverted: before, reason }, resolver) ?? now
  }
  const forms = texts.map((text, index) => ({
    encoding: encodings[index],
    bom: text === withoutBom(text) ? '' : '\ufeff',
  }))
  // The encoding and BOM are reverted too, unless they have changed again since.
  const [was, left, is] = forms
  const form = is?.encoding === left?.encoding && is?.bom === left?.bom ? was : is
  const merged = mergeTexts(withoutBom(texts[0]), withoutBom(texts[1]), withoutBom(texts[2]), resolver)
  return Buffer.from(`${form?.bom}${merged}`, form?.encoding)
}
