// Finds the bar under the pointer. A short bar is drawn wider than its duration, so a lookup by time would miss it.
import type { Bar, TimelinePage } from '../../shared/views.ts'

export const RULER_HEIGHT = 20
export const LANE_HEIGHT = 19
export const NARROWEST_BAR = 3
/** How far the cap on a narrow failed or interrupted bar extends on each side. */
export const CAP_PIXELS = 2

export type PixelOf = (x: number) => number

export const isFailedOrInterrupted = ({ outcome }: Bar): boolean => outcome === 'failed' || outcome === 'interrupted'

/** `edge` is the width of the timeline. */
export function boxOf({ from, to }: Bar, pixelOf: PixelOf, edge: number): { left: number; width: number } {
  const left = Math.max(-10, Math.min(edge - NARROWEST_BAR, pixelOf(from)))
  return { left, width: Math.max(NARROWEST_BAR, Math.min(edge, pixelOf(to)) - left - 1) }
}

/** Returns the bars of the lane at a height in the expanded timeline. */
export function laneAt({ lanes }: TimelinePage, y: number): Bar[] {
  return lanes[Math.floor((y - RULER_HEIGHT) / LANE_HEIGHT)]?.bars ?? []
}

/** Returns the topmost bar at a pixel: a failed or interrupted one if there is any, and otherwise the last. */
export function barAt(bars: readonly Bar[], pixelOf: PixelOf, edge: number, x: number): Bar | undefined {
  const isHit = (bar: Bar, margin: number): boolean => {
    const { left, width } = boxOf(bar, pixelOf, edge)
    return x >= left - margin && x <= left + width + margin
  }
  return (
    bars.findLast((bar) => isFailedOrInterrupted(bar) && isHit(bar, 0)) ??
    bars.findLast((bar) => isFailedOrInterrupted(bar) && isHit(bar, CAP_PIXELS)) ??
    bars.findLast((bar) => isHit(bar, 0))
  )
}
