// Keeps the launcher able to start Backtrail. It writes only in Backtrail's own folder, never in an agent's settings.
import { isDeepStrictEqual } from 'node:util'
import { firstBytes, lstatOf, toText } from '../../io/files.ts'
import type { Host } from '../../io/host.ts'
import { batchLauncher } from '../../recorder/batch-launcher.ts'
import { copyHookCode } from '../../recorder/hook-code.ts'
import {
  batchFileOf,
  canLauncherRun,
  type HookProgram,
  launcherPath,
  launcherScript,
  missingPathIn,
  readLauncher,
  readTrace,
  removeTrace,
  whyLauncherFails,
  writeLauncher,
} from '../../recorder/launcher.ts'
import { type RecorderState, readState, stateFile, writeState } from '../../recorder/state.ts'
import { writeAtomically } from '../../vault/disk.ts'
import { bundlesFolder, hookProgram, spareHookPrograms } from '../this-process.ts'
import { type HookSettings, hookSettingsOf } from './hook-settings.ts'

const MOST_PROGRAMS = 3
const MOST_OUTAGES = 20

/**
 * An installation that is new here goes first. A known one keeps its place, so that two that take turns, such as a
 * command on Node and the window on Electron, do not rewrite the launcher at every start.
 */
function programsWith(current: HookProgram, known: readonly HookProgram[]): HookProgram[] {
  const present = known.filter(({ argv }) => !missingPathIn(argv))
  const isKnown = present.some((program) => isDeepStrictEqual(program, current))
  return isKnown ? present : [current, ...present].slice(0, MOST_PROGRAMS)
}

/** The time during which hooks have failed since the last repair. */
function newOutage(home: string, { programs, onSince }: RecorderState): [from: number, to: number] | null {
  // A launcher that cannot run leaves no trace, and neither does that of an earlier release, which stored no programs.
  const isDead = programs.length === 0 ? whyLauncherFails(home) !== null : !canLauncherRun(home)
  const since = Object.values(onSince)
  return isDead && since.length > 0 ? [Math.min(...since), Date.now()] : readTrace(home)
}

function updateBatchFile(host: Host, home: string, programs: readonly HookProgram[]): void {
  const path = batchFileOf(launcherPath(home))
  const script = batchLauncher(home, host.home, programs)
  if (toText(firstBytes(path, Infinity)) !== script) writeAtomically(path, script)
}

/** Brings the launcher, the copy of the hook's code and the state up to date. Writes only what differs. */
export function updateLauncher(host: Host, home: string): void {
  const state = readState(home)
  const outage = newOutage(home, state)
  const programs = programsWith(hookProgram(), state.programs)
  const attempts = [...programs, ...spareHookPrograms()]
  const script = launcherScript(home, attempts)
  if (readLauncher(home) !== script || !canLauncherRun(home)) writeLauncher(home, script)
  if (host.platform === 'win32') updateBatchFile(host, home, attempts)
  const outages = outage ? [...state.outages, outage].slice(-MOST_OUTAGES) : state.outages
  if (outage || !isDeepStrictEqual(programs, state.programs)) writeState(home, { ...state, programs, outages })
  if (outage) removeTrace(home)
  copyHookCode(bundlesFolder(), home)
}

/** Notes which agents' hooks are on. An agent whose hooks were on and have since broken still counts. */
export function updateOnSince(home: string, settings: readonly HookSettings[]): void {
  const state = readState(home)
  // An earlier release wrote no state, but wrote the launcher at each `record on`.
  const turnedOnAt = (lstatOf(stateFile(home)) ? null : lstatOf(launcherPath(home)))?.mtimeMs ?? Date.now()
  const onSince: RecorderState['onSince'] = {}
  for (const { tool, hooks } of settings) {
    const since = state.onSince[tool.source]
    if (hooks === 'on') onSince[tool.source] = since ?? turnedOnAt
    else if (hooks !== 'off' && since !== undefined) onSince[tool.source] = since
  }
  if (!isDeepStrictEqual(onSince, state.onSince)) writeState(home, { ...state, onSince })
}

export async function repairRecorder(host: Host, home: string): Promise<void> {
  const settings = await hookSettingsOf(host, home)
  updateOnSince(home, settings)
  if (settings.some(({ hooks }) => hooks === 'on')) updateLauncher(host, home)
}
