// Paints the expanded timeline. The playhead, the range and the hover are elements above it, so moving them paints nothing.

import { compactNumber, formatDuration, formatTime } from '../../shared/format.ts'
import { briefTestRun } from '../../shared/test-runs.ts'
import type { Bar, Lane, TimelinePage } from '../../shared/views.ts'
import { boxOf, CAP_PIXELS, isFailedOrInterrupted, LANE_HEIGHT, NARROWEST_BAR, RULER_HEIGHT } from './hit-test.ts'
import { type Painter, painterOf } from './painter.ts'
import type { TimeWindow } from './view.ts'

export const CONTEXT_HEIGHT = 26
const BAR_HEIGHT = 15
const NARROWEST_LABEL = 44

export function heightOf({ lanes, peakContext }: TimelinePage): number {
  return RULER_HEIGHT + lanes.length * LANE_HEIGHT + (peakContext > 0 ? CONTEXT_HEIGHT : 0) + 4
}

/** Truncates the text to `room` pixels, with an ellipsis. */
function fitted(context: CanvasRenderingContext2D, text: string, room: number): string {
  let cut = text
  while (cut.length > 2 && context.measureText(cut).width > room)
    cut = `${cut.slice(0, Math.floor(cut.length * 0.9) - 1)}…`
  return cut
}

function drawRuler({ context, width, pixelOf, colour }: Painter, page: TimelinePage): void {
  context.fillStyle = colour('line')
  context.fillRect(0, RULER_HEIGHT - 3, width, 1)
  let free = 0
  let lastDay: string | undefined
  for (const { x, time, position } of page.ticks) {
    const left = Math.round(pixelOf(x))
    const [day, clock] = page.timed && time !== null ? formatTime(time).split(' ') : []
    const isNewDay = lastDay !== undefined && day !== lastDay
    const text = !clock ? `step ${position + 1}` : isNewDay ? `${day} ${clock.slice(0, 5)}` : clock
    const right = left + 4 + context.measureText(text).width
    if (left < free || right > width) continue
    free = right + 12
    lastDay = day
    context.fillStyle = colour('line-strong')
    context.fillRect(left, 4, 1, RULER_HEIGHT - 6)
    context.fillStyle = colour('text-muted')
    context.fillText(text, left + 4, 9)
  }
}

function drawFolds({ context, height, pixelOf, colour }: Painter, { folds }: TimelinePage): void {
  for (const { from, to, idleMs, isWait } of folds) {
    const left = pixelOf(from)
    const width = pixelOf(to) - pixelOf(from)
    if (width < 2) continue
    context.fillStyle = colour('surface-hover')
    context.fillRect(left + 1, RULER_HEIGHT - 2, width - 2, height)
    const long = `${formatDuration(idleMs)} ${isWait ? 'waiting' : 'idle'}`
    const text = [long, long.split(' ', 2).join(' ')].find((option) => context.measureText(option).width < width - 6)
    context.fillStyle = colour('text-muted')
    if (text)
      context.fillText(text, left + (width - context.measureText(text).width) / 2, RULER_HEIGHT + LANE_HEIGHT / 2)
  }
}

function drawBar({ context, width: edge, pixelOf, colour }: Painter, lane: Lane, bar: Bar, top: number): void {
  const { left, width } = boxOf(bar, pixelOf, edge)
  const middle = top + BAR_HEIGHT / 2
  const hasPassed = bar.outcome === 'ok' && bar.tests?.passed === true
  context.fillStyle = colour(
    { ok: hasPassed ? 'success' : `lane-${lane}`, failed: 'failure', interrupted: 'warning', running: 'accent' }[
      bar.outcome
    ],
  )
  context.fillRect(left, top, width, BAR_HEIGHT)
  if (bar.retried) {
    context.fillStyle = colour('warning')
    context.fillRect(left, top + BAR_HEIGHT - 3, Math.max(6, width), 4)
  }
  // Failures have a shape as well as a colour.
  const sign =
    bar.outcome === 'failed' ? '✕' : bar.outcome === 'interrupted' ? '‖' : hasPassed ? '✓' : bar.retried ? '↻' : ''
  const text = width < NARROWEST_LABEL ? sign : `${sign} ${bar.tests ? briefTestRun(bar.tests) : bar.label}`.trim()
  if (text === '') return
  if (width < 12) {
    if (isFailedOrInterrupted(bar)) context.fillRect(left - CAP_PIXELS, top - 1, width + 2 * CAP_PIXELS, 3)
    return
  }
  context.fillStyle = colour(bar.outcome === 'ok' && lane !== 'prompts' && !hasPassed ? 'text' : 'surface')
  context.fillText(fitted(context, text, width + Math.min(0, left) - 6), Math.max(0, left) + 3, middle + 0.5)
}

