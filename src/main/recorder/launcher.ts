// The script that the agents' hook settings call. Only this script knows where Backtrail is installed, so the settings
// need not change when Backtrail moves.
import fs from 'node:fs'
import { isAbsolute, join } from 'node:path'
import { quote, split } from 'shlex'
import { firstBytes, lstatOf, statOf, toText } from '../io/files.ts'
import { writeAtomically } from '../vault/disk.ts'
import { copiedHookFile } from './hook-code.ts'

export const LAUNCHER_NAME = 'backtrail-hook'
const LONGEST_SCRIPT = 1 << 16

/** Where Node is usually installed, as shell words. An agent that starts from a desktop menu has a short PATH. */
const NODES = [
  'node /opt/homebrew/bin/node /usr/local/bin/node /usr/bin/node',
  '"$HOME"/.nvm/versions/node/*/bin/node',
  '"$HOME"/.volta/tools/image/node/*/bin/node',
  '"$HOME"/.asdf/installs/nodejs/*/bin/node',
  '"$HOME"/.local/share/mise/installs/node/*/bin/node',
  '"$HOME"/.local/share/fnm/node-versions/*/installation/bin/node',
  '"$HOME/Library/Application Support"/fnm/node-versions/*/installation/bin/node',
]

/** How to run the hook's code in one installation. Backtrail's own folder and a source's name follow `argv`. */
export interface HookProgram {
  argv: string[]
  env: Record<string, string>
}

export const launcherPath = (home: string): string => join(home, LAUNCHER_NAME)
/** Windows has this launcher too. The script stays there for Git Bash, and for hooks that an earlier release installed. */
export const batchFileOf = (launcher: string): string => `${launcher}.cmd`

/** The script creates the first of these files when it cannot start any program, and touches the second each time. */
export const traceFiles = (home: string): [first: string, last: string] => [
  join(home, 'hook-failed-first'),
  join(home, 'hook-failed-last'),
]

const word = (text: string): string => quote(process.platform === 'win32' ? text.replaceAll('\\', '/') : text)

/**
 * The script tries each of `programs`, and then the copy of the hook's code on any Node. A program that is missing or
 * too old fails before it reads its input, which is thus left for the next.
 */
export function launcherScript(home: string, programs: readonly HookProgram[]): string {
  const attempts = programs.map(({ argv, env }) => {
    const variables = Object.entries(env).map(([name, value]) => `${name}=${quote(value)} `)
    return `${variables.join('')}${[...argv, home].map(word).join(' ')} "$@" && exit 0`
  })
  const [first, last] = traceFiles(home).map(word)
  return `#!/bin/sh
# Written by Backtrail, which repairs it at every start. It prints nothing and always succeeds.
exec >/dev/null 2>&1
# These are meant for the agent, and would only slow down the hook's start.
unset NODE_OPTIONS NODE_EXTRA_CA_CERTS
${[...new Set(attempts)].join('\n')}
# Outside the project, so that the project has no say in which Node runs.
cd /
for node in ${NODES.join(' \\\n  ')}
do
  "$node" --no-warnings ${word(copiedHookFile(home))} ${word(home)} "$@" && exit 0
done
[ -e ${first} ] || echo >${first}
echo >${last}
exit 0
`
}

export const readLauncher = (home: string): string => toText(firstBytes(launcherPath(home), LONGEST_SCRIPT))

export function writeLauncher(home: string, script: string): void {
  writeAtomically(launcherPath(home), script, true, 0o700)
}

/** A path that the words name and that does not exist. */
export const missingPathIn = (words: readonly string[]): string | undefined =>
  words.find((each) => isAbsolute(each) && !fs.existsSync(each))

const firstCommandOf = (home: string): string | undefined => /^.* "\$@" /m.exec(readLauncher(home))?.[0]

export function canLauncherRun(home: string): boolean {
  const isExecutable = process.platform === 'win32' || ((statOf(launcherPath(home))?.mode ?? 0) & 0o100) !== 0
  return isExecutable && firstCommandOf(home) !== undefined
}

/** Why the launcher cannot start the first program that it names, or null if it can. */
export function whyLauncherFails(home: string): string | null {
  const command = firstCommandOf(home)
  if (!command) return `${launcherPath(home)} is missing.`
  if (!canLauncherRun(home)) return `${launcherPath(home)} is not executable.`
  const gone = missingPathIn(split(command))
  return gone ? `Its hooks run ${gone}, which is missing.` : null
}

/** The times of the first and last hook that could start no program, since the trace was last removed. */
export function readTrace(home: string): [from: number, to: number] | null {
  const times = traceFiles(home).flatMap((path) => lstatOf(path)?.mtimeMs ?? [])
  return times.length > 0 ? [Math.min(...times), Math.max(...times)] : null
}

/** Notes a failed hook as the script does. */
export function addToTrace(home: string): void {
  const [first, last] = traceFiles(home)
  if (!lstatOf(first)) fs.writeFileSync(first, '\n')
  fs.writeFileSync(last, '\n')
}

export function removeTrace(home: string): void {
  for (const path of traceFiles(home)) fs.rmSync(path, { force: true })
}
