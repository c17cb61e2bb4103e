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
  readonly #byOrigin = new Map<string, Map<string, Origin>>()

  /**
   * Records the history's origin. Returns true if that may change which of the histories with the same origin are
   * forks.
   */
  note({ summary: { id }, origin }: Summarized): boolean {
    if (!origin) return false
    const sameOrigin = this.#byOrigin.get(origin.id) ?? new Map()
    const earlier = sameOrigin.get(id)
    this.#byOrigin.set(origin.id, sameOrigin.set(id, origin))
    return sameOrigin.size > 1 && !isDeepStrictEqual(earlier, origin)
  }

  isFork({ summary: { id }, origin, isFork }: Summarized): boolean {
    const sameOrigin = origin && this.#byOrigin.get(origin.id)
    if (!origin || !sameOrigin || sameOrigin.size === 1) return isFork ?? false
    return sameOrigin.entries().some(([other, theirs]) => other !== id && isOlder(theirs, origin))
  }
}
