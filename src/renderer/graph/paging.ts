// Which rows of the graph to fetch, and which one to scroll to. Indexes count the rows of the list, within any range.
import type { Cursor, Destination, Range } from '../../shared/views.ts'

/** Rows to fetch beyond the view, and how few may be left. A drag makes many jumps, so those fetch little. */
const MARGINS = {
  jumping: { fetched: 8, least: 8 },
  stepping: { fetched: 40, least: 8 },
  scrolling: { fetched: 200, least: 120 },
}

/** Ends included. */
export interface Stretch {
  first: number
  last: number
}

export interface View extends Stretch {
  /** The active row that the list has scrolled for. */
  active: number
}

export interface Shown {
  active: number
  moveCount: number
}

export const indexOf = ({ position, row }: Cursor, range: Range | null): number => (range ? position - range.from : row)

export const destinationOf = (index: number, range: Range | null): Destination =>
  range ? { position: range.from + index } : { row: index }

/** -1 for a cursor that the range hides. */
export function activeIndex(cursor: Cursor, range: Range | null): number {
  return range && (cursor.position < range.from || cursor.position > range.to) ? -1 : indexOf(cursor, range)
}

const isJumping = (view: View, active: number): boolean =>
  view.active !== active && active >= 0 && (active < view.first - 1 || active > view.last + 1)

/** Or on its way there. */
export const isInView = (view: View, active: number): boolean =>
  view.active !== active || (active >= view.first && active <= view.last)

/** `fetched` itself for as long as it will do. */
export function toFetch(fetched: Stretch, view: View, active: number): Stretch {
  const span = view.last - view.first
  const wanted = isJumping(view, active) ? { first: active - span, last: active + span } : view
  const margin = MARGINS[isJumping(view, active) ? 'jumping' : isInView(view, active) ? 'stepping' : 'scrolling']
  if (wanted.first - margin.least >= fetched.first && wanted.last + margin.least <= fetched.last) return fetched
  return { first: wanted.first - margin.fetched, last: wanted.last + margin.fetched }
}

/** The list goes to the cursor only once the rows there have come, so that scrubbing never shows a blank list. */
export function toShow(shown: Shown, wanted: Shown, view: View, held: Stretch): Shown {
  const has = (index: number): boolean => index >= held.first && index <= held.last
  const { active, moveCount } = wanted
  if (shown.active === active ? shown.moveCount !== moveCount : active < 0 || has(active)) return wanted
  // A fast drag has moved on by the time its rows come. They are shown on the way.
  const middle = Math.ceil((held.first + held.last) / 2)
  const isBare = !has(view.first) || !has(view.last)
  return isJumping(view, active) && isBare && !has(active) && has(middle) && shown.active !== middle
    ? { active: middle, moveCount }
    : shown
}
