// What the commands say of a history that ran with no snapshots.
import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { put, SESSION } from '../../codecs/claude-code/testing/transcripts.ts'
import { newThread } from '../../codecs/codex/testing/threads.ts'
import { recordedSession } from '../../recorder/testing/sessions.ts'
import { newUser } from '../../testing/command.ts'

const turnOn = (user, source = 'claude-code') => user.run('record', 'on', source, '--yes')
const unrecorded = async (user, name = SESSION) => (await user.json('show', name, '--brief')).unrecorded

async function play(user, { isHooked = false, id = SESSION } = {}) {
  const session = recordedSession({ 'a.txt': 'a\n' }, { folder: user.folder, id })
  await session.prompt('ask')
  await session.bash(`wipe-${id}`, 'rm a.txt')
  await session.say('done')
  if (!isHooked) fs.rmSync(join(user.state, 'vault/recordings'), { recursive: true })
  return { path: session.finish(), root: session.root }
}

test('`show`, `changes` and `list` name the setting that turned the hooks off', async () => {
  const user = newUser()
  await turnOn(user)
  const { root } = await play(user)
  expect(await unrecorded(user)).toContain('sandbox')
  const settings = put(join(root, '.claude/settings.json'), '{ "disableAllHooks": true }')
  const cause = `disableAllHooks in ${settings}`
  expect((await user.run('show', SESSION)).out).toContain(`took no snapshots of this history. ${cause}`)
  expect((await user.json('changes', SESSION)).notes.at(-1)).toContain(cause)
  expect((await user.run('list')).err).toContain(`latest Claude Code session. ${cause}`)
  put(join(root, '.claude/settings.local.json'), '{ "disableAllHooks": false }')
  expect(await unrecorded(user)).toContain('sandbox')

  await play(user, { isHooked: true, id: SESSION.replace(/^./, 'f') })
  expect((await user.run('list')).err).toBe('')
  expect(await unrecorded(user)).toContain('sandbox')
})

test('a launcher that was broken meanwhile is the cause', async () => {
  const user = newUser()
  await turnOn(user)
  fs.rmSync(join(user.state, 'backtrail-hook'))
  await play(user)
  expect(await unrecorded(user)).toContain('could not start Backtrail')
})

test('for Codex the likely cause is trust', async () => {
  const user = newUser()
  await turnOn(user, 'codex')
  const thread = newThread({ 'a.txt': 'a\n' }, { folder: user.home, now: Date.now })
  thread.prompt('Tidy up')
  thread.run('call_rm', 'rm a.txt', () => {})
  thread.answer()
  expect(await unrecorded(user, thread.id)).toContain('/hooks')
})

test('`list` reports settings that turn all hooks off, or that can no longer be parsed', async () => {
  const user = newUser()
  await turnOn(user)
  const path = join(user.home, '.claude/settings.json')
  const text = fs.readFileSync(path, 'utf8')
  put(path, text.replace('{', '{"disableAllHooks": true,'))
  expect((await user.run('list')).err).toContain('broken for Claude Code. disableAllHooks')
  put(path, `${text},`)
  expect((await user.run('list')).err).toMatch(/broken for Claude Code.*cannot be parsed/)
})

test.each([
  ['ran before the recorder was on', async (user) => void [await play(user), await turnOn(user)]],
  ['ran while it was on for another agent', async (user) => void [await turnOn(user, 'pi'), await play(user)]],
  ['was recorded', async (user) => void [await turnOn(user), await play(user, { isHooked: true })]],
  [
    'ran while it was off for a time',
    async (user) => {
      await turnOn(user)
      await user.run('record', 'off', '--yes')
      await play(user)
      await turnOn(user)
    },
  ],
  [
    'was forgotten',
    async (user) => {
      await turnOn(user)
      await play(user, { isHooked: true })
      expect((await user.json('forget', SESSION, '--yes')).recordings).toBe(1)
    },
  ],
  [
    'is in a store from elsewhere',
    async (user) => {
      await turnOn(user)
      const copy = join(user.folder, `${SESSION}.jsonl`)
      fs.renameSync((await play(user)).path, copy)
      return copy
    },
  ],
  ...[
    ['ran in a folder of another machine', () => '/home/colleague/shop'],
    ['ran in the home folder', (user) => user.home],
  ].map(([title, folderOf]) => [
    title,
    async (user) => {
      await turnOn(user)
      const { path, root } = await play(user)
      put(path, fs.readFileSync(path, 'utf8').replaceAll(root, folderOf(user)))
    },
  ]),
])('no alarm for a history that %s', async (_, arrange) => {
  const user = newUser()
  expect(await unrecorded(user, await arrange(user))).toBeNull()
  expect((await user.run('list')).err).not.toContain('recorder')
})
