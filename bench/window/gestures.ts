// Scrubbing and scrolling. Each input follows as soon as the last one is painted; each function gives their latencies.
import { ms, report, reportingFailure } from '../report.ts'
import { percentile, repeated } from '../timing.ts'
import type { App } from './app.ts'
import { GRAPH, hasConversationFollowed, hasGraphFollowed, hasGraphScrolled } from './shown.ts'

const TIMELINE = '[aria-label=Timeline]'
const INPUTS = 100
const AIMS = { p95: 33, longestTask: 100 }
const WHEEL_PIXELS = { notch: 120, fling: 3000 }

/** From the end of the timeline to its start, so that each move lands far from the last. */
async function scrub(app: App, follow: (move: () => Promise<void>) => Promise<number>): Promise<number[]> {
  // The timeline gets its playhead once its lanes are known.
  await app.page.locator('.playhead').waitFor()
  const { x, y, width, height } = await app.boxOf(TIMELINE)
  const moveTo = (step: number): Promise<void> =>
    app.page.mouse.move(x + width * (1 - (step + 1) / (INPUTS + 2)), y + height / 2)
  await app.pointAt('.playhead')
  await app.page.mouse.down()
  try {
    // The first move can wait behind the work that follows an opening. Its result must not be taken for the second's.
    await follow(() => moveTo(0))
    await app.page.waitForTimeout(500)
    return await repeated(INPUTS, (step) => follow(() => moveTo(step + 1)))
  } finally {
    await app.page.mouse.up()
  }
}

function positionIn(app: App): Promise<string | null> {
  return app.page.evaluate((at) => document.querySelector(at)?.ariaValueNow ?? null, TIMELINE)
}

export function scrubGraph(app: App): Promise<number[]> {
  return scrub(app, async (move) => app.latency(move, hasGraphFollowed, await positionIn(app)))
}

export async function scrubConversation(app: App): Promise<number[]> {
  await app.page.keyboard.press('2')
  const latencies = await scrub(app, async (move) => {
    const text = await app.page.evaluate(() => document.querySelector('.turn[aria-current=true]')?.textContent)
    return app.latency(move, hasConversationFollowed, [await positionIn(app), text])
  })
  await app.page.keyboard.press('1')
  return latencies
}

/** Downwards from the top. Every fourth turn of the wheel goes beyond the rows that have been fetched. */
export async function scrollGraph(app: App): Promise<number[]> {
  await app.page.locator(GRAPH).press('Home')
  await app.pointAt(GRAPH)
  await app.page.waitForTimeout(500)
  return repeated(INPUTS, async (step) => {
    const scrollTop = await app.page.evaluate((at) => document.querySelector(at)?.scrollTop ?? 0, GRAPH)
    const turn = (): Promise<void> => app.page.mouse.wheel(0, step % 4 ? WHEEL_PIXELS.notch : WHEEL_PIXELS.fling)
    return app.latency(turn, hasGraphScrolled, scrollTop)
  })
}

/** What the wheel takes when the page has nothing to draw. It leaves the window empty. */
export async function scrollEmptyList(app: App): Promise<number[]> {
  await app.page.evaluate(() => {
    // The tooltip has no text: the app would try to show it in a page from which the app has been removed.
    document.body.innerHTML = '<div role="listbox" aria-label="Graph" tabindex="0"><p role="option" data-tooltip></div>'
    const list = document.querySelector('div')
    const row = document.querySelector('p')
    list?.style.setProperty('overflow', 'auto')
    list?.style.setProperty('height', '600px')
    row?.style.setProperty('height', '500000px')
    row?.style.setProperty('margin', '0')
  })
  return scrollGraph(app)
}

export function taskText(longest: number): string {
  return longest > 0 ? `longest task ${ms(longest)}` : 'no task over 50 ms'
}

export function measureGesture(app: App, work: string, gesture: typeof scrubGraph): Promise<void> {
  return reportingFailure(work, () => reportGesture(app, work, gesture))
}

async function reportGesture(app: App, work: string, gesture: typeof scrubGraph): Promise<void> {
  const latencies: number[] = []
  const longest = await app.longestTask(async () => latencies.push(...(await gesture(app))))
  const p95 = percentile(latencies, 0.95)
  const measured = `median ${ms(percentile(latencies, 0.5))}, p95 ${ms(p95)}, ${taskText(longest)}`
  report(
    work,
    measured,
    `p95 ${AIMS.p95} ms, task ${AIMS.longestTask} ms`,
    p95 < AIMS.p95 && longest <= AIMS.longestTask,
  )
}
