// The command that runs a shell line in a new terminal window.
import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join, win32 } from 'node:path'
import { Refusal } from '../../shared/errors.ts'
import { findProgram, type Machine } from './editor/known-editors.ts'

/** Each terminal of Linux, with the arguments that come before the program to run. */
const TERMINALS = new Map([
  ['xdg-terminal-exec', []],
  ['x-terminal-emulator', ['-e']],
  ['ptyxis', ['--']],
  ['gnome-terminal', ['--']],
  ['kgx', ['--']],
  ['konsole', ['-e']],
  ['xfce4-terminal', ['-x']],
  ['ghostty', ['-e']],
  ['kitty', []],
  ['alacritty', ['-e']],
  ['wezterm', ['start', '--']],
  ['foot', []],
  ['xterm', ['-e']],
])

/**
 * The line goes into a script that deletes itself, because terminals differ in how they pass arguments on. The user's
 * shell stays open in the new folder afterwards. macOS opens a file with this extension in Terminal.
 */
function scriptFor(line: string): string {
  const path = join(fs.mkdtempSync(join(tmpdir(), 'backtrail-terminal-')), 'continue.command')
  const text = `#!/bin/sh\nrm -f "$0"; rmdir "$(dirname "$0")"\n${line}\nexec "\${SHELL:-/bin/sh}"\n`
  fs.writeFileSync(path, text, { mode: 0o700 })
  return path
}

/** The program and its arguments. `line` is for PowerShell on Windows, and for `sh` elsewhere. */
export function terminalWords(line: string, machine: Machine): string[] {
  const { platform, env } = machine
  if (platform === 'win32') {
    const cmd = win32.join(env.SystemRoot ?? 'C:\\Windows', 'System32', 'cmd.exe')
    const encoded = Buffer.from(line, 'utf16le').toString('base64')
    return [cmd, '/d', '/c', 'start', 'powershell.exe', '-NoExit', '-EncodedCommand', encoded]
  }
  if (platform === 'darwin') return ['/usr/bin/open', '-a', 'Terminal', scriptFor(line)]
  for (const name of [...(env.TERMINAL ? [env.TERMINAL] : []), ...TERMINALS.keys()]) {
    const program = findProgram(name, machine)
    if (program) return [program, ...(TERMINALS.get(basename(name)) ?? ['-e']), '/bin/sh', scriptFor(line)]
  }
  throw new Refusal('No terminal was found. Set $TERMINAL, or copy the command instead.')
}
