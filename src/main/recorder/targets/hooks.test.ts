// Each agent's own way of telling its hook about a command, through the built hook.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { sha256 } from '../../io/files.ts'
import { write } from '../../library/testing/libraries.ts'
import { newUser } from '../../testing/command.ts'
import { Vault } from '../../vault/vault.ts'
import { readRecording } from '../recordings.ts'
import { allRecordings } from '../roots.ts'

const RUN = JSON.stringify({ command: 'rm -rf data' })

async function recorded(source) {
  const user = newUser({ XDG_CONFIG_HOME: '' })
  const cwd = join(user.folder, 'app')
  const env = { HOME: user.home, PATH: process.env.PATH, ELECTRON_RUN_AS_NODE: '1' }
  write(join(cwd, '.gitignore'), 'data')
  write(join(cwd, 'data/a'), 'precious')
  write(join(cwd, 'app.asar'), 'a file to the recorder')
  expect(await user.run('record', 'on', source, '--yes')).toMatchObject({ code: 0 })
  const vault = () => new Vault(user.state)
  return {
    hook: (input) =>
      spawnSync('sh', [join(user.state, 'backtrail-hook'), source], {
        env,
        input: JSON.stringify({ session_id: 's', transcript_path: '/none', cwd, ...input }),
      }),
    /** Runs `code` with the agent's script as `script`. */
    play(route, code) {
      write(join(cwd, '../script.mjs'), fs.readFileSync(join(user.home, route)))
      const main = write(
        join(cwd, '../main.mjs'),
        `import script from './script.mjs'; const cwd = process.cwd(); ${code}`,
      )
      expect(spawnSync(process.execPath, [main], { cwd, env }).status).toBe(0)
    },
    holds: (text) => vault().objects.has(sha256(text)),
    calls: () => allRecordings(vault()).flatMap((path) => readRecording(path).entries.map(({ call }) => call)),
  }
}

test.each([
  ['claude-code', 'PreToolUse', 'Bash'],
  ['codex', 'PreToolUse', 'Bash'],
  ['gemini', 'BeforeTool', 'run_shell_command'],
])('%s', async (source, hook_event_name, tool_name) => {
  const { hook, holds } = await recorded(source)
  hook({ hook_event_name, tool_name, tool_input: { command: 'ls data' } })
  expect([holds('a file to the recorder'), holds('precious')]).toEqual([true, false])
  hook({ hook_event_name, tool_name, tool_input: JSON.parse(RUN) })
  expect(holds('precious')).toBe(true)
})

test('copilot', async () => {
  const { hook, holds } = await recorded('copilot')
  hook({ sessionId: 's', toolName: 'bash', toolArgs: { command: 'ls data' } })
  expect([holds('a file to the recorder'), holds('precious')]).toEqual([true, false])
  hook({ sessionId: 's', toolName: 'apply_patch', toolArgs: '*** Begin Patch\n*** Delete File: data/a\n' })
  expect(holds('precious')).toBe(true)
})

test('pi', async () => {
  const { play, holds } = await recorded('pi')
  play(
    '.pi/agent/extensions/backtrail-recorder.js',
    `const on = {}
    script({ on: (name, handler) => { on[name] = handler } })
    await on.tool_call({ toolName: 'bash', toolCallId: 'a', input: ${RUN} }, { cwd, sessionManager: { getSessionId: () => 's' } })`,
  )
  expect(holds('precious')).toBe(true)
})

test.each([
  [
    '1.x',
    `const hooks = await script.server({ directory: cwd })
    const before = (tool, callID, args) => hooks['tool.execute.before']({ tool, sessionID: 's', callID }, { args })`,
  ],
  [
    '2.x',
    `const hooks = {}
    const hook = async (name, handler) => { hooks[name] = handler }
    await script.setup({ location: { directory: cwd }, session: { hook }, tool: { hook }, event: { subscribe: () => [] } })
    const before = (tool, id, input) => hooks['execute.before']({ tool, sessionID: 's', id, input })`,
  ],
])('OpenCode %s: calls that run together share a snapshot, unless it lacks a target', async (_, setup) => {
  const { play, holds, calls } = await recorded('opencode')
  play(
    '.config/opencode/plugins/backtrail.js',
    `${setup}
    await before('bash', 'first', { command: 'ls' })
    await before('edit', 'shares', { filePath: '.gitignore' })
    await before('bash', 'deletes', ${RUN})`,
  )
  expect([holds('precious'), calls()]).toEqual([true, ['first', 'deletes']])
})
