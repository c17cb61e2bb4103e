// The hits of a search, grouped by history.
import type { Hit, LibraryEntry } from '../../shared/library.ts'

/** The number of hits shown for each history at first, so that one with hundreds does not bury the others. */
const SHOWN_AT_FIRST = 4

/** One hit. A history's first row also shows the history's title. */
export interface HitRow {
  hit: Hit
  /** On a history's first row, how many hits it has. */
  count?: number
  /** On a history's last visible row, how many hits are hidden. */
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
