import { spawn } from 'node:child_process'
import type { BackgroundJob } from '../../recorder/hook.ts'
import { hookProgram } from '../this-process.ts'

/** Starts a process that outlives this one. `home` is Backtrail's own folder. */
export function startBackgroundJob(home: string, job: BackgroundJob): void {
  const { argv, env } = hookProgram()
  const [program = '', ...args] = argv
  const options = { cwd: home, env: { ...process.env, ...env }, detached: true, windowsHide: true }
  spawn(program, [...args, home, ...job], { ...options, stdio: 'ignore' })
    .on('error', () => undefined)
    .unref()
}
