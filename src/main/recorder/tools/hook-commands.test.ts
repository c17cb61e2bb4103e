// What can be checked of the Windows commands on any system. e2e/windows runs them in cmd and PowerShell.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { write } from '../../library/testing/libraries.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { batchLauncher } from '../batch-launcher.ts'
import { bashOrPowerShellCommand, powerShellOrCmdCommand } from './hook-commands.ts'
import { TOOLS } from './index.ts'

const PROFILE = "C:\\Users\\José & O'Neil 100%"
const HOME = `${PROFILE}\\AppData\\Roaming\\backtrail`
const LAUNCHER = `${HOME}\\backtrail-hook`

test.each(TOOLS)('on Windows the hooks of $source run the batch file, and are recognised again', async (tool) => {
  const on = (platform, launcher) => tool.installation({ home: '/home/dev', env: {}, platform }, launcher)
  const { add, remove, runsLauncher } = await on('win32', LAUNCHER)
  const text = add(null)
  expect(text).toContain('backtrail-hook.cmd')
  expect(text).not.toMatch(/\bsh\b/)
  expect([runsLauncher(text), add(text) === text]).toEqual([true, true])
  expect(remove(text) ?? '').not.toContain('backtrail')
  expect((await on('win32', LAUNCHER.replace('José', 'Ann'))).runsLauncher(text)).toBe(false)

  const withSh = (await on('linux', LAUNCHER)).add(null)
  expect(withSh).not.toContain('.cmd')
  expect(runsLauncher(withSh)).toBe(true)
  const parsed = (each) => (each.startsWith('{') ? JSON.parse(each) : each)
  expect(parsed(add(withSh))).toEqual(parsed(text))
})

test('Git Bash runs the script from Claude Code’s command, and is not upset by Codex’s', () => {
  const cwd = scratchFolder()
  const launcher = write(join(cwd, "José & O'Neil (100%)/backtrail-hook"), '#!/bin/sh\necho "$@" "$(cat)" >ran; exit 2')
  fs.chmodSync(launcher, 0o700)
  const inBash = (command) => spawnSync('bash', ['-c', command], { cwd, input: 'input', encoding: 'utf8' })
  expect(inBash(bashOrPowerShellCommand(launcher, 'agent', 30))).toMatchObject({ status: 0, stdout: '', stderr: '' })
  expect(fs.readFileSync(join(cwd, 'ran'), 'utf8')).toBe('agent 30 input\n')
  expect(inBash(powerShellOrCmdCommand(launcher, 'codex')).status).toBe(0)
})

test('the batch file is ASCII, and leaves out a program that it cannot name', () => {
  const programs = [`${PROFILE}\\AppData\\Local\\Backtrail.exe`, 'D:\\100%\\node.exe', 'D:\\工具\\lost.exe']
  const scriptIn = (home) =>
    batchLauncher(
      home,
      PROFILE,
      programs.map((program) => ({ argv: [program], env: {} })),
    )
  expect(scriptIn(HOME)).toMatch(/^[ -~\r\n]*$/)
  expect(scriptIn(HOME)).toContain('"%BACKTRAIL_FOLDER%\\..\\..\\Local\\Backtrail.exe"')
  expect(scriptIn('E:\\data')).toContain('"%USERPROFILE%\\AppData\\Local\\Backtrail.exe"')
  expect(scriptIn(HOME)).toContain('"D:\\100%%\\node.exe"')
  expect(scriptIn(HOME)).not.toContain('lost.exe')
})
