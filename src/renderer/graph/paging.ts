// Decides which rows of the graph to fetch, and which one to scroll to. An index is a row's place in the list. When a
// range is selected, it counts from the start of the range.
import type { Cursor, Destination, Range } from '../../shared/views.ts'

/**
 * `fetched` is how many rows to fetch beyond the viewport, and fetching starts again when fewer than `least` remain. A
 * drag makes many jumps, so a jump fetches few rows.
 */
const MARGINS = {
  jumping: { fetched: 8, least: 8 },
  stepping: { fetched: 40, least: 8 },
  scrolling: { fetched: 200, least: 120 },
}

/** A range of rows, including both ends. */
export interface RowRange {
  first: number
  last: number
}

export interface Viewport extends RowRange {
  /** The active row at the time that the list reported this viewport. */
  active: number
}

export interface ScrollTarget {
  active: number
  moveCount: number
}

export const indexOf = ({ position, row }: Cursor, range: Range | null): number => (range ? position - range.from : row)

export const destinationOf = (index: number, range: Range | null): Destination =>
  range ? { position: range.from + index } : { row: index }

/** Returns -1 if the cursor is outside the range. */
export function activeIndex(cursor: Cursor, range: Range | null): number {
  return range && (cursor.position < range.from || cursor.position > range.to) ? -1 : indexOf(cursor, range)
}

const isJumping = (view: Viewport, active: number): boolean =>
  view.active !== active && active >= 0 && (active < view.first - 1 || active > view.last + 1)

/** Also true when the list has not yet scrolled to a new active row. */
export const isInView = (view: Viewport, active: number): boolean =>
  view.active !== active || (active >= view.first && active <= view.last)

/** Returns the rows to fetch. Returns `fetched` itself while that still covers the viewport and its margin. */
export function rowsToFetch(fetched: RowRange, view: Viewport, active: number): RowRange {
  const span = view.last - view.first
  const wanted = isJumping(view, active) ? { first: active - span, last: active + span } : view
  const margin = MARGINS[isJumping(view, active) ? 'jumping' : isInView(view, active) ? 'stepping' : 'scrolling']
  if (wanted.first - margin.least >= fetched.first && wanted.last + margin.least <= fetched.last) return fetched
  return { first: wanted.first - margin.fetched, last: wanted.last + margin.fetched }
}

/** The list scrolls to the cursor only once the rows there are loaded, so that scrubbing never shows a blank list. */
export function nextScrollTarget(
  shown: ScrollTarget,
  wanted: ScrollTarget,
  view: Viewport,
  loaded: RowRange,
): ScrollTarget {
  const has = (index: number): boolean => index >= loaded.first && index <= loaded.last
  const { active, moveCount } = wanted
  if (shown.active === active ? shown.moveCount !== moveCount : active < 0 || has(active)) return wanted
  // In a fast drag, the cursor has moved again by the time its rows arrive. The list shows those rows meanwhile.
  const middle = Math.ceil((loaded.first + loaded.last) / 2)
  const hasBlankRows = !has(view.first) || !has(view.last)
  return isJumping(view, active) && hasBlankRows && !has(active) && has(middle) && shown.active !== middle
    ? { active: middle, moveCount }
    : shown
}
