import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { put } from '../codecs/claude-code/testing/transcripts.ts'
import { call, header, line, result, text } from '../codecs/locode/testing/rollouts.ts'
import { filesAt } from '../io/files.ts'
import { newUser } from '../testing/command.ts'
import { needs, SH } from '../testing/system.ts'

const SETTINGS = '{\n  "model": "mine"\n}\n'

function withClaude(settings = SETTINGS) {
  const user = newUser()
  const path = put(join(user.home, '.claude/settings.json'), settings)
  const project = join(user.folder, 'project')
  put(join(project, 'file'), 'content')
  return { ...user, path, project, settings: () => fs.readFileSync(path, 'utf8') }
}

test('on shows the change and asks, can be run twice, and off gives back every byte', async () => {
  const { run, onTerminal, json, settings } = withClaude()
  const unasked = await run('record', 'on')
  expect([unasked.code, settings()]).toEqual([1, SETTINGS])
  expect(unasked.out).toMatch(/\+ .*PostToolUseFailure/)
  expect((await onTerminal('y\n', 'record', 'on')).code).toBe(0)
  const once = settings()
  expect((await run('record', 'on', 'claude-code')).code).toBe(0)
  expect(settings()).toBe(once)
  expect((await json('record', 'status')).tools[0]).toMatchObject({ isOn: true, lastWorked: null, notes: [] })
  await run('record', 'off', '--yes')
  expect(settings()).toBe(SETTINGS)
})

test('settings that cannot be parsed, and a source without hooks, are refused', async () => {
  const { run, settings } = withClaude('{"model": ')
  expect(await run('record', 'on', '--yes')).toMatchObject({
    code: 1,
    err: expect.stringContaining('cannot be parsed'),
  })
  expect(await run('record', 'on', 'basis', '--yes')).toMatchObject({
    code: 1,
    err: expect.stringContaining('record run'),
  })
  expect(settings()).toBe('{"model": ')
})

test('a hook prints nothing, exits 0 whatever it is given, and stores nothing of its environment', async () => {
  const { run, json, settings, project, home, state } = withClaude()
  await run('record', 'on', '--yes')
  const { command } = JSON.parse(settings()).hooks.PreToolUse[0].hooks[0]
  const event = { hook_event_name: 'PreToolUse', session_id: '../s', cwd: project, tool_input: { command: 'sesame' } }
  const env = { HOME: home, ANTHROPIC_API_KEY: 'sesame', NODE_OPTIONS: '--require=/nowhere' }
  const hook = (input) => spawnSync(SH, ['-c', command], { input, env, encoding: 'utf8' })
  for (const input of ['', 'not JSON', JSON.stringify({ ...event, cwd: 'relative' }), JSON.stringify(event)])
    expect(hook(input)).toMatchObject({ status: 0, stdout: '', stderr: '' })
  expect(await json('record', 'status')).toMatchObject({
    snapshots: 1,
    projects: 1,
    limits: { days: 30, gigabytes: 5 },
  })
  expect(filesAt(state).filter((path) => fs.readFileSync(path).includes('sesame'))).toEqual([])

  fs.rmSync(state, { recursive: true })
  expect(hook(JSON.stringify(event))).toMatchObject({ status: 0, stdout: '', stderr: '' })
  expect((await run('record', 'status')).out).toMatch(/is missing.*record on/)
})

test('run passes input, output, the exit status and signals through', async () => {
  needs('signals')
  const { inShell } = withClaude()
  const running = (script) => inShell(`cd project; ${script}`, 'record', 'run', '--')
  expect(await running(`echo in | "$@" sh -c 'cat; echo "err$ELECTRON_RUN_AS_NODE" >&2; exit 7'`)).toMatchObject({
    code: 7,
    out: 'in\n',
    err: 'err\n',
  })
  expect(await running(`exec "$@" sh -c 'kill -TERM $PPID; exec sleep 60'`)).toMatchObject({ code: 'SIGTERM' })
  const trapping = `exec "$@" sh -c 'trap "exit 9" TERM; kill -TERM $PPID; for i in $(seq 600); do sleep 0.1; done'`
  expect(await running(trapping)).toMatchObject({ code: 9 })
  expect(await running('"$@" no-such-agent')).toMatchObject({ code: 127 })
  expect(await running('cd ~; "$@" echo ran')).toMatchObject({
    code: 0,
    out: 'ran\n',
    err: expect.stringContaining('home folder'),
  })
})

test('a source that keeps no files has them from a run, matched by time', async () => {
  const { inShell, run, json, project, folder } = withClaude()
  const rollout = join(folder, 'rollout-2026-08-01T10-00-00-sess-1-1.jsonl')
  const message = (role, ...content) => line('message', { role, content })
  // BSD's `date` has no milliseconds.
  const now = `perl -MPOSIX -MTime::HiRes=time -e '$t = time; printf "%s.%03dZ", strftime("%Y-%m-%dT%H:%M:%S", gmtime $t), 1000 * ($t - int $t)'`
  const write = (record) => `echo '${record.trim()}' | sed "s/2026-08-01T10:00:00.000Z/$(${now})/" >> '${rollout}'`
  const agent = [
    write(header({ cwd: project })),
    write(message('user', text('Clean up'))),
    write(message('assistant', call('c1', 'Bash', { command: './clean' }))),
    'sleep 0.1; rm file',
    write(message('user', result('c1', ''))),
    write(message('assistant', text('Done.'))),
  ]
  await inShell('cd project; "$@"', 'record', 'run', '--', 'sh', '-c', agent.join('\n'))
  const { nodes, recording } = await json('show', rollout, '--brief')
  expect(recording).toMatchObject({ isByTime: true, gaps: [] })
  const reverted = await run('revert', rollout, nodes[1].id, '--yes')
  expect(reverted.out).toContain('matched to this step by its time')
  expect(fs.readFileSync(join(project, 'file'), 'utf8')).toBe('content')
})
