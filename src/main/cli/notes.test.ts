import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { addressOf, linkTo } from '../../shared/links.ts'
import { SESSION } from '../codecs/claude-code/testing/transcripts.ts'
import { newKeeper, turns } from '../keep/testing/keepers.ts'
import { recordedSession } from '../recorder/testing/sessions.ts'
import { notesRoute } from '../vault/notes.ts'

test('a star keeps a history, and its name, note and bookmarks are searched and outlast the original', async () => {
  const user = newKeeper()
  user.write(turns(2))
  await user.run('note', SESSION, 'the flaky\x1b[2J one', '--name', ' Needle \n hunt ', '--star')
  const { bookmarks } = await user.json('bookmark', SESSION, 'say-1', 'flaky here')
  user.deleteStore()
  expect(await user.json('list')).toMatchObject([
    { title: 'Needle hunt', toolTitle: 'question 0', starred: true, kept: true },
  ])
  expect(await user.json('search', 'FLAKY')).toMatchObject([
    { node: null, inNotes: true },
    { node: 'say-1', inNotes: true },
  ])
  expect(await user.json('search', 'needle')).toHaveLength(1)
  const { out } = await user.run(bookmarks[0].link)
  expect([out.includes('flaky here'), out.includes('\x1b[2J')]).toEqual([true, false])

  await user.run('bookmark', SESSION, 'say-1', '--remove')
  expect(await user.json('note', SESSION, '', '--name', '', '--no-star')).toMatchObject({
    title: 'question 0',
    starred: false,
    note: null,
    bookmarks: [],
  })
})

test('notes that cannot be read are named and never overwritten, and fields of later releases stay', async () => {
  const user = newKeeper()
  user.write(turns(1))
  await user.run('note', SESSION, 'first')
  const path = join(user.state, notesRoute({ source: 'claude-code', id: SESSION }))
  const stored = fs.readFileSync(path, 'utf8')
  fs.writeFileSync(path, `\ufeff${stored.replace('{', '{ "colour": "red",').replaceAll('\n', '\r\n')}`)
  expect(await user.json('note', SESSION, '--name', 'Mine')).toMatchObject({ note: 'first', title: 'Mine' })
  expect(fs.readFileSync(path, 'utf8')).toContain('"colour": "red"')
  for (const text of [stored.slice(0, -9), stored.replace('"version": 1', '"version": 2')]) {
    fs.writeFileSync(path, text)
    expect(await user.run('list')).toMatchObject({ code: 0, err: expect.stringContaining(path) })
    expect([(await user.run('note', SESSION, 'second')).code, fs.readFileSync(path, 'utf8')]).toEqual([1, text])
  }
})

test('a link holds any id, needs no quoting, and is refused when it is not whole', () => {
  const address = { source: 'zenith', id: 'a/b c?d#e', node: "v1 (it's) $HOME & 日期*" }
  expect(linkTo(address)).toMatch(/^backtrail:\/\/[\w%./-]+$/)
  expect(addressOf(linkTo(address))).toEqual(address)
  for (const link of ['backtrail://', 'backtrail://pi', 'backtrail://pi/%E0', 'backtrail://a/b/c/d', 'https://a/b/c/d'])
    expect(addressOf(link)).toBeNull()
})

test('review comments are listed, searched, resolved and bundled, without an ignored file’s lines', async () => {
  const sender = newKeeper()
  const receiver = newKeeper()
  const files = { '.gitignore': '.env\n', '.env': 'WORD=old\n', 'a.js': 'one\ntwo\n' }
  const session = recordedSession(files, { folder: sender.folder })
  await session.prompt('ask')
  await session.bash('work', 'sh work.sh', { runs: 'echo three >> a.js; echo WORD=open-sesame > .env' })
  await session.edit('edit', '.env', 'WORD', 'WORDS')
  session.finish()
  await sender.run('note', SESSION, 'Spell it out', '--on', 'a.js:2-3')
  const { note, comments } = await sender.json('note', SESSION, 'Not one', '--on', '.env:1')
  const first = { path: 'a.js', from: 2, to: 3, quote: ['two', 'three'], text: 'Spell it out' }
  expect([note, comments]).toMatchObject([null, [first, { quote: ['WORDS=open-sesame'] }]])
  for (const flags of [
    ['x', '--on', 'a.js:4'],
    ['x', '--on', 'a.js'],
    ['--on', 'a.js:1'],
    ['--remove', 'none'],
  ])
    expect(await sender.run('note', SESSION, ...flags)).toMatchObject({ code: 1, out: '' })
  expect((await sender.run('search', 'T O')).out).toMatch(/comment on a\.js:2-3.*comment on \.env:1/s)
  expect((await sender.run('note', SESSION, '--resolve', comments[1].id)).out).toMatch(/\.env:1.*resolved/)
  expect((await sender.run('note', SESSION, '--prompt')).out).toMatch(
    /^[^\n]+\n\na\.js:2-3\n```\ntwo\nthree\n```\nSpell it out\n$/,
  )

  const inBundle = ['--in', join(receiver.folder, 'sent.backtrail')]
  expect(await sender.json('export', SESSION, '-o', inBundle[1])).toMatchObject({ hasNotes: true })
  const withheld = { path: '.env', from: 1, quote: [], text: 'Not one', resolved: true }
  expect((await receiver.json('note', SESSION, ...inBundle)).comments).toMatchObject([first, withheld])
  expect((await receiver.json('note', SESSION, '--remove', comments[0].id, ...inBundle)).comments).toMatchObject([
    withheld,
  ])
})
