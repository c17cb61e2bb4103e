import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { addressOf, linkTo } from '../../shared/links.ts'
import { SESSION } from '../codecs/claude-code/testing/transcripts.ts'
import { newKeeper, turns } from '../keep/testing/keepers.ts'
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
