// The diffs in a call's `detailedContent`. Unlike git's, their lines are the text split at each LF, so a final newline is
// a last, empty line: they are ordinary diffs of the text with one more newline. They have no CRs, and a BOM is part of
// line 1.
import { type Edit, MISMATCH, type StatedEdit } from '../../../files/edit.ts'
import type { Change } from '../../../files/events.ts'
import { applyHunks, type Hunk, hunksInPatch } from '../../../files/hunks.ts'
import { statedHunks } from '../../../files/stated.ts'
import { bomOf } from '../../../files/text-form.ts'
import { type Json, obj, str } from '../../../storage/shape.ts'

/** One diff for each file, in the call's order. A diff that was cut short is left out, with all after it. */
export function diffsIn(result: Json): string[] {
  const text = str(obj(result.result).detailedContent) ?? ''
  const diffs = text.split(/(?:^|\n)diff --git /).slice(1)
  return /\n\[[^\n]*temporarily saved to [^\n]*\]$/.test(text) ? diffs.slice(0, -1) : diffs
}

/** The text of each line that has one of these signs. */
export function linesOf(diff: string, signs: string): string[] {
  const lines = diff.slice(diff.indexOf('\n@@ ')).split('\n')
  return lines.flatMap((line) => (line && signs.includes(line.charAt(0)) ? line.slice(1) : []))
}

function hunksIn(diff: string | undefined): Hunk[] | null {
  return diff?.includes('\n@@ ') ? hunksInPatch(`--- a\n+++ b${diff.slice(diff.indexOf('\n@@ '))}\n`) : null
}

function editOf(hunks: readonly Hunk[]): Edit {
  const across = (text: string, from: keyof Hunk): string | typeof MISMATCH => {
    const result = applyHunks(`${text}\n`, hunks, from)
    return result === MISMATCH ? result : result.slice(0, -1)
  }
  return {
    forward: (text) => across(text, 'before'),
    // An edit writes U+FFFD for each byte that was not UTF-8, wherever in the file it is.
    backward: (text) => (text.includes('\ufffd') ? null : across(text, 'after')),
  }
}

function statedOf(hunks: readonly Hunk[]): StatedEdit {
  const { lines, undo } = statedHunks(hunks)
  return {
    lines: () => lines().filter(({ type, text }, index, all) => index < all.length - 1 || type !== 'context' || text),
    undo: undo && ((text, resolver) => undo(`${text}\n`, resolver).slice(0, -1)),
  }
}

/** Undefined if the diff is missing or malformed. */
export function changeOf(path: string, diff: string | undefined): Change | undefined {
  const hunks = hunksIn(diff)
  if (!diff || !hunks) return undefined
  const [before, after] = [' -', ' +'].map((signs) => bomOf(linesOf(diff, signs)[0] ?? ''))
  const dropsBom = hunks[0]?.before.start === 1 && before !== 'none' && after === 'none'
  return {
    type: 'change',
    path,
    edit: () => editOf(hunks),
    stated: () => statedOf(hunks),
    dropsBom,
    needsUniformEndings: true,
  }
}

/** The text of a file that the diff deletes, with LF endings. Undefined if the diff does not show it exactly. */
export function deletedText(diff: string | undefined): string | undefined {
  const text = diff && hunksIn(diff) ? linesOf(diff, '-').join('\n') : undefined
  return text === undefined || /[\ufffd\0]/.test(text) ? undefined : text
}
