// A scrollbar below the zoomed timeline, which shows where the visible part is in the whole branch.
import { type PointerEvent, type ReactNode, useRef } from 'react'
import { panTimeline, type TimeWindow } from './view.ts'

interface Props {
  span: TimeWindow
  length: number
  /** The cursor's coordinate on the time axis. */
  x: number
}

export function Overview({ span: { from, to }, length, x }: Props): ReactNode {
  /** During a drag, the pointer's offset from the start of the visible part. */
  const dragOffset = useRef<number | null>(null)
  const percent = (part: number): string => `${(100 * part) / length}%`
  function xAt({ clientX, currentTarget }: PointerEvent): number {
    const { left, width } = currentTarget.getBoundingClientRect()
    return ((clientX - left) / width) * length
  }
  function drag(event: PointerEvent): void {
    if (dragOffset.current !== null) panTimeline(xAt(event) - dragOffset.current - from)
  }
  return (
    <div
      className="overview"
      role="scrollbar"
      tabIndex={-1}
      aria-label="Overview of the timeline"
      aria-controls="timeline"
      aria-orientation="horizontal"
      aria-valuenow={Math.round((100 * from) / (length - (to - from))) || 0}
      data-tooltip="The part of the timeline that is shown. Drag to move it."
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId)
        dragOffset.current = xAt(event) >= from && xAt(event) <= to ? xAt(event) - from : (to - from) / 2
        drag(event)
      }}
      onPointerMove={drag}
      onLostPointerCapture={() => {
        dragOffset.current = null
      }}
    >
      <div
        className="overview-view"
        style={{ left: `min(${percent(from)}, 100% - 12px)`, width: percent(to - from) }}
      />
      <div className="overview-cursor" style={{ left: percent(x) }} />
    </div>
  )
}
