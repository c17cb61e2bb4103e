// An app started from the Dock or a desktop menu lacks the variables that the user's shell sets, so it would look for
// stores in the wrong folders, and would not find an agent or a test command.
import { spawnSync } from 'node:child_process'

/** Matches the variables that relocate an agent tool's folder or Backtrail's own. */
const FOLDER_VARIABLE = /^([A-Z_]+_(?:HOME|DIR|DB))=(.+)$/s
const DEADLINE_MS = 5000

export function adoptShellVariables(env: NodeJS.ProcessEnv): void {
  if (process.platform === 'win32' || !env.SHELL || env.TERM) return
  // The first NUL ends whatever the shell's start-up files print.
  const { stdout } = spawnSync(env.SHELL, ['-i', '-l', '-c', String.raw`printf '\0'; /usr/bin/env -0`], {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: DEADLINE_MS,
    killSignal: 'SIGKILL',
  })
  for (const line of stdout?.split('\0').slice(1) ?? []) {
    const [, name, value] = FOLDER_VARIABLE.exec(line) ?? []
    if (name) env[name] ??= value
    else if (line.startsWith('PATH=')) env.PATH = line.slice('PATH='.length)
  }
}
