import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { DEFAULT_PLACE } from '../../library/places.ts'
import { hostIn, libraryOf } from '../../library/testing/libraries.ts'
import { newUser } from '../../testing/command.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { openIn, unpack } from '../../testing/fixtures.ts'
import { opencode } from './index.ts'
import { DATA, TIDES, tides } from './testing/database.ts'

const refsOf = async (place, host) => (await libraryOf([place], { host })).all().map(({ ref }) => ref)

test('the variables move the folder and the database, and a channel’s database is read too', async () => {
  const { root, path, database } = tides()
  database.close()
  expect(await refsOf(DEFAULT_PLACE, hostIn(undefined, { XDG_DATA_HOME: join(root, '.local/share') }))).toHaveLength(2)
  const channel = join(root, DATA, 'opencode-beta.db')
  const moved = join(scratchFolder(), 'work.sqlite')
  fs.renameSync(path, channel)
  expect(await refsOf(DEFAULT_PLACE, hostIn(root, { XDG_DATA_HOME: '' }))).toHaveLength(2)
  fs.renameSync(channel, moved)
  const found = { path: moved, home: join(root, DATA) }
  expect(await refsOf(DEFAULT_PLACE, hostIn(root, { OPENCODE_DB: moved }))).toMatchObject([found, found])
})

test('a working folder finds its own sessions, and those of its subfolders', async () => {
  const { root, run } = tides()
  const project = scratchFolder()
  run("UPDATE session SET directory = ?, path = 'docs' WHERE id = ?", join(project, 'docs'), TIDES)
  expect((await refsOf(project, hostIn(root))).map(({ id }) => id)).toContain(TIDES)
  expect(await refsOf(scratchFolder(), hostIn(root))).toEqual([])
})

test('a row that does not parse is named, and costs only itself', async () => {
  const { root, path, message, part, run } = tides()
  message('m1', { role: 'user' })
  part('p1', 'm1', { type: 'text', text: 'Lost' })
  part('p2', 'm1', { type: 'text', text: 'Kept' })
  run("UPDATE part SET data = substr(data, 1, 9) WHERE id = 'p1'")
  const { graph } = await openIn(opencode, root, TIDES)
  expect(graph.problems).toMatchObject([{ file: path, node: 'm1', message: expect.stringContaining('The part p1') }])
  expect(graph.nodes.at(-1).label).toBe('Kept')
})

test('a file’s log has a subagent’s change once, though its parent’s trees show it too', async () => {
  const entries = await newUser().json('log', '/home/dev/app/child.txt', '--in', unpack('opencode-messy'))
  expect(entries.map(({ history, change }) => `${history.slice(0, 13)} ${change}`)).toEqual([
    'ses_d482deaee modified',
    'ses_d482deaee added',
  ])
})
