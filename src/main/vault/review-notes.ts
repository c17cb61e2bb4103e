// The part of a history's notes that holds its review: comments, and the changes that were viewed.
import { MAX_LENGTH } from '../../shared/notes.ts'
import type { FileVersions, ReviewComment } from '../../shared/review.ts'
import { arr, type Json, num, obj, str } from '../storage/shape.ts'

/** By id. Null marks a comment from a bundle that the user removed. */
export type StoredComments = Map<string, ReviewComment | null>

function lineIn(value: unknown): number | null {
  const line = num(value)
  return line !== undefined && Number.isSafeInteger(line) && line >= 1 ? line : null
}

function commentIn(id: string, record: Json): ReviewComment | null {
  const text = str(record.text)?.slice(0, MAX_LENGTH.text)
  if (text === undefined) return null
  return {
    id,
    path: str(record.path) ?? '',
    side: record.side === 'before' ? 'before' : 'after',
    from: lineIn(record.from),
    to: lineIn(record.to),
    quote: arr(record.quote).map((line) => str(line) ?? ''),
    text,
    time: num(record.time) ?? 0,
    ...(record.resolved === true && { resolved: true }),
  }
}

export function commentsIn(list: unknown): StoredComments {
  const records = arr(list)
    .map(obj)
    .filter(({ id }) => str(id))
  return new Map(records.map((record) => [String(record.id), commentIn(String(record.id), record)]))
}

export function viewedIn(list: unknown): FileVersions[] {
  return arr(list)
    .map(obj)
    .map(({ path, before, after }) => ({ path: str(path) ?? '', before: str(before) ?? '', after: str(after) ?? '' }))
}

/** The viewed changes that lead from `before` to `after`, or null if there is a gap. A→B and B→C cover A→C. */
function chainOf(viewed: readonly FileVersions[], { path, before, after }: FileVersions): FileVersions[] | null {
  const own = viewed.filter((each) => each.path === path)
  const chains = new Map<string, FileVersions[]>([[before, []]])
  // A map's iterator reaches what is added on the way.
  for (const [version, chain] of chains) {
    for (const next of own.filter((each) => each.before === version)) {
      if (next.after === after) return [...chain, next]
      if (!chains.has(next.after)) chains.set(next.after, [...chain, next])
    }
  }
  return null
}

export const isViewed = (viewed: readonly FileVersions[], change: FileVersions): boolean =>
  chainOf(viewed, change) !== null

/** To unmark a change, the last viewed change is removed from each sequence that covers it. */
export function withViewed(viewed: readonly FileVersions[], change: FileVersions, isOn: boolean): FileVersions[] {
  const last = chainOf(viewed, change)?.at(-1)
  if (isOn) return last ? [...viewed] : [...viewed, change]
  return last
    ? withViewed(
        viewed.filter((each) => each !== last),
        change,
        false,
      )
    : [...viewed]
}
