import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder } from '../testing/environment.ts'
import { needs } from '../testing/system.ts'
import { terminalWords } from './terminal.ts'

function machineWith(platform, programs, env = {}) {
  const home = scratchFolder()
  for (const name of programs) fs.writeFileSync(join(home, name), '', { mode: 0o755 })
  return { home, platform, env: { PATH: home, ...env } }
}

test('Linux uses the user’s terminal, and its script runs the line and deletes itself', () => {
  needs('executable shell scripts')
  const machine = machineWith('linux', ['xterm', 'gnome-terminal'], { TERMINAL: 'gnome-terminal' })
  const [program, option, shell, script] = terminalWords("echo 'a  b'", machine)
  expect([program, option]).toEqual([join(machine.home, 'gnome-terminal'), '--'])
  expect(execFileSync(shell, [script], { input: 'echo open', env: { PATH: process.env.PATH } }).toString()).toBe(
    'a  b\nopen\n',
  )
  expect(fs.existsSync(dirname(script))).toBe(false)
})

test('macOS opens a script in Terminal, and Windows passes the line encoded', () => {
  expect(terminalWords('pi', machineWith('darwin', []))).toEqual([
    '/usr/bin/open',
    '-a',
    'Terminal',
    expect.stringMatching(/\.command$/),
  ])
  const words = terminalWords("pi 'a & b'", machineWith('win32', []))
  expect(words.slice(3, -1)).toEqual(['start', 'powershell.exe', '-NoExit', '-EncodedCommand'])
  expect(Buffer.from(words.at(-1), 'base64').toString('utf16le')).toBe("pi 'a & b'")
})
