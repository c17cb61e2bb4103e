import { barsOfStrip, drawStrip, STRIP_HEIGHT } from './draw-strip.ts'
import './timeline.css'
import {
  type PointerEvent,
  type ReactNode,
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useRef,
  useState,
  useSyncExternalStore,
  type WheelEvent,
} from 'react'
import type { Cursor, Destination, TimelinePage } from '../../shared/views.ts'
import { call } from '../bridge.ts'
import { TimelineMarks } from '../findings/marks.tsx'
import { TimelineCommits } from '../git/marks.tsx'
import { useOpenEntry } from '../history/entry.ts'
import { useFind } from '../history/find.ts'
import { pause } from '../history/playback.ts'
import { scrubTo } from '../history/scrubbing.ts'
import { moveTo, setRange, useOpen } from '../history/store.ts'
import { useCall } from '../ui/use-call.ts'
import { useSize } from '../ui/use-size.ts'
import { CONTEXT_HEIGHT, drawLanes, heightOf } from './draw.ts'
import { barAt, LANE_HEIGHT, laneAt, RULER_HEIGHT } from './hit-test.ts'
import { Overview } from './Overview.tsx'
import { Band, HoverPreview, Playhead, RangeBand } from './overlays.tsx'
import { fitTimeline, keepInView, panTimeline, type TimeWindow, useTimelineView, zoomTimeline } from './view.ts'

const USUAL_HEIGHT = RULER_HEIGHT + 3 * LANE_HEIGHT + CONTEXT_HEIGHT + 4
const ZOOM_PER_WHEEL_PIXEL = 1.003
/** A shorter drag is a click. */
const LEAST_RANGE_PIXELS = 4
/** How far the playhead's drag handle extends on each side. */
const HANDLE_PIXELS = 6
const OVERVIEW_HEIGHT = 11

const darkScheme = matchMedia('(prefers-color-scheme: dark)')

function watchScheme(onChange: () => void): () => void {
  darkScheme.addEventListener('change', onChange)
  return () => darkScheme.removeEventListener('change', onChange)
}

async function selectRange(key: string, leaf: string, { from, to }: TimeWindow): Promise<void> {
  const positionAt = async (x: number): Promise<number> => (await call('seek', key, leaf, { x })).position
  const range = { leaf, from: await positionAt(Math.min(from, to)), to: await positionAt(Math.max(from, to)) }
  await moveTo(({ position }) => ({ position: Math.max(range.from, Math.min(range.to, position)) }))
  setRange(range)
}

function LaneNames({ page }: { page: TimelinePage | undefined }): ReactNode {
  return (
    <ul className="lane-names minor" aria-label="Lanes" style={{ paddingTop: RULER_HEIGHT }}>
      {page?.lanes.map(({ lane, name }) => (
        <li key={lane} style={{ lineHeight: `${LANE_HEIGHT}px` }}>
          {name}
        </li>
      ))}
      {page && page.peakContext > 0 && <li style={{ lineHeight: `${CONTEXT_HEIGHT}px` }}>Context</li>}
    </ul>
  )
}

