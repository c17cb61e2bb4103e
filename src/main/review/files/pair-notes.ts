// What to show and say about a pair of file states.
import { AUTHOR_NOTES, type ChangedFile } from '../../../shared/changes.ts'
import type { FileEntry, Side } from '../../../shared/views.ts'
import type { FilePair } from '../../files/pairs.ts'
import { existing } from '../../files/snapshot.ts'

export const isHarness = ({ before, after }: FilePair): boolean => Boolean((after ?? before)?.harness)

/** A private file's content may be shown and restored locally, but is never written to a file that could be shared. */
export const isPrivate = ({ before, after }: FilePair): boolean => Boolean(before?.isPrivate || after?.isPrivate)
export const PRIVATE = 'It is an ignored file, whose recorded content is never exported.'

export function authorOf({ recorded }: FilePair): ChangedFile['doer'] {
  const authors = recorded().map(({ author }) => author)
  if (authors.includes('outside')) return authors.every((author) => author === 'outside') ? 'outside' : 'both'
  return authors.includes('either') ? 'either' : undefined
}

export function entryOf(pair: FilePair, side: Side): FileEntry {
  const file = pair.unknown?.[side] ? undefined : (pair[side] ?? pair.after ?? pair.before)
  return {
    path: pair.path,
    origin: file?.origin ?? null,
    doubt: pair[side]?.doubt,
    harness: isHarness(pair),
    exists: pair.exists[side],
    change: pair.change,
  }
}

/** Whether the file was moved, and no call is known to have changed its content. */
export function isPureRename({ from, unknown, calls }: FilePair): boolean {
  return from !== undefined && unknown !== null && calls().length === 0
}

/** Why a pair has no diff, or null where it has one. */
export function whyNoDiff({ unknown }: FilePair): string | null {
  if (!unknown) return null
  const sides = unknown.before && unknown.after ? 'before or after' : unknown.before ? 'before' : 'after'
  return `Its content ${sides} is not known. ${unknown.after ?? unknown.before}`
}

/** The notes to show with the diffs: files that are left out, doubts, and changes by others. */
export function notesOn(pairs: readonly FilePair[]): string[] {
  return pairs.flatMap((pair) => {
    const { path, unknown, change, before, after } = pair
    if (isHarness(pair) || isPureRename(pair)) return []
    if (unknown && (change || existing(before))) return `${path} is left out. ${whyNoDiff(pair)}`
    const doubts = [before?.doubt, after?.doubt].filter((doubt) => doubt?.isLikely)
    const author = change && authorOf(pair)
    const notes = doubts.map((doubt) => `${path} may differ from what is shown. ${doubt?.reason}`)
    return [...new Set(notes), ...(author ? [`${path}: ${AUTHOR_NOTES[author]}`] : [])]
  })
}
