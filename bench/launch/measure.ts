import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { windowArguments } from '../../bin/window.js'
import { ms, reportRelative } from '../report.ts'
import { backtrail, envOf, ROOT, type Run } from '../run.ts'
import { median, repeated } from '../timing.ts'
import { HOME_RUN, LIBRARY_ROW } from '../window/shown.ts'

const GIVE_UP_MS = 60_000
/** Long enough for the window to save the runs that Home shows at the next launch. */
const SAVING_MS = 1000

function timeLaunch(run: Run, app: string, selector: string, stayMs = 0): number {
  const args = ['-r', join(import.meta.dirname, 'probe.cjs'), app, ...windowArguments([])]
  const env = { ...envOf(run), BENCH_SELECTOR: selector, BENCH_STAY_MS: String(stayMs) }
  const started = Date.now()
  const { stdout, stderr } = spawnSync(process.execPath, args, { env, encoding: 'utf8', timeout: GIVE_UP_MS })
  const painted = /painted at (\d+)/.exec(stdout)?.[1]
  if (!painted) throw new Error(`${app} never showed ${selector}.\n${stderr}`)
  return Number(painted) - started
}

/** They take turns, and the first round, which makes Chromium's profile and caches, is left out. */
export async function measureLaunch(run: Run): Promise<void> {
  backtrail(run, 'list', '--json')
  const [, ...rounds] = await repeated(1 + Math.max(3, run.rounds), () => ({
    empty: timeLaunch(run, join(import.meta.dirname, 'empty-window.cjs'), 'p'),
    library: timeLaunch(run, ROOT, LIBRARY_ROW, SAVING_MS),
    home: timeLaunch(run, ROOT, HOME_RUN),
  }))
  const middle = (figure: 'empty' | 'home' | 'library'): number => median(rounds.map((round) => round[figure]))
  const empty = middle('empty')
  reportRelative(`Launch to Home (an empty window, E: ${ms(empty)})`, middle('home'), 1.4, 'E', empty)
  reportRelative('Launch to the whole library, up to date', middle('library'), 1.4 * run.corpus.scale, 'E', empty)
}
