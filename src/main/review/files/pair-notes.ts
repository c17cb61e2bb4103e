// What to show and say about a pair of file states.

import type { ChangedFile } from '../../../shared/changes.ts'
import type { FileEntry, Side } from '../../../shared/views.ts'
import type { AuthoredPair } from '../../files/authors/authors.ts'
import type { FilePair } from '../../files/pairs.ts'
import { existing } from '../../files/snapshot.ts'

const PARTLY = 'Only part of this change is known to be the agent’s.'

export const isHarness = ({ before, after }: FilePair): boolean => Boolean((after ?? before)?.harness)

/** Undefined where only the agent changed the file. */
export function doerOf({ parts }: AuthoredPair): ChangedFile['doer'] {
  const others = parts.flatMap(({ author }) => (author === 'agent' ? [] : author))
  if (others.length > 0 && others.length < parts.length) return 'both'
  return others.find((author) => author === 'unclear' || author === 'either') ?? others[0]
}

/** Sentences on the parts of a change that are not surely the agent's. */
export function authorNotes(pair: AuthoredPair): string[] {
  const reasons = pair.parts.flatMap(({ reason, caution }) => reason ?? caution ?? [])
  return [...new Set([...(doerOf(pair) === 'both' ? [PARTLY] : []), ...reasons])]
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
  return `The file’s content ${sides} the change is not known. ${unknown.after ?? unknown.before}`
}

/** The notes to show with the diffs: files that are left out, and doubts. */
export function notesOn(pairs: readonly FilePair[]): string[] {
  return pairs.flatMap((pair) => {
    const { path, unknown, change, before, after } = pair
    if (isHarness(pair) || isPureRename(pair)) return []
    if (unknown && (change || existing(before))) return `${path} is left out. ${whyNoDiff(pair)}`
    const doubts = [before?.doubt, after?.doubt].filter((doubt) => doubt?.isLikely)
    const notes = doubts.map((doubt) => `${path} may differ from what is shown. ${doubt?.reason}`)
    return [...new Set(notes)]
  })
}
