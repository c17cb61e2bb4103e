// What is common to running another program at the user's request.
import { type ChildProcess, type spawn, spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { isAbsolute, join, win32 } from 'node:path'
import crossSpawn from 'cross-spawn'
import { codeOf } from '../../shared/errors.ts'

/** The environment without the variables that the launcher sets for Backtrail alone. */
export function programEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return { ...env, NODE_NO_WARNINGS: undefined, ELECTRON_RUN_AS_NODE: undefined }
}

/**
 * `spawn` that on Windows also starts batch files, such as the launchers that npm installs. The arguments reach the
 * program unchanged. As in cmd, a program in the working folder comes before one on the PATH: see `onPathOnly`.
 */
export const startProgram = crossSpawn as typeof spawn

/** A name for `startProgram` by which Windows cannot find a file in the working folder. Null if there is no such program. */
export function onPathOnly(name: string, env: NodeJS.ProcessEnv, platform: NodeJS.Platform): string | null {
  if (platform !== 'win32' || name !== win32.basename(name)) return name
  const variable = (wanted: string): string | undefined =>
    Object.entries(env).find(([key]) => key.toUpperCase() === wanted)?.[1]
  const extensions = (variable('PATHEXT') ?? '.COM;.EXE;.BAT;.CMD').toLowerCase().split(';').filter(Boolean)
  const files = extensions.includes(win32.extname(name).toLowerCase()) ? [name] : extensions.map((each) => name + each)
  const folders = (variable('PATH') ?? '').replaceAll('"', '').split(';').filter(isAbsolute)
  return folders.flatMap((folder) => files.map((file) => join(folder, file))).find((path) => existsSync(path)) ?? null
}

/** Ends a child and all that it started. Except on Windows, it must have been spawned `detached`, as a process group. */
export function stopProcessTree({ pid, exitCode }: ChildProcess): void {
  if (pid === undefined) return
  if (process.platform === 'win32') {
    if (exitCode === null)
      spawnSync(onPathOnly('taskkill', process.env, 'win32') ?? 'taskkill', ['/pid', String(pid), '/t', '/f'], {
        windowsHide: true,
      })
    return
  }
  try {
    process.kill(-pid, 'SIGKILL')
  } catch (error) {
    // macOS answers EPERM for a group whose processes have all exited.
    if (codeOf(error) !== 'ESRCH' && codeOf(error) !== 'EPERM') throw error
  }
}
