// Runs the built command as a user does, in a home of its own.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { buffer, text } from 'node:stream/consumers'
import { isolatedEnv, scratchFolder, temporaryFolderAt } from './environment.ts'
import { onPseudoTerminal } from './system.ts'

const LAUNCHER = [process.execPath, join(import.meta.dirname, '../../../bin/backtrail.js')]
const HANG_MS = 100_000

export function newUser(variables = {}) {
  const folder = scratchFolder()
  const env = {
    ...isolatedEnv(folder),
    ...temporaryFolderAt(folder),
    TZ: 'UTC',
    ELECTRON_RUN_AS_NODE: '1',
    ...variables,
  }

  async function exec([program, ...args], typed) {
    const child = spawn(program, args, { env, cwd: folder, timeout: HANG_MS, killSignal: 'SIGKILL' })
    if (typed === undefined) child.stdin.end()
    else child.stdin.write(typed)
    const [bytes, err, [code, signal]] = await Promise.all([
      buffer(child.stdout),
      text(child.stderr),
      once(child, 'exit'),
    ])
    return { code: code ?? signal, bytes, out: bytes.toString(), err }
  }
  const run = (...args) => exec([...LAUNCHER, ...args])

  return {
    folder,
    home: env.HOME,
    state: env.BACKTRAIL_HOME,
    run,
    async json(...args) {
      const { out, err, code } = await run(...args, '--json')
      if (out === '') throw new Error(`No output; exit ${code}: ${err}`)
      return JSON.parse(out)
    },
    /** `script` is shell code in which "$@" is the command. */
    inShell: (script, ...args) => exec(['bash', '-c', script, 'bash', ...LAUNCHER, ...args]),
    /** As `inShell`, on a pseudo-terminal. */
    inShellOnTerminal: (script, ...args) =>
      exec(onPseudoTerminal(['bash', '-c', script, 'bash', ...LAUNCHER, ...args]), ''),
    /** On a real pseudo-terminal, where both streams arrive in `out`. */
    onTerminal: (typed, ...args) => exec(onPseudoTerminal([...LAUNCHER, ...args]), typed),
  }
}
