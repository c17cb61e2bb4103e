// Paints the collapsed timeline, in which all lanes share one row and nothing has a label.
import type { Bar, Lane, TimelinePage } from '../../shared/views.ts'
import { drawLane, drawMatches } from './draw.ts'
import { boxOf, isFailedOrInterrupted } from './hit-test.ts'
import { painterOf } from './painter.ts'
import type { TimeWindow } from './view.ts'

export const STRIP_HEIGHT = 25
const BAR_TOP = 5
/** The order of drawing. The last lane is on top. */
const ORDER: readonly Lane[] = ['model', 'agents', 'tools', 'prompts']

const barsIn = ({ lanes }: TimelinePage, name: Lane): Bar[] => lanes.find(({ lane }) => lane === name)?.bars ?? []

export const barsOfStrip = (page: TimelinePage): Bar[] => ORDER.flatMap((lane) => barsIn(page, lane))

export function drawStrip(canvas: HTMLCanvasElement, page: TimelinePage, span: TimeWindow, width: number): void {
  const painter = painterOf(canvas, span, width, STRIP_HEIGHT)
  const { context, pixelOf, colour } = painter
  context.fillStyle = colour('line')
  context.fillRect(0, Math.floor(STRIP_HEIGHT / 2), width, 1)
  const unlabelled = (bars: Bar[]): Bar[] => bars.map((bar) => ({ ...bar, label: '' }))
  for (const lane of ORDER) {
    const bars = barsIn(page, lane).filter((bar) => !isFailedOrInterrupted(bar))
    if (lane !== 'prompts') drawLane(painter, lane, unlabelled(bars), BAR_TOP)
    else {
      // A prompt is taller than a step, so that it divides the strip into turns.
      context.fillStyle = colour('lane-prompts')
      for (const bar of bars) context.fillRect(boxOf(bar, pixelOf, width).left, 2, 2, STRIP_HEIGHT - 4)
    }
  }
  drawLane(painter, 'tools', unlabelled(barsOfStrip(page).filter(isFailedOrInterrupted)), BAR_TOP)
  drawMatches(painter, page, 0)
}
