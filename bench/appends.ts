// What one history's growth costs the engine's thread, among many others of the same source.
import { equal } from 'node:assert'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { monitorEventLoopDelay, performance } from 'node:perf_hooks'
import { setTimeout } from 'node:timers/promises'
import { Library } from '../src/main/library/library.ts'
import { LibraryWatcher } from '../src/main/library/watching.ts'
import { scratchFolder } from '../src/main/testing/environment.ts'
import { ms, report } from './report.ts'
import { ROOT } from './run.ts'
import { CROWDS, type Crowd } from './stores/crowds.ts'
import { median, repeated } from './timing.ts'

const HISTORIES = 2000
const APPENDS = 7
const REST_MS = 1500
/** Differences within a frame are noise, and nobody sees them. */
const FRAME_MS = 17

interface Cost {
  longestBlock: number
  busy: number
  shown: number
}

async function costOf(crowd: Crowd, scratch: string): Promise<Cost> {
  const folder = scratchFolder(scratch)
  const home = scratchFolder(scratch)
  const append = crowd(folder, HISTORIES)
  let announced = Promise.withResolvers<void>()
  const library = new Library({
    host: { home, env: {}, platform: process.platform },
    home: join(home, 'state'),
    workerFile: join(ROOT, 'out/main/worker.js'),
    onChange: () => announced.resolve(),
  })
  await library.add(folder)
  await library.summarize()
  equal(library.entries().length, HISTORIES)
  const onError = (error: unknown): void => announced.reject(error)
  const watcher = new LibraryWatcher(library, { onEvent() {}, onRefreshed() {}, onError })
  watcher.sync()
  await setTimeout(2 * REST_MS)
  const costs = await repeated(APPENDS, async (round): Promise<Cost> => {
    append(round)
    announced = Promise.withResolvers()
    const delays = monitorEventLoopDelay({ resolution: 1 })
    const before = performance.eventLoopUtilization()
    const started = performance.now()
    delays.enable()
    await announced.promise
    const shown = performance.now() - started
    await setTimeout(REST_MS)
    delays.disable()
    return { longestBlock: delays.max / 1e6, busy: performance.eventLoopUtilization(before).active, shown }
  })
  await watcher.close()
  library.close()
  rmSync(folder, { recursive: true })
  const middle = (figure: keyof Cost): number => median(costs.map((cost) => cost[figure]))
  return { longestBlock: middle('longestBlock'), busy: middle('busy'), shown: middle('shown') }
}

/** Claude Code comes first, as the yardstick. */
export async function measureAppends(scratch: string, named: string): Promise<void> {
  let most: number | undefined
  for (const [source, crowd] of Object.entries(CROWDS)) {
    if (most !== undefined && !source.includes(named)) continue
    const { longestBlock, busy, shown } = await costOf(crowd, scratch)
    most ??= longestBlock + FRAME_MS
    const measured = `longest block ${ms(longestBlock)}, busy for ${ms(busy)}, listed after ${ms(shown)}`
    report(`An append among 2,000: ${source}`, measured, `block ${ms(most)}`, longestBlock <= most)
  }
}
