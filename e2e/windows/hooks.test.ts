// Each agent's installed hooks, run in the shell that the agent uses on Windows.
import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { put } from '../../src/main/codecs/claude-code/testing/transcripts.ts'
import { IS_WINE, onWindows, POWERSHELLS, urlOnWindows, windowsUser } from './user.ts'

/** Wine's cmd expands a variable's value a second time, and so loses a percent sign. */
const FOLDER = `José & O'Neil (${IS_WINE ? 'work' : '100% %OS%'})`
/** Gives the PowerShell of Linux the drive that Wine has. */
const DRIVE = IS_WINE ? '$null = New-PSDrive Z FileSystem /; ' : ''
const QUIET = { code: 0, out: '', err: '' }

const firstHook = (text, event) => JSON.parse(text).hooks[event][0].hooks[0]
const COMMANDS = {
  'claude-code': (text) => firstHook(text, 'UserPromptSubmit').command,
  codex: (text) => firstHook(text, 'UserPromptSubmit').commandWindows,
  gemini: (text) => firstHook(text, 'BeforeAgent').command,
  copilot: (text) => JSON.parse(text).hooks.userPromptSubmitted[0].powershell,
}

async function recording(source) {
  const user = windowsUser(FOLDER)
  const cwd = onWindows(join(put(join(user.folder, 'café/a.txt'), 'a'), '..'))
  const { err } = await user.run('record', 'on', source, '--yes')
  const status = () => user.json('record', 'status')
  const { settings, notes } = (await status()).tools.find((tool) => tool.source === source)
  expect(`${err} ${notes}`).not.toMatch(/another installation|earlier release|broken/)
  const hook_event_name = source === 'gemini' ? 'BeforeAgent' : 'UserPromptSubmit'
  const input = { hook_event_name, session_id: 's', sessionId: 's', prompt: '', transcript_path: 'none', cwd }
  const path = join(user.home, settings.slice(onWindows(user.home).length).replaceAll('\\', '/'))
  return { ...user, cwd, path, status, input: JSON.stringify(input) }
}

/** `hook` must take a snapshot, and stay quiet once Backtrail is gone. */
async function expectRecording({ status, state }, hook) {
  expect(await hook()).toEqual(QUIET)
  expect(await status()).toMatchObject({ snapshots: 1 })
  fs.rmSync(state, { recursive: true })
  expect(await hook()).toEqual(QUIET)
}

test.for(Object.keys(COMMANDS))('the hook of %s runs in PowerShell', async (source, { skip }) => {
  skip(POWERSHELLS.length === 0, 'PowerShell is not installed')
  for (const shell of POWERSHELLS) {
    const user = await recording(source)
    const command = DRIVE + COMMANDS[source](fs.readFileSync(user.path, 'utf8'))
    await expectRecording(user, () => user.exec([shell, '-NoProfile', '-Command', command], user.input))
  }
})

test('the hook of Codex runs in cmd', async () => {
  const user = await recording('codex')
  const command = COMMANDS.codex(fs.readFileSync(user.path, 'utf8'))
  await expectRecording(user, () => user.cmd(command, user.input))
  expect(fs.existsSync(join(user.folder, '$null'))).toBe(false)
})

test.for([
  [
    'pi',
    `const handlers = {}
    plugin({ on: (name, handler) => (handlers[name] = handler) })
    await handlers.before_agent_start({}, { cwd, sessionManager: { getSessionId: () => 's' } })`,
  ],
  ['opencode', `await (await plugin.server({ directory: cwd }))['chat.message']({ sessionID: 's' })`],
])('the script of %s needs no sh', async ([source, prompt]) => {
  const user = await recording(source)
  const plugin = urlOnWindows(put(join(user.folder, 'plugin.mjs'), fs.readFileSync(user.path)))
  const script = `import plugin from '${plugin}'\nconst cwd = ${JSON.stringify(user.cwd)}\n${prompt}`
  await expectRecording(user, () => user.node([onWindows(put(join(user.folder, 'agent.mjs'), script))]))
})

test('hooks that need sh are reported, and replaced only on request', async () => {
  const { path, state, status, run } = await recording('gemini')
  const current = fs.readFileSync(path, 'utf8')
  const launcher = `${onWindows(state)}/backtrail-hook`.replaceAll('\\', '/').replaceAll("'", "''")
  const hooks = [{ type: 'command', command: `try { sh '${launcher}' gemini *> $null } catch {}; exit 0` }]
  const earlier = JSON.stringify({ hooks: { BeforeAgent: [{ hooks }] } })
  fs.writeFileSync(path, earlier)
  expect((await status()).tools.flatMap(({ notes }) => notes).join()).toContain('fail on Windows without sh')
  expect(fs.readFileSync(path, 'utf8')).toBe(earlier)
  await run('record', 'on', 'gemini', '--yes')
  expect(JSON.parse(fs.readFileSync(path, 'utf8'))).toEqual(JSON.parse(current))
})