/** Without lanes, everything is drawn in one strip. */
export function Timeline({ hasLanes }: { hasLanes: boolean }): ReactNode {
  const { key, revision } = useOpen(({ info }) => info)
  const cursor = useOpen((open) => open.cursor as Cursor)
  const zoomed = useTimelineView((view) => view.zoomed)
  const findRevision = useFind((find) => find.revision)
  const isDark = useSyncExternalStore(watchScheme, () => darkScheme.matches)
  const track = useRef<HTMLDivElement>(null)
  const canvas = useRef<HTMLCanvasElement>(null)
  const { width } = useSize(track)
  const [hover, setHover] = useState<{ x: number; at: Destination } | null>(null)
  /**
   * Where the pointer was pressed, or null once it has moved a few pixels. Smaller moves are ignored, so that a click
   * on a bar does not select its neighbour.
   */
  const pressedAt = useRef<number | null>(null)
  const { status } = useOpenEntry()
  const [drag, setDrag] = useState<'scrub' | TimeWindow | null>(null)

  const { value: page } = useCall(
    'timeline',
    width > 0 ? [key, cursor.leaf, zoomed?.from ?? 0, zoomed?.to ?? null, width] : null,
    `${revision} ${findRevision} ${status}`,
  )
  // The timeline keeps its greatest height so far. Branches have different lanes, and the panes below must not jump
  // when the cursor changes branch.
  const [tallest, setTallest] = useState(0)
  if (page && heightOf(page) > tallest) setTallest(heightOf(page))
  const length = page?.length ?? 1
  const { from, to } = zoomed ?? { from: 0, to: length }
  const fractionOf = (x: number): number => (x - from) / (to - from)

  useEffect(() => fitTimeline, [])
  useEffect(() => useTimelineView.setState({ length }), [length])
  useEffect(() => keepInView(cursor.x), [cursor.x])
  // biome-ignore lint/correctness/useExhaustiveDependencies: the colours are read from the theme as it is drawn
  useLayoutEffect(() => {
    if (page && canvas.current) (hasLanes ? drawLanes : drawStrip)(canvas.current, page, { from, to }, width)
  }, [page, from, to, width, isDark, hasLanes])

  function xAt({ clientX }: { clientX: number }): number {
    const fraction = (clientX - (track.current?.getBoundingClientRect().left ?? 0)) / width
    return from + Math.max(0, Math.min(1, fraction)) * (to - from)
  }

  function destinationAt(event: PointerEvent): Destination {
    const { left, top } = event.currentTarget.getBoundingClientRect()
    const bars = page && (hasLanes ? laneAt(page, event.clientY - top) : barsOfStrip(page))
    const bar = bars && barAt(bars, (x) => fractionOf(x) * width, width, event.clientX - left)
    return bar ? { position: bar.position } : { x: xAt(event) }
  }

  function onPointerDown(event: PointerEvent): void {
    if (event.button !== 0) return
    event.currentTarget.setPointerCapture(event.pointerId)
    pause()
    pressedAt.current = event.clientX
    const isOnPlayhead = Math.abs(fractionOf(xAt(event)) - fractionOf(cursor.x)) * width <= HANDLE_PIXELS
    setDrag(isOnPlayhead && !event.shiftKey ? 'scrub' : { from: xAt(event), to: xAt(event) })
  }

  function onPointerMove(event: PointerEvent): void {
    if (drag && drag !== 'scrub') setDrag({ ...drag, to: xAt(event) })
    setHover(drag ? null : { x: xAt(event), at: destinationAt(event) })
  }

  const scrubWith = useEffectEvent((event: Event): void => {
    const pointer = event as MouseEvent
    if (Math.abs(pointer.clientX - (pressedAt.current ?? 0)) >= LEAST_RANGE_PIXELS) pressedAt.current = null
    if (pressedAt.current === null) scrubTo({ x: xAt(pointer) })
  })
  const isScrubbing = drag === 'scrub'
  useLayoutEffect(() => {
    if (!isScrubbing) return
    // `pointermove` fires only at the next frame. `pointerrawupdate` fires earlier, so that frame can already show the
    // move.
    const listener = (event: Event): void => scrubWith(event)
    addEventListener('pointerrawupdate', listener)
    return () => removeEventListener('pointerrawupdate', listener)
  }, [isScrubbing])

  function onPointerUp(event: PointerEvent): void {
    setDrag(null)
    if (!drag) return
    const isClick = pressedAt.current !== null && Math.abs(event.clientX - pressedAt.current) < LEAST_RANGE_PIXELS
    if (isClick) scrubTo(destinationAt(event))
    else if (drag !== 'scrub') void selectRange(key, cursor.leaf, drag)
  }

  function onWheel(event: WheelEvent): void {
    const { deltaX, deltaY, shiftKey } = event
    if (shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) panTimeline(((deltaX || deltaY) / width) * (to - from))
    else zoomTimeline(ZOOM_PER_WHEEL_PIXEL ** -deltaY, xAt(event))
  }

  const height = hasLanes ? (tallest || USUAL_HEIGHT) + 1 : STRIP_HEIGHT
  return (
    <div className="timeline" style={{ height: height + (zoomed ? OVERVIEW_HEIGHT : 0) }}>
      {hasLanes && <LaneNames page={page} />}
      <div
        ref={track}
        id="timeline"
        className="track"
        role="slider"
        tabIndex={0}
        aria-label="Timeline"
        aria-valuemin={1}
        aria-valuemax={cursor.length}
        aria-valuenow={cursor.position + 1}
        aria-valuetext={cursor.node.label}
        onPointerDown={onPointerDown}
        onPointerMove={onPointerMove}
        onPointerUp={onPointerUp}
        onPointerCancel={() => setDrag(null)}
        onPointerLeave={() => setHover(null)}
        onWheel={onWheel}
      >
        <div className="track-clip">
          <canvas ref={canvas} style={{ height: hasLanes ? page && heightOf(page) : STRIP_HEIGHT }} />
          {drag && drag !== 'scrub' ? (
            <Band from={fractionOf(drag.from)} to={fractionOf(drag.to)} />
          ) : (
            <RangeBand fractionOf={fractionOf} />
          )}
          {page && <Playhead cursor={cursor} fractionOf={fractionOf} />}
          {page && <TimelineCommits fractionOf={fractionOf} width={width} />}
          {page && <TimelineMarks fractionOf={fractionOf} />}
        </div>
        {hover && (
          <HoverPreview
            at={hover.at}
            fraction={fractionOf(hover.x)}
            fold={page?.folds.find((fold) => fold.from < hover.x && hover.x < fold.to)}
          />
        )}
      </div>
      {zoomed && <Overview span={zoomed} length={length} x={cursor.x} />}
    </div>
  )
}