/**
 * Draws a lane with many failures. They are marked only on its top edge, because even one failure in twenty would
 * otherwise paint the whole lane red.
 */
function drawCrowdedLane(painter: Painter, lane: Lane, bars: readonly Bar[], top: number): void {
  const { context, pixelOf, colour } = painter
  for (const bar of bars) drawBar(painter, lane, { ...bar, outcome: 'ok' }, top)
  for (const { from, to, outcome } of bars.filter(isFailedOrInterrupted)) {
    context.fillStyle = colour(outcome === 'failed' ? 'failure' : 'warning')
    context.fillRect(Math.floor(pixelOf(from)), top - 1, Math.max(1, Math.floor(pixelOf(to) - pixelOf(from))), 6)
  }
}

export function drawLane(painter: Painter, lane: Lane, bars: readonly Bar[], top: number): void {
  const failures = bars.filter(isFailedOrInterrupted)
  if (failures.length * NARROWEST_BAR > painter.width / 4) drawCrowdedLane(painter, lane, bars, top)
  // Failures are drawn last, so that no neighbouring bar covers them.
  else
    for (const bar of [...bars.filter((each) => !isFailedOrInterrupted(each)), ...failures])
      drawBar(painter, lane, bar, top)
}

export function drawMatches({ context, pixelOf, colour }: Painter, { matches }: TimelinePage, top: number): void {
  context.fillStyle = colour('match')
  for (const x of matches) context.fillRect(pixelOf(x) - 1, top, 5, 8)
}

/** A prompt has no duration, so its label is drawn to its right, up to the next prompt. */
function drawPromptLabels({ context, width, pixelOf, colour }: Painter, { lanes, folds }: TimelinePage): void {
  const bars = lanes[0]?.lane === 'prompts' ? lanes[0].bars : []
  context.fillStyle = colour('text-muted')
  for (const [index, { from, to, label }] of bars.entries()) {
    const next = Math.min(
      bars[index + 1]?.from ?? Number.POSITIVE_INFINITY,
      folds.find((fold) => fold.from > from)?.from ?? Number.POSITIVE_INFINITY,
    )
    const left = pixelOf(to) + 7
    const room = Math.min(width, pixelOf(next)) - left - 6
    if (room < NARROWEST_LABEL) continue
    context.fillText(fitted(context, label, room), left, RULER_HEIGHT + LANE_HEIGHT / 2)
  }
}

function drawContext({ context, width, pixelOf, colour }: Painter, page: TimelinePage, top: number): void {
  const yOf = (tokens: number): number => top + 3 + (CONTEXT_HEIGHT - 4) * (1 - tokens / page.peakContext)
  context.beginPath()
  for (const { x, tokens } of page.context) context.lineTo(pixelOf(x), yOf(tokens))
  context.strokeStyle = colour('accent')
  context.lineWidth = 1.25
  context.stroke()
  context.lineTo(pixelOf(page.context.at(-1)?.x ?? 0), yOf(0))
  context.lineTo(pixelOf(page.context[0]?.x ?? 0), yOf(0))
  context.fillStyle = colour('accent-soft')
  context.globalCompositeOperation = 'destination-over'
  context.fill()
  context.globalCompositeOperation = 'source-over'
  const text = `peak ${compactNumber(page.peakContext)} tokens`
  const left = width - context.measureText(text).width - 6
  const middle = top + CONTEXT_HEIGHT - 7
  context.fillStyle = colour('surface')
  context.fillRect(left - 4, middle - 7, width, 14)
  context.fillStyle = colour('text-muted')
  context.fillText(text, left, middle)
}

export function drawLanes(canvas: HTMLCanvasElement, page: TimelinePage, span: TimeWindow, width: number): void {
  const painter = painterOf(canvas, span, width, heightOf(page))

  drawFolds(painter, page)
  drawRuler(painter, page)
  drawPromptLabels(painter, page)
  for (const [index, { lane, bars }] of page.lanes.entries())
    drawLane(painter, lane, bars, RULER_HEIGHT + index * LANE_HEIGHT + 2)
  if (page.peakContext > 0) drawContext(painter, page, RULER_HEIGHT + page.lanes.length * LANE_HEIGHT)
  drawMatches(painter, page, RULER_HEIGHT - 7)
}
