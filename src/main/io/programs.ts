// What is common to running another program at the user's request.
import { type ChildProcess, spawnSync } from 'node:child_process'
import { codeOf } from '../../shared/errors.ts'

/** The environment without the variables that the launcher sets for Backtrail alone. */
export function programEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return { ...env, NODE_NO_WARNINGS: undefined, ELECTRON_RUN_AS_NODE: undefined }
}

/** Ends a child and all that it started. Except on Windows, it must have been spawned `detached`, as a process group. */
export function stopProcessTree({ pid, exitCode }: ChildProcess): void {
  if (pid === undefined) return
  if (process.platform === 'win32') {
    if (exitCode === null) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true })
    return
  }
  try {
    process.kill(-pid, 'SIGKILL')
  } catch (error) {
    // macOS answers EPERM for a group whose processes have all exited.
    if (codeOf(error) !== 'ESRCH' && codeOf(error) !== 'EPERM') throw error
  }
}
