import { type RefObject, type UIEvent, useLayoutEffect, useState } from 'react'
import { flushSync } from 'react-dom'

const NEAR_ROWS = 2

interface Shape {
  /** -1 for none. */
  active: number
  /** Of the active row. */
  top: number
  bottom: number
  revealKey: number
  /** Of the view. */
  height: number
  /** The rows' pixels to each pixel of scrolling. */
  scale: number
  /** The height of the rows that are mounted beyond each end of the view. */
  spare: number
}

/** A step scrolls just enough. A jump shows what lies around the row. */
function revealing(scrollTop: number, { top, bottom, height, scale }: Shape): number {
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
  shape: Shape,
): { scrollTop: number; onScroll(event: UIEvent): void } {
  const { active, top, revealKey, height, scale, spare } = shape
  const [scrollTop, setScrollTop] = useState(0)
  const [seen, setSeen] = useState({ active: -1, revealKey, height: 0 })
  const hasMoved = active !== seen.active || revealKey !== seen.revealKey
  const [goal, setGoal] = useState<{ scrollTop: number }>()
  if (active >= 0 && height > 0 && (hasMoved || height !== seen.height)) {
    const below = top - scrollTop * scale
    const wasInView = below >= 0 && below < seen.height
    const next = hasMoved || wasInView ? revealing(scrollTop, shape) : scrollTop
    setSeen({ active, revealKey, height })
    setScrollTop(next)
    if (next !== scrollTop) setGoal({ scrollTop: next })
  }
  useLayoutEffect(() => {
    if (!goal || !scroller.current) return
    scroller.current.scrollTop = goal.scrollTop
    // At the list's ends it stops short.
    setScrollTop(scroller.current.scrollTop)
  }, [goal, scroller])
  function onScroll({ currentTarget: { scrollTop: now } }: UIEvent): void {
    // Past the spare rows, the new ones must come in this very frame.
    if (Math.abs(now - scrollTop) * scale > spare) flushSync(() => setScrollTop(now))
    else setScrollTop(now)
  }
  return { scrollTop, onScroll }
}
