import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { windowArguments } from '../../bin/window.js'
import { ms, reportRelative } from '../report.ts'
import { backtrail, envOf, ROOT, type Run } from '../run.ts'
import { median, repeated } from '../timing.ts'
import { HOME_RUN } from '../window/shown.ts'

const GIVE_UP_MS = 60_000

function timeLaunch(run: Run, app: string, selector: string): number {
  const args = ['-r', join(import.meta.dirname, 'probe.cjs'), app, ...windowArguments([])]
  const env = { ...envOf(run), BENCH_SELECTOR: selector }
  const started = Date.now()
  const { stdout, stderr } = spawnSync(process.execPath, args, { env, encoding: 'utf8', timeout: GIVE_UP_MS })
  const painted = /painted at (\d+)/.exec(stdout)?.[1]
  if (!painted) throw new Error(`${app} never showed ${selector}.\n${stderr}`)
  return Number(painted) - started
}

/** The two take turns, and the first pair, which makes Chromium's profile and caches, is left out. */
export async function measureLaunch(run: Run): Promise<void> {
  backtrail(run, 'list', '--json')
  const [, ...pairs] = await repeated(1 + Math.max(3, run.rounds), () => ({
    empty: timeLaunch(run, join(import.meta.dirname, 'empty-window.cjs'), 'p'),
    library: timeLaunch(run, ROOT, HOME_RUN),
  }))
  const empty = median(pairs.map(({ empty }) => empty))
  const work = `Launch to Home and the library (an empty window, E: ${ms(empty)})`
  reportRelative(work, median(pairs.map(({ library }) => library)), 1.4 * run.corpus.scale, 'E', empty)
}
