// A Claude Code store that was copied without its file-history folder.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { editCall } from '../codecs/claude-code/testing/file-calls.ts'
import { checkpoint, prompt, put, reply, SESSION, sessionOf } from '../codecs/claude-code/testing/transcripts.ts'
import { newUser } from '../testing/command.ts'

const BACKUPS = { 'large@v1': 'old\n', 'large@v2': 'new\n' }

/** The transcript holds the content of `small`, but not that of `large`. `kept` names the backups that are left. */
function userWith(kept = []) {
  const user = newUser()
  const cwd = join(user.folder, 'project')
  const large = put(join(cwd, 'large'), 'new\n')
  put(join(cwd, 'small'), 'two\n')
  const records = [
    checkpoint('ask', { large: 'large@v1' }),
    prompt('ask', 'Edit both'),
    editCall('edit-large', 'large', 'old\n', 'old', 'new', true),
    editCall('edit-small', 'small', 'one\n', 'one', 'two'),
    reply('done', 'Done.'),
    checkpoint('thank', { large: 'large@v2' }),
    prompt('thank', 'Thanks'),
    reply('end', 'Welcome.'),
  ]
  const dated = records.flat().map((record) => ({ ...record, timestamp: new Date().toISOString() }))
  const backups = Object.fromEntries(kept.map((name) => [name, BACKUPS[name]]))
  sessionOf(dated, { cwd, home: join(user.home, '.claude'), backups })
  return { ...user, large }
}

test.each([
  ['both backups are', []],
  ['the first backup is', ['large@v2']],
  ['the last backup is', ['large@v1']],
])('changes and diff go on where %s missing', async (_, kept) => {
  const { run, json } = userWith(kept)
  const changes = await json('changes', SESSION)
  expect(changes.patch).toContain('-one\n+two\n')
  expect(changes.files).toMatchObject([
    { path: 'large', change: 'modified', added: 1, removed: 1 },
    { path: 'small', change: 'modified', added: 1, removed: 1 },
  ])
  expect((await run('diff', SESSION, 'ask', 'end')).out).toContain('-one\n+two\n')
})

test('a file whose backup is missing is shown by its stated edits', async () => {
  const { run, large } = userWith()
  expect((await run('log', large, '-p')).out).toMatch(/- old\n.*\+ new\n/)
})

test('a restore of a file whose backup is missing is refused', async () => {
  const { run, large } = userWith()
  const { code, out, err } = await run('restore', SESSION, 'ask', 'large', '--yes')
  expect(code).not.toBe(0)
  expect(out + err).toContain('large@v1')
  expect(readFileSync(large, 'utf8')).toBe('new\n')
})
