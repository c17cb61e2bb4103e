// The script that the agents' hook settings call. Only this script knows where Backtrail is installed, so the settings
// need not change when Backtrail moves.
import fs from 'node:fs'
import { isAbsolute, join } from 'node:path'
import { quote, split } from 'shlex'
import { firstBytes, toText } from '../io/files.ts'
import { writeAtomically } from '../vault/disk.ts'

export const LAUNCHER_NAME = 'backtrail-hook'
const LONGEST_SCRIPT = 1 << 16

/** How to run the hook's code in this installation. Backtrail's own folder and a source's name follow `argv`. */
export interface HookProgram {
  argv: string[]
  env: Record<string, string>
}

export const launcherPath = (home: string): string => join(home, LAUNCHER_NAME)

export function writeLauncher(home: string, { argv, env }: HookProgram): void {
  const words = [...argv, home].map((word) => quote(process.platform === 'win32' ? word.replaceAll('\\', '/') : word))
  const variables = Object.entries(env).map(([name, value]) => `${name}=${quote(value)} `)
  // NODE_OPTIONS and the extra certificates are meant for the agent, and would only slow down the hook's start.
  const script = `#!/bin/sh
# Written by \`backtrail record on\`. It prints nothing and always succeeds.
unset NODE_OPTIONS NODE_EXTRA_CA_CERTS
${variables.join('')}${words.join(' ')} "$@" >/dev/null 2>&1
exit 0
`
  writeAtomically(launcherPath(home), script)
  fs.chmodSync(launcherPath(home), 0o700)
}

/** Why the launcher cannot run, or null if it can. It fails after Backtrail or its Node has been moved or removed. */
export function whyLauncherFails(path: string): string | null {
  const command = /^.* "\$@" /m.exec(toText(firstBytes(path, LONGEST_SCRIPT)))?.[0]
  if (!command) return `${path} is missing.`
  const gone = split(command).find((word) => isAbsolute(word) && !fs.existsSync(word))
  return gone ? `Its hooks run ${gone}, which is missing.` : null
}
