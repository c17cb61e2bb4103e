// The diffs that edits record. Most have lost the indentation that all their lines share, which the file gives back.

import type { Resolver } from '../../../files/conflict.ts'
import { type Edit, MISMATCH, type StatedEdit } from '../../../files/edit.ts'
import type { Change } from '../../../files/events.ts'
import { applyHunks, fits, type Hunk, type HunkSide, offsetOfLine } from '../../../files/hunks.ts'
import { statedHunks } from '../../../files/stated.ts'

const CONTEXT_LINES = 4

/** What the call itself says the file held before and after. */
export type Quoted = Record<keyof Hunk, string[]>

const isBlank = (line: string): boolean => line.trim() === ''

function indented(hunks: readonly Hunk[], indent: string): Hunk[] {
  const side = (each: HunkSide): HunkSide => ({
    ...each,
    lines: each.lines.map((line) => (isBlank(line) ? line : indent + line)),
  })
  return hunks.map(({ before, after }) => ({ before: side(before), after: side(after) }))
}

/** What `line` has in front of `trimmed`, if that is all the difference. */
function indentOf(line: string, trimmed: string): string | undefined {
  const indent = line.slice(0, line.length - trimmed.length)
  return line.endsWith(trimmed) && isBlank(indent) ? indent : undefined
}

/** The one indentation that the hunks' lines lack, where they lie in `text`. */
function indentIn(text: string, hunks: readonly Hunk[], side: keyof Hunk): string | undefined {
  const indents = new Set(
    hunks.flatMap(({ [side]: { start, lines } }) => {
      const own = text.slice(offsetOfLine(text, start)).split('\n', lines.length)
      return lines.flatMap((line, at) => (isBlank(line) ? [] : [indentOf(own[at] ?? '', line)]))
    }),
  )
  return indents.size === 1 ? [...indents][0] : undefined
}

function editOf(hunks: readonly Hunk[], quoted: Quoted): Edit {
  function across(text: string, from: keyof Hunk, to: keyof Hunk): ReturnType<Edit['forward']> {
    if (!fits(text, hunks, from)) return MISMATCH
    const indent = indentIn(text, hunks, from)
    const result = applyHunks(text, indented(hunks, indent ?? ''), from)
    // A tool that could not decode the file has written other bytes than it read.
    if (result === MISMATCH || text.includes('\ufffd')) return result === MISMATCH ? result : null
    // The trimming is not exact, as for a line of spaces, so the call must confirm the result.
    const isConfirmed =
      quoted[to].every((part) => result.includes(part)) && (indent !== undefined || quoted[to].includes(result))
    return indent === '' || isConfirmed ? result : null
  }
  return { forward: (text) => across(text, 'before', 'after'), backward: (text) => across(text, 'after', 'before') }
}

function statedOf(hunks: readonly Hunk[], quoted: Quoted): StatedEdit {
  function undo(text: string, resolver: Resolver): string {
    const lines = text.split('\n')
    const left = hunks.flatMap(({ after }) => after.lines).filter((line) => !isBlank(line))
    const held = new Set(lines)
    const score = (indent: string): number => left.filter((line) => held.has(indent + line)).length
    const indents = new Set(
      left.slice(0, 2 * CONTEXT_LINES).flatMap((each) => lines.flatMap((line) => indentOf(line, each) ?? [])),
    )
    const [best = ''] = [...indents].sort((a, b) => score(b) - score(a))
    return statedHunks(indented(hunks, best)).undo?.(text, resolver) ?? text
  }
  const losesSpaces = quoted.before.some((part) => /\n[ \t]+\n/.test(part))
  return { lines: statedHunks(hunks).lines, undo: losesSpaces ? undefined : undo }
}

export function patchChange(path: string, hunks: readonly Hunk[] | null, quoted: Quoted): Change {
  const isSound = hunks && !hunks.some(({ before }) => before.lines.some((line) => line.includes('\ufffd')))
  if (!isSound)
    return { type: 'change', path, edit: () => null, stated: () => hunks && { lines: statedHunks(hunks).lines } }
  return { type: 'change', path, edit: () => editOf(hunks, quoted), stated: () => statedOf(hunks, quoted) }
}

/** Whether the file ended without a newline before the edit, where the diff reaches its end. */
export function lackedFinalNewline(hunks: readonly Hunk[] | null): boolean | undefined {
  const { before, after } = hunks?.at(-1) ?? {}
  if (!before || !after) return undefined
  const trailing = Math.min(
    ...[before, after].map(({ isContext }) => isContext.length - 1 - isContext.lastIndexOf(false)),
  )
  return before.lacksFinalNewline || trailing < CONTEXT_LINES ? before.lacksFinalNewline : undefined
}
