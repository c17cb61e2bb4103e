// Replays what the edit tool did to a text, forward and backward.

import { type Edit, MISMATCH } from '../../../files/edit.ts'
import type { Change } from '../../../files/events.ts'
import { applyHunks, type Hunk, hunksInPatch } from '../../../files/hunks.ts'
import { type Fragment, statedFragments, statedHunks } from '../../../files/stated.ts'
import { toLf } from '../../../files/text-form.ts'
import { parseJson } from '../../../storage/json.ts'
import { arr, type Json, obj, str } from '../../../storage/shape.ts'

/** What a loose match normalizes: space at a line's end, and typographic quotes, dashes and spaces. */
const UNEVEN = /[^\S\n]$|[\u2010-\u2015\u2018-\u201f\u2212]/m
const isUneven = (text: string): boolean => UNEVEN.test(text) || text.normalize('NFKC') !== text

/** Null where a part is missing, or holds a lone CR, which versions treat differently. */
function fragmentsIn(input: Json): Fragment[] | null {
  const listed = typeof input.edits === 'string' ? parseJson(input.edits).value : input.edits
  const edits = [...arr(listed).map(obj), ...('oldText' in input ? [input] : [])]
  const fragments = edits.flatMap(({ oldText, newText }) =>
    typeof oldText === 'string' && typeof newText === 'string' ? { from: toLf(oldText), to: toLf(newText) } : [],
  )
  const isPlain = fragments.every(({ from, to }) => from !== '' && !/[\r\ufeff]/.test(from + to))
  return isPlain && fragments.length > 0 && fragments.length === edits.length ? fragments : null
}

/**
 * Applies the fragments, each matched against the original text. Null unless each occurs exactly as given, and only
 * once.
 */
function replaced(text: string, fragments: readonly Fragment[]): string | null {
  const found = fragments.map((each) => ({ ...each, at: text.indexOf(each.from) })).sort((a, b) => a.at - b.at)
  let result = ''
  let end = 0
  for (const { from, to, at } of found) {
    if (at < end || text.includes(from, at + from.length)) return null
    result += text.slice(end, at) + to
    end = at + from.length
  }
  return result + text.slice(end)
}

/** After a loose match, older versions normalize the whole file, and their patch hides that. */
function editOf(fragments: Fragment[] | null, hunks: Hunk[] | null, keepsTheRest: boolean): Edit {
  function forward(before: string): string | null | typeof MISMATCH {
    if (before.includes('\r')) return null
    const exact = fragments && replaced(before, fragments)
    if (exact === null && !keepsTheRest && isUneven(before)) return null
    if (hunks) return applyHunks(before, hunks, 'before')
    return exact ?? (fragments?.some(({ from }) => !before.includes(from) && !isUneven(from)) ? MISMATCH : null)
  }
  const backward = (after: string): string | null | typeof MISMATCH =>
    hunks && keepsTheRest && !after.includes('\r') ? applyHunks(after, hunks, 'after') : null
  return { forward, backward }
}

export function editChange(path: string, input: Json, { details, durationMs }: Json): Change {
  const hunks = (): Hunk[] | null => hunksInPatch(str(obj(details).patch) ?? '')
  const fragments = fragmentsIn(input)
  return {
    type: 'change',
    path,
    // A session does not record pi's version, but `durationMs` exists only in versions whose loose matching is fixed.
    edit: () => editOf(fragments, hunks(), durationMs !== undefined),
    stated() {
      const own = hunks()
      return own ? statedHunks(own) : fragments && statedFragments(fragments)
    },
    // The oldest versions put a replacement's LF into a file of CRLF.
    mayMixEndings: obj(details).firstChangedLine === undefined && fragments?.some(({ to }) => to.includes('\n')),
  }
}
