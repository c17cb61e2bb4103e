import { type RefObject, type UIEvent, useLayoutEffect, useState } from 'react'
import { flushSync } from 'react-dom'
import { useScrollMemory } from './scroll-memory.ts'

const NEAR_ROWS = 2

interface ListGeometry {
  /** The index of the active row, or -1 for none. */
  active: number
  /** The top and bottom of the active row, in pixels. */
  top: number
  bottom: number
  revealKey: number
  /** The height of the viewport. */
  height: number
  /** Pixels of rows per pixel of scrolling. It is above 1 when the list is taller than an element can be. */
  scale: number
  /** The height of the rows that are mounted beyond each end of the view. */
  spare: number
}

/**
 * Returns the scroll position that shows the active row. A nearby row is scrolled just into view, and a distant one is
 * centred.
 */
function scrollTopToReveal(scrollTop: number, { top, bottom, height, scale }: ListGeometry): number {
  const now = scrollTop * scale
  const least = bottom - height
  const most = top
  if (now >= least && now <= most) return scrollTop
  const isFar = Math.max(least - now, now - most) > NEAR_ROWS * (bottom - top)
  const wanted = isFar ? (least + most) / 2 : now < least ? least : most
  return (now < least ? Math.ceil : Math.floor)(wanted / scale)
}

/**
 * A list's scroll position. The active row is brought into view when it changes, and kept there when the view changes
 * size. The position is known while rendering, so a jump renders only the rows that it lands on.
 */
export function useScrollToRow(
  scroller: RefObject<HTMLElement | null>,
  label: string,
  geometry: ListGeometry,
): { scrollTop: number; onScroll(event: UIEvent): void } {
  const { active, top, revealKey, height, scale, spare } = geometry
  const { restored, note } = useScrollMemory(label)
  const [scrollTop, setScrollTop] = useState(0)
  const [seen, setSeen] = useState({ active: -1, revealKey, height: 0 })
  const hasMoved = active !== seen.active || revealKey !== seen.revealKey
  const [goal, setGoal] = useState<{ scrollTop: number }>()
  if (active >= 0 && height > 0 && (hasMoved || height !== seen.height)) {
    const below = top - scrollTop * scale
    const wasInView = below >= 0 && below < seen.height
    const revealing = hasMoved || wasInView ? scrollTopToReveal(scrollTop, geometry) : scrollTop
    const next = restored && seen.height === 0 ? restored.top : revealing
    setSeen({ active, revealKey, height })
    setScrollTop(next)
    if (next !== scrollTop) setGoal({ scrollTop: next })
  }
  useLayoutEffect(() => {
    if (!goal || !scroller.current) return
    scroller.current.scrollTop = goal.scrollTop
    // The browser clamps the position at the ends of the list, so it is read back.
    setScrollTop(scroller.current.scrollTop)
  }, [goal, scroller])
  function onScroll({ currentTarget: { scrollTop: now } }: UIEvent): void {
    note({ top: now })
    // After a scroll beyond the spare rows, the new rows must be rendered in this frame, or the list would flash blank.
    if (Math.abs(now - scrollTop) * scale > spare) flushSync(() => setScrollTop(now))
    else setScrollTop(now)
  }
  return { scrollTop, onScroll }
}
