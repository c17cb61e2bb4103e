// The real app, with the gauges that the benchmark reads.
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { _electron, type ElectronApplication, type Page } from '@playwright/test'
import { windowArguments } from '../../bin/window.js'
import { updateSettings } from '../../src/main/library/settings.ts'
import { ROOT } from '../run.ts'

const GIVE_UP_MS = 120_000

/** Runs in the page, so it can use nothing but its argument. */
export type Shown<T> = (argument: T) => boolean

/** In the page: the time of the last input, and of the end of the first frame that shows what is awaited. */
function watch(isShown: () => boolean, giveUpMs: number): { times: Promise<{ input: number; painted: number }> } {
  const listening = new AbortController()
  let input = Number.NaN
  const onInput = ({ timeStamp }: Event): void => {
    input = performance.timeOrigin + timeStamp
  }
  for (const type of ['pointerdown', 'pointerrawupdate', 'pointermove', 'wheel', 'keydown', 'beforeinput', 'drop'])
    addEventListener(type, onInput, { capture: true, passive: true, signal: listening.signal })
  const started = performance.now()
  const times = new Promise<{ input: number; painted: number }>((resolve, reject) => {
    const look = (): void => {
      if (isShown()) {
        listening.abort()
        // A task that is posted from a frame's callback runs once that frame is painted.
        const done = (): void => resolve({ input, painted: performance.timeOrigin + performance.now() })
        void scheduler.postTask(done, { priority: 'user-blocking' })
      } else if (performance.now() - started > giveUpMs) reject(new Error('The window never showed what was awaited.'))
      else requestAnimationFrame(look)
    }
    requestAnimationFrame(look)
  })
  return { times }
}

export class App {
  readonly page: Page
  readonly #electron: ElectronApplication
  readonly #errors: string[] = []

  private constructor(electron: ElectronApplication, page: Page) {
    this.#electron = electron
    this.page = page
    page.setDefaultTimeout(GIVE_UP_MS)
    page.on('pageerror', ({ message }) => this.#errors.push(message))
  }

  /** Fails if the window reported an error meanwhile. */
  static async use<T>(env: Record<string, string>, work: (app: App) => Promise<T>, flags: string[] = []): Promise<T> {
    const args = [...flags, ROOT, ...windowArguments([])]
    const electron = await _electron.launch({ executablePath: process.execPath, args, env })
    try {
      const app = new App(electron, await electron.firstWindow())
      await app.page.getByRole('navigation', { name: 'Sidebar' }).waitFor()
      const result = await work(app)
      const errors = [...app.#errors, ...(await app.page.getByRole('alert').allTextContents())]
      if (errors.length > 0) throw new Error(`The window reported: ${errors.join('\n')}`)
      return result
    } finally {
      await electron.close()
      // The next launch would else reopen the history.
      updateSettings(env.BACKTRAIL_HOME as string, { left: {} })
    }
  }

  /** Starts to watch. The function that it gives waits for the times, by the clock of `Date.now`. */
  async watchFor<T>(isShown: Shown<T>, argument: T): Promise<() => Promise<{ input: number; painted: number }>> {
    const watching = await this.page.evaluateHandle<ReturnType<typeof watch>>(
      `(${watch})(() => (${isShown})(${JSON.stringify(argument)}), ${GIVE_UP_MS})`,
    )
    return () => watching.evaluate(({ times }) => times)
  }

  /** From the input event that `act` causes to the frame that shows its result. */
  async latency<T>(act: () => Promise<unknown>, isShown: Shown<T>, argument: T): Promise<number> {
    const times = await this.watchFor(isShown, argument)
    await act()
    const { input, painted } = await times()
    if (Number.isNaN(input)) throw new Error('The result was there before the input.')
    return painted - input
  }

  /** The longest task of the page's thread during `work`. Chromium reports none under 50 ms. */
  async longestTask(work: () => Promise<unknown>): Promise<number> {
    const watching = await this.page.evaluateHandle(() => {
      const tasks: PerformanceEntry[] = []
      const observer = new PerformanceObserver((list) => tasks.push(...list.getEntries()))
      observer.observe({ type: 'longtask' })
      return { tasks, observer }
    })
    await work()
    return watching.evaluate(({ tasks, observer }) => {
      tasks.push(...observer.takeRecords())
      observer.disconnect()
      return Math.max(0, ...tasks.map(({ duration }) => duration))
    })
  }

  /** Of all the app's processes: resident bytes, and the processor time used so far. */
  async usage(): Promise<{ bytes: number; cpuMs: number }> {
    const processes = await this.#electron.evaluate(({ app }) => app.getAppMetrics())
    return {
      bytes: processes.reduce((sum, { memory }) => sum + memory.workingSetSize * 1024, 0),
      cpuMs: processes.reduce((sum, { cpu }) => sum + (cpu.cumulativeCPUUsage ?? Number.NaN) * 1000, 0),
    }
  }

  async boxOf(selector: string): Promise<{ x: number; y: number; width: number; height: number }> {
    const box = await this.page.locator(selector).first().boundingBox()
    if (!box) throw new Error(`${selector} is not in the window.`)
    return box
  }

  async pointAt(selector: string): Promise<void> {
    const { x, y, width, height } = await this.boxOf(selector)
    await this.page.mouse.move(x + width / 2, y + height / 2)
  }

  async drop(path: string): Promise<void> {
    const session = await this.page.context().newCDPSession(this.page)
    const data = { items: [], files: [path], dragOperationsMask: 1 }
    for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
      await session.send('Input.dispatchDragEvent', { type, x: 500, y: 300, data })
  }

  async photograph(folder: string | undefined, name: string): Promise<void> {
    if (folder === undefined) return
    mkdirSync(folder, { recursive: true })
    await this.page.screenshot({ path: join(folder, `${name}.png`) })
  }
}
