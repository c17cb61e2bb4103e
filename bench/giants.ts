// One very large history of a source, clicked in the library of a new window.
import { execFileSync } from 'node:child_process'
import { setTimeout } from 'node:timers/promises'
import { isolatedEnv, scratchFolder } from '../src/main/testing/environment.ts'
import { mb, ms, report, reportAtMost, reportingFailure } from './report.ts'
import { forgetGraphs, LAUNCHER } from './run.ts'
import { FIRST_PROMPT, LAST_ANSWER, writeLongThread } from './stores/codex.ts'
import { generated } from './stores/generated.ts'
import * as opencode from './stores/opencode.ts'
import { App } from './window/app.ts'
import { GRAPH, hasText, isCursorAt, LIBRARY_ROW } from './window/shown.ts'

const FIRST_ROWS_MS = 1000
const MOST_BYTES = 300e6
const SETTLE_MS = 4000

interface Giant {
  name: string
  work: string
  bytes: number
  write(folder: string, bytes: number): void
  /** The variable that makes the folder a default store. */
  variable: string
  /** Starts the history's title. */
  firstPrompt: string
  lastAnswer: string
}

const GIANTS: Giant[] = [
  {
    name: 'codex-1-gb-rollout',
    work: 'Codex: a 1 GB rollout',
    bytes: 1e9,
    write: writeLongThread,
    variable: 'CODEX_HOME',
    firstPrompt: FIRST_PROMPT,
    lastAnswer: LAST_ANSWER,
  },
  {
    name: 'opencode-2-gb-database',
    work: 'OpenCode: a 2 GB database',
    bytes: 2e9,
    write: opencode.writeHeavyDatabase,
    variable: 'XDG_DATA_HOME',
    firstPrompt: opencode.FIRST_PROMPT,
    lastAnswer: opencode.LAST_ANSWER,
  },
]

/** The memory before the click is taken as soon as the library shows, so what any indexing takes counts too. */
async function measure(app: App, { name, work, firstPrompt, lastAnswer }: Giant, screenshots?: string): Promise<void> {
  await app.pointAt(`${LIBRARY_ROW}[data-tooltip^="${firstPrompt}"]`)
  const idle = await app.usage()
  await setTimeout(SETTLE_MS)
  const firstRows = await app.watchFor(hasText, [GRAPH, firstPrompt])
  const whole = await app.watchFor(isCursorAt, lastAnswer)
  await app.page.mouse.down()
  await app.page.mouse.up()
  const first = await firstRows()
  const last = await whole()
  const bytes = (await app.usage()).bytes - idle.bytes
  const rows = await app.page.locator(`${GRAPH} [aria-selected=true]`).getAttribute('aria-setsize')
  await app.photograph(screenshots, name)
  const time = first.painted - first.input
  const measured = `${ms(time)}; all ${Number(rows).toLocaleString('en-US')} in ${ms(last.painted - first.input)}`
  report(`${work}: first rows`, measured, ms(FIRST_ROWS_MS), time <= FIRST_ROWS_MS)
  reportAtMost(`${work}: memory above ${mb(idle.bytes)}`, bytes, MOST_BYTES, mb)
}

export async function measureGiants(
  stores: string,
  scratch: string,
  named: string,
  node: string,
  screenshots?: string,
): Promise<void> {
  for (const giant of GIANTS.filter(({ name }) => name.includes(named))) {
    const store = generated(stores, giant.name, 1.1 * giant.bytes, (folder) => giant.write(folder, giant.bytes))
    const env = { ...isolatedEnv(scratchFolder(scratch)), [giant.variable]: store }
    const work = `${giant.work}, while it is indexed`
    await reportingFailure(work, () => App.use(env, (app) => measure(app, { ...giant, work })))
    forgetGraphs(env)
    execFileSync(node, [LAUNCHER, 'index'], { env, stdio: 'ignore' })
    await reportingFailure(giant.work, () => App.use(env, (app) => measure(app, giant, screenshots)))
  }
}
