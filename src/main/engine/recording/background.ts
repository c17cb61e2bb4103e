import { spawn, spawnSync } from 'node:child_process'
import { powerShellPath } from '../../io/host.ts'
import type { BackgroundJob } from '../../recorder/hook.ts'
import { hookProgram } from '../this-process.ts'

const STARTED = 7
const POWERSHELL_MS = 5000
const START_PROCESS = `Start-Process -FilePath $env:BACKTRAIL_PROGRAM -ArgumentList $env:BACKTRAIL_ARGUMENTS -WindowStyle Hidden -ErrorAction Stop; exit ${STARTED}`

/** Quoted so that a Windows program reads it back as one argument. */
export const windowsArgument = (text: string): string =>
  `"${text.replace(/(\\*)"/g, '$1$1\\"').replace(/\\+$/, '$&$&')}"`

/**
 * On Windows a child inherits every handle that the shells above have passed down, among them the agent's pipes, and the
 * agent would wait for those to close. A process from `Start-Process` inherits none. Returns whether it started.
 */
function startWithoutHandles([program, ...args]: readonly string[], cwd: string, given: NodeJS.ProcessEnv): boolean {
  const env = { ...given, BACKTRAIL_PROGRAM: program, BACKTRAIL_ARGUMENTS: args.map(windowsArgument).join(' ') }
  const words = ['-NoProfile', '-NonInteractive', '-Command', START_PROCESS]
  const options = { cwd, env, timeout: POWERSHELL_MS, windowsHide: true }
  return spawnSync(powerShellPath(env), words, { ...options, stdio: 'ignore' }).status === STARTED
}

/** Starts a process that outlives this one. `home` is Backtrail's own folder. */
export function startBackgroundJob(home: string, job: BackgroundJob): void {
  const { argv, env: own } = hookProgram()
  const [program = '', ...args] = [...argv, home, ...job]
  const env = { ...process.env, ...own }
  if (process.platform === 'win32' && startWithoutHandles([program, ...args], home, env)) return
  spawn(program, args, { cwd: home, env, detached: true, windowsHide: true, stdio: 'ignore' })
    .on('error', () => undefined)
    .unref()
}
