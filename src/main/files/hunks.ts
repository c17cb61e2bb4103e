// Hunks of a unified diff, matched against a text and applied to it.
import { parsePatch } from 'diff'
import { arr, num, obj, str } from '../storage/shape.ts'
import { type Edit, MISMATCH } from './edit.ts'
import { withoutBom } from './text-form.ts'

/** The lines that a hunk has before or after its change. */
export interface HunkSide {
  /** The number of the first line, counted from 1. */
  start: number
  lines: string[]
  /** For each of `lines`, whether it is context. */
  isContext: boolean[]
  /** The last of `lines` is the file's last line, and has no newline. */
  lacksFinalNewline: boolean
}

export interface Hunk {
  before: HunkSide
  after: HunkSide
}

function sideOf(
  lines: readonly string[],
  own: '-' | '+',
  start: number | undefined,
  count: number | undefined,
): HunkSide | null {
  const side: HunkSide = { start: start ?? 0, lines: [], isContext: [], lacksFinalNewline: false }
  let wasOwn = false
  for (const line of lines) {
    if (line.startsWith('\\')) side.lacksFinalNewline ||= wasOwn
    wasOwn = line.startsWith(own) || line.startsWith(' ')
    if (!wasOwn) continue
    const text = line.slice(1, line.endsWith('\r') ? -1 : undefined)
    side.lines.push(side.start <= 1 && side.lines.length === 0 ? withoutBom(text) : text)
    side.isContext.push(line.startsWith(' '))
  }
  side.start = Math.max(1, side.start)
  return start !== undefined && side.lines.length === count ? side : null
}

/** From `[{oldStart, oldLines, newStart, newLines, lines}]`. Null if any is cut short or malformed. */
export function hunksOf(value: unknown): Hunk[] | null {
  const hunks = arr(value)
    .map(obj)
    .map((hunk) => {
      const lines = arr(hunk.lines).map((line) => str(line) ?? '')
      const before = sideOf(lines, '-', num(hunk.oldStart), num(hunk.oldLines))
      const after = sideOf(lines, '+', num(hunk.newStart), num(hunk.newLines))
      return before && after && { before, after }
    })
  return hunks.every((hunk) => hunk !== null) ? hunks : null
}

/** From the unified diff of one file. Null if it is malformed or has none. */
export function hunksInPatch(patch: string): Hunk[] | null {
  try {
    const [file, another] = parsePatch(patch)
    return file?.hunks.length && !another ? hunksOf(file.hunks) : null
  } catch {
    return null
  }
}

/** Where a line starts, counting on from line `from` at `offset`. -1 past the end. */
export function offsetOfLine(text: string, line: number, from = 1, offset = 0): number {
  let at = offset
  for (let passed = from; passed < line && at >= 0; passed++) at = text.indexOf('\n', at) + 1 || -1
  return at
}

/** Where each side lies in `text`, or null if one is not there. Patches may alter the space around a line. */
function spansOf(text: string, sides: readonly HunkSide[]): [start: number, end: number][] | null {
  const spans: [number, number][] = []
  let line = 1
  let at = 0
  for (const side of sides) {
    const start = side.start < line ? -1 : offsetOfLine(text, side.start, line, at)
    if (start < 0) return null
    at = start
    for (const wanted of side.lines) {
      const end = text.indexOf('\n', at) + 1 || text.length
      if (end === at || text.slice(at, end).trim() !== wanted.trim()) return null
      at = end
    }
    line = side.start + side.lines.length
    spans.push([start, at])
  }
  return spans
}

export function fits(text: string, hunks: readonly Hunk[], side: keyof Hunk): boolean {
  return (
    spansOf(
      text,
      hunks.map((hunk) => hunk[side]),
    ) !== null
  )
}

/** Context lines are kept as `text` has them. */
export function applyHunks(text: string, hunks: readonly Hunk[], from: keyof Hunk): string | typeof MISMATCH {
  const spans = spansOf(
    text,
    hunks.map((hunk) => hunk[from]),
  )
  if (!spans) return MISMATCH
  let result = ''
  let at = 0
  for (const [index, [start, end]] of spans.entries()) {
    const { before, after } = hunks[index] as Hunk
    const [old, wanted] = from === 'before' ? [before, after] : [after, before]
    if (old.lines.length > 0 && old.lacksFinalNewline !== (text[end - 1] !== '\n')) return MISMATCH
    const context = text
      .slice(start, end)
      .split('\n')
      .filter((_, line) => old.isContext[line])
      .values()
    const lines = wanted.lines
      .map((line, lineIndex) => `${wanted.isContext[lineIndex] ? context.next().value : line}\n`)
      .join('')
    result += text.slice(at, start) + (wanted.lacksFinalNewline ? lines.slice(0, -1) : lines)
    at = end
  }
  return result + text.slice(at)
}

/** For hunks whose changed lines are exact. */
export function patchEdit(hunks: readonly Hunk[]): Edit {
  return { forward: (text) => applyHunks(text, hunks, 'before'), backward: (text) => applyHunks(text, hunks, 'after') }
}
