import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { newThread } from '../../codecs/codex/testing/threads.ts'
import { hostIn } from '../../library/testing/libraries.ts'
import { newUser } from '../../testing/command.ts'
import { codex } from './codex.ts'

const inputOf = ({ id, path, cwd }, hook_event_name, more) => ({
  session_id: id,
  transcript_path: path,
  cwd,
  hook_event_name,
  ...more,
})

test('a call is recorded in its turn’s folder, wherever it runs and however long the turn is', () => {
  const thread = newThread()
  const eventIn = (cwd, more) => codex.eventOf(inputOf(thread, 'PreToolUse', { cwd, ...more }), hostIn())
  thread.write('turn_context', { cwd: '/work/old' })
  thread.write('turn_context', { cwd: '/work/a "shop"' })
  thread.answer(`${JSON.stringify({ type: 'turn_context', payload: { cwd: '/quoted' } })}${'x'.repeat(300_000)}`)
  fs.appendFileSync(thread.path, '{"type":"turn_context","payload":{"cwd":"/half"')
  const project = '/work/a "shop"'
  expect(eventIn('/tmp', { tool_use_id: 'exec-1' })).toMatchObject({ project, cwd: project, call: 'exec-1' })
  expect(eventIn(`${project}/web`)).toMatchObject({ project, cwd: `${project}/web` })
  expect(eventIn('/work/b', { transcript_path: `${thread.path}.gone` }).project).toBe('/work/b')
  expect(eventIn(project, { tool_use_id: 'inner', parent_tool_use_id: 'exec-2' }).call).toBe('exec-2')
})

test.each([
  ['an ephemeral thread', 'PreToolUse', { transcript_path: null }],
  ['a subagent’s prompt', 'UserPromptSubmit', { agent_id: 'child' }],
  ['another event', 'SessionStart', {}],
])('nothing is recorded for %s', (_, name, more) => {
  expect(codex.eventOf(inputOf(newThread(), name, more), hostIn())).toBeNull()
})

test('what commands destroy comes back through the installed hooks, also while another is left running', async () => {
  const user = newUser()
  const files = { 'drafts/plan.md': 'weeks of work\n', 'a.txt': 'a\n' }
  const thread = newThread(files, { folder: user.home, now: Date.now })
  expect((await user.run('record', 'on', '--yes')).out).toMatch(/hooks\.json[\s\S]*\/hooks/)
  const { hooks } = JSON.parse(fs.readFileSync(join(thread.home, 'hooks.json'), 'utf8'))
  const shell = (command, input) =>
    execFileSync('sh', ['-c', command], { cwd: thread.cwd, input, env: { HOME: user.home, PATH: process.env.PATH } })
  const hook = (name, tool_use_id) =>
    shell(hooks[name][0].hooks[0].command, JSON.stringify(inputOf(thread, name, { tool_use_id })))
  const run = (call, command) =>
    thread.run(call, command, (id) => [hook('PreToolUse', id), shell(command), hook('PostToolUse', id)])

  const turn_id = thread.prompt('Tidy up', () => hook('UserPromptSubmit'))
  thread.script('call_serve', 'await tools.exec_command({cmd: "npm start"})', (id) => void hook('PreToolUse', id))
  const started_at_ms = Date.now()
  run('call_sed', 'echo b > a.txt')
  run('call_rm', 'rm -rf drafts a.txt')
  const item = { type: 'CommandExecution', id: 'exec-call_serve', command: ['bash', '-lc', 'npm start'], exit_code: 0 }
  thread.write('event_msg', { type: 'item_completed', turn_id, item, started_at_ms })
  thread.answer()
  hook('Stop')

  const shown = await user.json('cat', thread.id, 'call_sed', 'a.txt')
  expect([atob(shown.base64), shown.origin]).toEqual(['b\n', 'recorded'])
  expect((await user.run('revert', thread.id, turn_id, '--yes')).code).toBe(0)
  expect(Object.keys(files).map(thread.onDisk)).toEqual(Object.values(files))
})

test('adding the hook for approvals leaves the earlier ones as they are, so that Codex still trusts them', async () => {
  const { add, runsLauncher } = await codex.installation(
    { home: '/home/dev', env: {}, platform: 'linux' },
    '/a/backtrail-hook',
  )
  const { PermissionRequest, ...earlier } = JSON.parse(add(null)).hooks
  const text = JSON.stringify({ hooks: earlier })
  expect(runsLauncher(text)).toBe(true)
  expect(JSON.parse(add(text)).hooks).toEqual({ ...earlier, PermissionRequest })
})
