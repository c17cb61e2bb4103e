// Real processes that stand in for agents: a shell under the agent's name, which runs what the test tells it to.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { quote } from 'shlex'
import { scratchFolder } from '../../testing/environment.ts'
import { needs } from '../../testing/system.ts'

function linkToShell(name) {
  const path = join(scratchFolder(), name)
  symlinkSync('/bin/bash', path)
  return path
}

/** The process exits with the test's own, because it reads a pipe from it. With `pane`, its parent is named tmux. */
export async function startAgent(name, cwd, { env = {}, pane = '' } = {}) {
  // Only Linux names a process after the link that started it.
  needs('/proc')
  mkdirSync(cwd, { recursive: true })
  const program = linkToShell(name)
  const [command, ...args] = pane ? [linkToShell('tmux'), '-c', `${quote(program)}; true`] : [program]
  const options = { cwd, env: { PATH: process.env.PATH, ...env, TMUX_PANE: pane }, detached: true }
  const child = spawn(command, args, options)
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]()

  /** Returns the first line that `script` prints, once it has ended. */
  async function run(script) {
    child.stdin.write(`${script}\necho\n`)
    const { value } = await lines.next()
    if (value) await lines.next()
    return value
  }
  return {
    pid: Number(await run('echo $$')),
    run,
    holdOpen: (path) => run(`exec 7<${quote(path)}`),
    /** Starts a child that lasts as long as the agent does. */
    startCommand: (variables = '') => run(`exec {pipe}> >(${variables} exec cat)`),
    /** Runs a hook as an agent does: through a shell of its own. */
    hook: (launcher, source, input) => run(`echo ${quote(JSON.stringify(input))} | sh ${quote(launcher)} ${source}`),
    async kill() {
      process.kill(-child.pid, 'SIGKILL')
      await once(child, 'exit')
    },
  }
}
