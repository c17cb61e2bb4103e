// The rows about the large history in the window.
import { deepStrictEqual } from 'node:assert'
import { randomUUID } from 'node:crypto'
import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { mb, ms, percent, report, reportAtMost, reportRelative } from '../report.ts'
import { backtrail, envOf, forgetGraphs, type Run } from '../run.ts'
import { removeAppended } from '../stores/corpus.ts'
import { jsonLines } from '../stores/generated.ts'
import { median, repeated } from '../timing.ts'
import { App } from './app.ts'
import { measureGesture, scrollEmptyList, scrollGraph, scrubConversation, scrubGraph } from './gestures.ts'
import { GRAPH, hasText, isCursorAt, LIBRARY_ROW } from './shown.ts'

/** Past the window's first look at the index. */
const SETTLE_MS = 4000
const IDLE_MS = 30_000
const APPENDS = 20
const APPEND_EVERY_MS = 700

interface Opened {
  firstRows: number
  whole: number
  idleBytes: number
  openBytes: number
}

async function checkTokens(app: App, { corpus }: Run): Promise<void> {
  await app.page.getByRole('button', { name: 'More for this history' }).click()
  await app.page.getByRole('menuitem', { name: 'About this history…' }).click()
  const details = await app.page.locator('dialog dd', { hasText: 'read from cache' }).textContent()
  await app.page.keyboard.press('Escape')
  const shown = details?.split('\n').map((line) => Number(line.replace(/\D/g, '')))
  const { input, output, cacheRead, cacheWrite } = corpus.truth.giant.tokens
  deepStrictEqual(shown, [input, output, cacheRead, cacheWrite])
}

/** As for the first time. */
export async function openLargeHistory(app: App, run: Run): Promise<Opened> {
  forgetGraphs(envOf(run))
  const { firstPrompt, lastAnswer } = run.corpus.truth.giant
  await app.pointAt(`${LIBRARY_ROW}[data-tooltip^="${firstPrompt}"]`)
  await setTimeout(SETTLE_MS)
  const idle = await app.usage()
  const firstRows = await app.watchFor(hasText, [GRAPH, firstPrompt])
  const whole = await app.watchFor(isCursorAt, lastAnswer)
  await app.page.mouse.down()
  await app.page.mouse.up()
  const first = await firstRows()
  const last = await whole()
  const { bytes } = await app.usage()
  await checkTokens(app, run)
  return {
    firstRows: first.painted - first.input,
    whole: last.painted - first.input,
    idleBytes: idle.bytes,
    openBytes: bytes - idle.bytes,
  }
}

async function openAgain(app: App, run: Run): Promise<number> {
  const { firstPrompt, lastAnswer } = run.corpus.truth.giant
  await setTimeout(SETTLE_MS)
  const row = app.page.locator(`${LIBRARY_ROW}[data-tooltip^="${firstPrompt}"]`)
  const time = await app.latency(() => row.click(), isCursorAt, lastAnswer)
  await checkTokens(app, run)
  return time
}

async function measureReturn(app: App, { corpus, yardsticks }: Run): Promise<void> {
  const { firstPrompt, lastAnswer } = corpus.truth.giant
  const large = `${LIBRARY_ROW}[data-tooltip^="${firstPrompt}"]`
  const delays = await repeated(5, async () => {
    await app.page.locator(`${LIBRARY_ROW}:not([data-tooltip^="${firstPrompt}"]):has([role=img])`).first().click()
    await setTimeout(1000)
    return app.latency(() => app.page.locator(large).click(), isCursorAt, lastAnswer)
  })
  reportRelative('Return to it from another history', median(delays), 0.5, 'G', yardsticks.G)
}

async function measureIdle(app: App): Promise<void> {
  // V8 collects the gestures' garbage once, some seconds after they end.
  await setTimeout(IDLE_MS)
  const before = await app.usage()
  await setTimeout(IDLE_MS)
  const share = ((await app.usage()).cpuMs - before.cpuMs) / IDLE_MS
  report('Idle, watching, with it open', `${percent(share)} of a core`, '1%', share < 0.01)
}

/** A record with no parent link follows the one before it. */
async function measureAppends(app: App, { corpus }: Run): Promise<void> {
  await app.page.locator(GRAPH).press('End')
  const delays = await repeated(APPENDS, async (round) => {
    await setTimeout(APPEND_EVERY_MS)
    const content = `Appended prompt ${round + 1}.`
    const record = { type: 'user', message: { role: 'user', content }, uuid: randomUUID(), timestamp: new Date() }
    const shown = await app.watchFor(isCursorAt, content)
    const written = Date.now()
    appendFileSync(join(corpus.folder, corpus.truth.giant.file), jsonLines([record]))
    return (await shown()).painted - written
  })
  const slowest = Math.max(...delays)
  const most = 300 * corpus.scale
  report('An appended line shows', `median ${ms(median(delays))}, slowest ${ms(slowest)}`, ms(most), slowest <= most)
}

export async function measureHistory(run: Run): Promise<void> {
  const { corpus, yardsticks, screenshots } = run
  backtrail(run, 'index')
  const opened = await repeated(run.rounds, () => App.use(envOf(run), (app) => openLargeHistory(app, run)))
  const middle = (figure: keyof Opened): number => median(opened.map((round) => round[figure]))
  reportRelative('Open the large history: first rows', middle('firstRows'), 1, 'G', yardsticks.G)
  reportRelative('Open the large history: whole graph', middle('whole'), 2, 'G', yardsticks.G)
  const mostBytes = 250e6 * corpus.scale
  reportAtMost(`Memory with it open, above the idle ${mb(middle('idleBytes'))}`, middle('openBytes'), mostBytes, mb)

  await App.use(envOf(run), async (app) => {
    const { idleBytes } = await openLargeHistory(app, run)
    await setTimeout(SETTLE_MS)
    await app.photograph(screenshots, 'large-history')
    await measureReturn(app, run)
    await measureGesture(app, 'Scrub, with the graph', scrubGraph)
    await measureGesture(app, 'Scrub, with the conversation', scrubConversation)
    await measureGesture(app, 'Scroll the graph', scrollGraph)
    await app.photograph(screenshots, 'large-history-scrolled')
    await measureIdle(app)
    reportAtMost('Memory after all that, above idle', (await app.usage()).bytes - idleBytes, mostBytes, mb)
  })

  const again = await repeated(run.rounds, () => App.use(envOf(run), (app) => openAgain(app, run)))
  reportRelative('Whole graph, opened in an earlier launch', median(again), 0.5, 'G', yardsticks.G)

  await App.use(envOf(run), async (app) => {
    await openAgain(app, run)
    await setTimeout(SETTLE_MS)
    await measureAppends(app, run)
    await measureGesture(app, 'Scroll an empty list, as a yardstick', scrollEmptyList)
  }).finally(() => removeAppended(corpus))
}
