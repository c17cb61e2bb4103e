// Histories of unusual shapes, each dropped on an empty window.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { isolatedEnv, scratchFolder } from '../src/main/testing/environment.ts'
import { mb, ms, report, reportingFailure, reportRelative } from './report.ts'
import { writeManyAgents } from './stores/basis.ts'
import { writeLongSession } from './stores/claude-code.ts'
import { generated } from './stores/generated.ts'
import { writeAgent } from './stores/lernie.ts'
import { writeBranchingManifest } from './stores/zenith.ts'
import { percentile } from './timing.ts'
import { App } from './window/app.ts'
import { scrubGraph, taskText } from './window/gestures.ts'
import { GRAPH, hasElement, hasText, isCursorAt, LIBRARY_ROW } from './window/shown.ts'

const LONGEST_TASK_MS = 100
/** Room for the largest of these stores. */
const STORE_BYTES = 600e6

interface Shape {
  name: string
  work: string
  write(folder: string): void
  /** The label of the node that it opens at. */
  lastLabel: string
  flags?: string[]
  /** Its opening is also stated against a plain reading of all its files. */
  hasManyFiles?: boolean
  /** Uses the open history, fails where it shows the wrong thing, and says what it measured. */
  explore(app: App): Promise<string>
}

async function scrubbing(app: App): Promise<string> {
  return `scrub p95 ${ms(percentile(await scrubGraph(app), 0.95))}`
}

/** With the wheel alone, since that is what a list too tall for Chromium cannot do. */
async function scrollToLastNode(app: App): Promise<string> {
  if ((await app.page.evaluate(() => devicePixelRatio)) !== 2) throw new Error('The display scale is not 2.')
  await app.latency(() => app.page.locator(GRAPH).press('Home'), isCursorAt, 'Node 1')
  await app.pointAt(GRAPH)
  await app.latency(() => app.page.mouse.wheel(0, 1e8), hasElement, `${GRAPH} [data-tooltip="Node 500000"]`)
  const { x, y, width, height } = await app.boxOf(GRAPH)
  await app.latency(() => app.page.mouse.click(x + width / 2, y + height - 10), isCursorAt, 'Node 500000')
  return `the wheel reaches the last node, ${await scrubbing(app)}`
}

async function findOneAgent(app: App): Promise<string> {
  const filter = app.page.getByRole('searchbox', { name: 'Search every history' })
  const time = await app.latency(() => filter.fill('Agent 1234,'), hasText, ['.sidebar-heading', 'In titles1'])
  await app.latency(() => app.page.locator(LIBRARY_ROW).last().click(), isCursorAt, 'Agent 1234, entry 20.')
  return `found by its title in ${ms(time)}`
}

async function showEndOfLog(app: App): Promise<string> {
  const pane = '[aria-label="Failures and stderr"]'
  const time = await app.latency(() => app.page.keyboard.press('6'), hasText, [pane, 'The last line of the log.'])
  return `its last line in ${ms(time)}`
}

const SHAPES: Shape[] = [
  {
    name: 'claude-500000-nodes',
    work: 'Claude Code: 500,000 nodes at 2× display scale',
    write: (folder) => writeLongSession(folder, 500_000),
    lastLabel: 'Node 500000',
    flags: ['--force-device-scale-factor=2'],
    explore: scrollToLastNode,
  },
  {
    name: 'zenith-100000-records',
    work: 'zenith: 100,000 branching records',
    write: (folder) => writeBranchingManifest(folder, 100_000),
    lastLabel: 'box x 498 → 499',
    explore: scrubbing,
  },
  {
    name: 'lernie-5000-steps',
    work: 'lernie: 5,000 steps',
    write: (folder) => writeAgent(folder, 5000),
    lastLabel: 'echo 5000 ',
    hasManyFiles: true,
    explore: scrubbing,
  },
  {
    name: 'basis-5000-agents',
    work: 'basis: 5,000 agents',
    write: (folder) => writeManyAgents(folder, 5000, 20),
    lastLabel: 'Agent 5000, entry 20.',
    explore: findOneAgent,
  },
  {
    name: 'lernie-500-mb-stderr',
    work: 'lernie: a 500 MB `stderr.log`',
    write: (folder) => writeAgent(folder, 3, 500),
    lastLabel: 'echo 3 ',
    explore: showEndOfLog,
  },
]

function timeReading(store: string): number {
  const started = performance.now()
  for (const entry of readdirSync(store, { recursive: true, withFileTypes: true }))
    if (entry.isFile()) readFileSync(join(entry.parentPath, entry.name))
  return performance.now() - started
}

async function measureShape(app: App, shape: Shape, store: string, screenshots: string | undefined): Promise<void> {
  // The first reading fills the page cache.
  const reading = shape.hasManyFiles && Math.min(timeReading(store), timeReading(store))
  await setTimeout(1000)
  const idle = await app.usage()
  const figures: string[] = []
  const longest = await app.longestTask(async () => {
    const time = await app.latency(() => app.drop(store), isCursorAt, shape.lastLabel)
    figures.push(`opens in ${ms(time)} and ${mb((await app.usage()).bytes - idle.bytes)}`)
    if (reading) reportRelative(`${shape.work}, against reading its files (R: ${ms(reading)})`, time, 3, 'R', reading)
    figures.push(await shape.explore(app))
  })
  await app.photograph(screenshots, shape.name)
  report(
    shape.work,
    [...figures, taskText(longest)].join(', '),
    `task ${LONGEST_TASK_MS} ms`,
    longest <= LONGEST_TASK_MS,
  )
}

interface ShapeOptions {
  stores: string
  scratch: string
  screenshots: string | undefined
  named: string
}

export async function measureShapes({ stores, scratch, screenshots, named }: ShapeOptions): Promise<void> {
  for (const shape of SHAPES.filter(({ name }) => name.includes(named))) {
    const store = generated(stores, shape.name, STORE_BYTES, shape.write)
    const env = isolatedEnv(scratchFolder(scratch))
    await reportingFailure(shape.work, () =>
      App.use(env, (app) => measureShape(app, shape, store, screenshots), shape.flags),
    )
  }
}
