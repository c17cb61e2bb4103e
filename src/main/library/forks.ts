// Detects forks among histories whose source does not mark them.
import { isDeepStrictEqual } from 'node:util'
import type { Summarized } from '../history/history.ts'

type Origin = NonNullable<Summarized['origin']>

/**
 * Compares the times of the first lines, or else the files' creation times. If neither differs, neither history is a
 * fork.
 */
function isOlder(a: Origin, b: Origin): boolean {
  if (a.openedAt !== null && b.openedAt !== null && a.openedAt !== b.openedAt) return a.openedAt < b.openedAt
  return a.bornAt !== null && b.bornAt !== null && a.bornAt < b.bornAt
}

export class Forks {
  /** Keyed by origin, then by the history's id, since two copies of a store hold the same history. */
  readonly #sharers = new Map<string, Map<string, Origin>>()

  /**
   * Records the history's origin. Returns true if that may change which of the histories with the same origin are
   * forks.
   */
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
