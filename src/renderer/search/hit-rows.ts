// The hits of a search, grouped by history.
import type { Hit, LibraryEntry } from '../../shared/library.ts'

/** So that one history with hundreds of hits does not bury the others. */
const SHOWN_AT_FIRST = 4

/** The first row of each history also names it. */
export interface HitRow {
  hit: Hit
  /** On a history's first row, how many hits it has. */
  count?: number
  /** On its last, how many are folded away. */
  hidden?: number
}

/** Newest history first, and its hits in the order in which they happened. */
export function hitRows(
  hits: readonly Hit[],
  entries: ReadonlyMap<string, LibraryEntry>,
  unfolded: ReadonlySet<string>,
): HitRow[] {
  const recency = (key: string): number => entries.get(key)?.updatedAt ?? 0
  const groups = [...Map.groupBy(hits, ({ key }) => key)].sort(
    ([a], [b]) => recency(b) - recency(a) || a.localeCompare(b),
  )
  return groups.flatMap(([key, all]) => {
    const shown = all
      .sort((a, b) => (a.time ?? 0) - (b.time ?? 0))
      .slice(0, unfolded.has(key) || all.length <= SHOWN_AT_FIRST + 1 ? undefined : SHOWN_AT_FIRST)
    return shown.map((hit, index) => ({
      hit,
      count: index === 0 ? all.length : undefined,
      hidden: index === shown.length - 1 ? all.length - shown.length || undefined : undefined,
    }))
  })
}
