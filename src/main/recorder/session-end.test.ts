import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { SESSION } from '../codecs/claude-code/testing/transcripts.ts'
import { newUser } from '../testing/command.ts'
import { SH } from '../testing/system.ts'
import { recordedSession } from './testing/sessions.ts'

async function withRecorder() {
  const user = newUser()
  await user.run('record', 'on', 'claude-code', '--yes')
  const session = recordedSession({ 'drafts/plan.md': 'weeks of work\n' }, { folder: user.folder })
  const path = join(user.home, '.claude/settings.json')
  const settings = JSON.parse(fs.readFileSync(path, 'utf8'))
  const input = JSON.stringify({ hook_event_name: 'SessionEnd', session_id: SESSION, cwd: session.root })
  const end = () =>
    execFileSync(SH, ['-c', settings.hooks.SessionEnd[0].hooks[0].command], { input, env: { HOME: user.home } })
  return { user, session, path, settings, end }
}

test('what an interrupted command deleted comes back once the session has ended', async () => {
  const { user, session, end } = await withRecorder()
  await session.prompt('ask')
  await session.bash('wipe', 'rm -rf dr*', { hooks: ['before'] })
  end()
  expect((await user.run('revert', session.finish(), 'ask', '--yes')).code).toBe(0)
  expect(session.onDisk('drafts/plan.md')).toBe('weeks of work\n')
})

test('the end of a session without an open turn takes no snapshot', async () => {
  const { user, session, end } = await withRecorder()
  end()
  await session.prompt('ask')
  await session.say('done')
  session.byHand('echo mine > notes.md')
  end()
  expect((await user.json('record', 'status')).snapshots).toBe(2)
})

test('the hooks of an earlier release are left as they are, and count as working', async () => {
  const { user, path, settings } = await withRecorder()
  const earlier = JSON.stringify({ hooks: { ...settings.hooks, SessionEnd: undefined } })
  fs.writeFileSync(path, earlier)
  const [tool] = (await user.json('record', 'status')).tools
  expect(tool).toMatchObject({ isOn: true, notes: [expect.stringContaining('newer hooks')] })
  expect((await user.run('list')).err).not.toContain('recorder')
  expect(fs.readFileSync(path, 'utf8')).toBe(earlier)
})
