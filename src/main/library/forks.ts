// Tells the forks among histories whose source does not mark them.
import { isDeepStrictEqual } from 'node:util'
import type { Summarized } from '../history/history.ts'

type Origin = NonNullable<Summarized['origin']>

/** By their first lines, or else by when their files were made. Where neither tells, none is taken for a fork. */
function isOlder(a: Origin, b: Origin): boolean {
  if (a.openedAt !== null && b.openedAt !== null && a.openedAt !== b.openedAt) return a.openedAt < b.openedAt
  return a.bornAt !== null && b.bornAt !== null && a.bornAt < b.bornAt
}

export class Forks {
  /** By origin, then by the history's id, since two copies of a store hold the same history. */
  readonly #sharers = new Map<string, Map<string, Origin>>()

  /** Says whether that is news for others that share its start. */
  note({ summary: { id }, origin }: Summarized): boolean {
    if (!origin) return false
    const sharers = this.#sharers.get(origin.id) ?? new Map()
    const earlier = sharers.get(id)
    this.#sharers.set(origin.id, sharers.set(id, origin))
    return sharers.size > 1 && !isDeepStrictEqual(earlier, origin)
  }

  isFork({ summary: { id }, origin, isFork }: Summarized): boolean {
    const sharers = origin && this.#sharers.get(origin.id)
    if (!origin || !sharers || sharers.size === 1) return isFork ?? false
    return sharers.entries().some(([other, theirs]) => other !== id && isOlder(theirs, origin))
  }
}
