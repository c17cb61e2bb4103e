// The launcher, after Backtrail or its runtime has gone from where it was.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { join } from 'node:path'
import { quote } from 'shlex'
import { expect, test } from 'vitest'
import { put } from '../../codecs/claude-code/testing/transcripts.ts'
import { filesAt, stampOf } from '../../io/files.ts'
import { newUser } from '../../testing/command.ts'
import { needs } from '../../testing/system.ts'

const CHECKOUT = join(import.meta.dirname, '../../../..')

/** Turns the recorder on from a second installation, and then moves that away. */
async function afterMove() {
  needs('executable shell scripts')
  const user = newUser()
  const installed = join(user.folder, 'it’s "installed"')
  const project = join(user.folder, 'project')
  const launcher = join(user.state, 'backtrail-hook')
  put(join(project, 'file'), 'content')
  for (const name of ['bin', 'out/main', 'package.json'])
    fs.cpSync(join(CHECKOUT, name), join(installed, name), { recursive: true })
  const on = await user.inShell(`"$1" ${quote(join(installed, 'bin/backtrail.js'))} record on claude-code --yes`)
  expect(on.code).toBe(0)
  fs.renameSync(installed, join(user.folder, 'moved'))

  function hook(hook_event_name = 'PreToolUse') {
    const input = JSON.stringify({ hook_event_name, session_id: 's', cwd: project })
    const options = { input, env: { HOME: user.home, PATH: '/nowhere' }, encoding: 'utf8' }
    expect(spawnSync(launcher, ['claude-code'], options)).toMatchObject({ status: 0, stdout: '', stderr: '' })
  }
  /** Whatever Node this machine has in the usual places must not decide the result. */
  const hideSystemNodes = () =>
    fs.writeFileSync(launcher, fs.readFileSync(launcher, 'utf8').replace(/ \/(opt|usr)\/[\w/]*bin\/node/g, ''))
  hideSystemNodes()
  return { ...user, launcher, hook, snapshots: async () => (await user.json('record', 'status')).snapshots }
}

test('with the installation gone, a hook records on the first Node that works', async () => {
  const { home, state, hook, snapshots, run } = await afterMove()
  const node = (version, script) =>
    fs.chmodSync(put(join(home, `.nvm/versions/node/${version}/bin/node`), `#!/bin/sh\n${script}`), 0o700)
  node('v18.0.0', 'echo too old >&2; exit 1')
  node('v24.0.0', `ELECTRON_RUN_AS_NODE=1 exec ${quote(process.execPath)} "$@"`)
  hook('Stop')
  // The copy must also hold the code of the background job that deletes old recordings.
  await expect.poll(() => fs.existsSync(join(state, 'vault/tidied')), { timeout: 60_000 }).toBe(true)
  expect(await snapshots()).toBe(1)
  expect((await run('list')).err).not.toContain('recorder')
})

test('where no runtime works, any command repairs the launcher, and `list` reports it until a hook works', async () => {
  const { hook, snapshots, run } = await afterMove()
  hook()
  expect(await snapshots()).toBe(0)
  const listed = await run('list', '--json')
  expect([JSON.parse(listed.out), listed.code]).toEqual([[], 0])
  expect(listed.err).toContain('hooks could not start Backtrail')
  hook()
  expect(await snapshots()).toBe(1)
  expect((await run('list')).err).not.toContain('recorder')
})

test.each([
  ['deleted', (launcher) => fs.rmSync(launcher)],
  ['not executable', (launcher) => fs.chmodSync(launcher, 0o600)],
  [
    'from an earlier release, whose Node is gone',
    (launcher, state) => {
      fs.rmSync(join(state, 'recorder.json'))
      fs.writeFileSync(launcher, `#!/bin/sh\n/gone/node hook.js ${state} "$@" >/dev/null 2>&1\nexit 0\n`)
    },
  ],
])('a launcher that is %s is repaired and reported', async (_, damage) => {
  const { launcher, state, hook, snapshots, run } = await afterMove()
  damage(launcher, state)
  expect((await run('list')).err).toContain('hooks could not start Backtrail')
  hook()
  expect(await snapshots()).toBe(1)
})

test('a start writes nothing while the launcher is right, or while the recorder is off', async () => {
  const { run, state } = newUser()
  const stamps = () => stampOf(...filesAt(state))
  await run('--version')
  expect(fs.existsSync(state)).toBe(false)
  await run('record', 'on', 'claude-code', '--yes')
  const whileOn = stamps()
  await run('--version')
  expect(stamps()).toBe(whileOn)
  await run('record', 'off', '--yes')
  fs.rmSync(join(state, 'backtrail-hook'))
  const whileOff = stamps()
  await run('--version')
  expect(stamps()).toBe(whileOff)
  await run('record', 'on', 'claude-code', '--yes')
  expect((await run('list')).err).not.toContain('recorder')
})

test('a hook that gets no input is reported', async () => {
  const { run, state, inShell } = newUser()
  await run('record', 'on', 'claude-code', '--yes')
  expect(await inShell(`${quote(join(state, 'backtrail-hook'))} claude-code`)).toMatchObject({
    code: 0,
    out: '',
    err: '',
  })
  expect((await run('list')).err).toContain('gave them no input')
})
