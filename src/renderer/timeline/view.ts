// The part of the time axis that is on screen.
import { create } from 'zustand'
import { currentHistory } from '../history/store.ts'

export interface TimeWindow {
  from: number
  to: number
}

const NARROWEST_MS = 20

/** `zoomed` is null while the whole branch is shown, so that a growing one keeps fitting. */
export const useTimelineView = create<{ zoomed: TimeWindow | null; length: number }>(() => ({
  zoomed: null,
  length: 1,
}))

function showSpan(from: number, width: number): void {
  const { length } = useTimelineView.getState()
  const start = Math.max(0, Math.min(length - width, from))
  useTimelineView.setState({ zoomed: width >= length ? null : { from: start, to: start + width } })
}

/** Keeps `anchor`, by default the playhead, where it is on screen. */
export function zoomTimeline(factor: number, anchor = currentHistory()?.cursor?.x ?? 0): void {
  const { zoomed, length } = useTimelineView.getState()
  const { from, to } = zoomed ?? { from: 0, to: length }
  const width = Math.max(NARROWEST_MS, (to - from) / factor)
  showSpan(anchor - ((anchor - from) * width) / (to - from), width)
}

export function panTimeline(by: number): void {
  const { zoomed } = useTimelineView.getState()
  if (zoomed) showSpan(zoomed.from + by, zoomed.to - zoomed.from)
}

export function fitTimeline(): void {
  useTimelineView.setState({ zoomed: null })
}

export function keepInView(x: number): void {
  const { zoomed } = useTimelineView.getState()
  if (zoomed && (x < zoomed.from || x > zoomed.to)) panTimeline(x - (zoomed.from + zoomed.to) / 2)
}
