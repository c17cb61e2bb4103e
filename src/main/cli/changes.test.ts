import { join } from 'node:path'
import { expect, test } from 'vitest'
import { newRun, numbered } from '../engine/testing/runs.ts'
import { newUser } from '../testing/command.ts'

const KEY = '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'

function messyRun() {
  const run = newRun({ large: numbered(40), notes: 'one\ntwo\n', 'old.js': numbered(9), '../outside': 'a\n' })
  run.prompt('first')
  run.edit('blind', 'large', 'line 20\n', `token = ${KEY}\n`, true)
  run.write('overwrite', 'notes', 'one\nthree\nfour\n')
  run.prompt('second')
  run.edit('away', '../outside', 'a', 'b')
  run.move('move', 'old.js', 'new.js')
  run.write('make', 'fresh', 'new\n')
  return { run, ...run.finish() }
}

test('changes lists the net change, the project first, and calls no existing file added', async () => {
  const { id, path, run } = messyRun()
  const user = newUser()
  const { files } = await user.json('changes', id, '--in', path)
  expect(files).toMatchObject([
    { path: 'fresh', change: 'added', added: 1, removed: 0 },
    { path: 'large', change: 'modified', added: 1, removed: 1, missing: expect.stringContaining('not known') },
    { path: 'new.js', from: 'old.js', change: 'renamed' },
    { path: 'notes', change: 'modified', added: 2, removed: 1 },
    { path: join(run.cwd, '../outside'), place: 'outside' },
  ])
  const turn = await user.run('changes', id, 'first', '--in', path)
  expect(turn.out).toContain('-two\n+three\n')
  expect(turn.out).toContain('# -line 20\n')
  expect(turn.out).not.toContain('fresh')
})

test('a write shows what it removed', async () => {
  const { id, path } = messyRun()
  const { nodes } = await newUser().json('show', id, '--in', path)
  expect(nodes.find((node) => node.id === 'overwrite').blocks[0].edits).toMatchObject([{ before: 'one\ntwo\n' }])
})

test.each([
  ['html', '>Changes</h2>', '>Conversation</h2>'],
  ['md', '## Changes', '## Graph'],
  ['json', '"changes": [', '"nodes": ['],
])('an export as %s opens with the changes, masked', async (format, start, end) => {
  const { id, path } = messyRun()
  const { out } = await newUser().run('export', id, '--format', format, '--in', path)
  const opening = out.slice(out.indexOf(start), out.indexOf(end))
  for (const part of ['renamed', 'three', 'line 20', 'masked secret']) expect(opening).toContain(part)
  expect(out).not.toContain(KEY)
})

test('revert previews, prints a conflict, and is undone', async () => {
  const { id, path, run } = messyRun()
  const user = newUser()
  const revert = (...args) => user.run('revert', id, ...args, '--in', path)
  expect((await revert('first', '--dry-run')).out).toContain('+ two')
  expect(run.onDisk('notes')).toBe('one\nthree\nfour\n')

  run.byHand('notes', 'three', 'mine')
  const refused = await revert('first', '--yes')
  expect(refused.code).toBe(1)
  expect(refused.out).toMatch(/mine.*three.*two/s)
  expect(run.onDisk('large')).toContain(KEY)

  expect((await revert('first', 'large', '--yes')).code).toBe(0)
  expect(run.onDisk('large')).toBe(numbered(40))
  await user.run('undo', '--yes')
  expect(run.onDisk('large')).toBe(run.text('large'))
})
