import { cpSync, mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { prompt, put, SESSION, sessionOf } from '../codecs/claude-code/testing/transcripts.ts'
import { encodeDirname } from '../codecs/locode/dirnames.ts'
import { newUser } from '../testing/command.ts'
import { newEngine } from '../testing/engine.ts'
import { scratchFolder } from '../testing/environment.ts'
import { factsOf, unpack } from '../testing/fixtures.ts'
import { EVERYDAY_FIXTURES } from '../testing/sources.ts'

const POSTER = '01KWVB9WK834XY6W5JMMK0XESY'

const idsOf = (histories) => histories.map(({ id }) => id).sort()
const idsIn = (...names) => idsOf(names.flatMap((name) => factsOf(name).histories))

test.each(EVERYDAY_FIXTURES)('a history of %s is found, once, from every level above it', async (name) => {
  const root = unpack(name)
  const [{ id, path }] = await newUser().json('list', '--in', root)
  for (let level = path; level !== dirname(root); level = dirname(level)) {
    const found = idsOf(await newEngine().list([level])).filter((each) => each === id)
    expect(found, level).toEqual([id])
  }
})

test('a parent folder gives every store below it, and places that overlap give each history once', async () => {
  const { json } = newUser()
  const parent = scratchFolder()
  const names = [...EVERYDAY_FIXTURES, 'lernie-exports', 'basis-file-store']
  const roots = names.map((name) => unpack(name, scratchFolder(parent)))
  expect(idsOf(await json('list', '--in', parent, '--in', roots[0]))).toEqual(idsIn(...names))
})

test('without --in, the default stores and the remembered places are read', async () => {
  const { json, home, state } = newUser()
  renameSync(join(unpack('claude-edits'), '.claude'), join(home, '.claude'))
  renameSync(join(unpack('locode-home'), '.locode'), join(home, '.locode'))
  put(join(state, 'settings.json'), JSON.stringify({ places: ['/gone/for/now', unpack('zenith-bundle')] }))
  expect(idsOf(await json('list'))).toEqual(idsIn('claude-edits', 'locode-home', 'zenith-bundle'))
})

test('a working folder finds its histories in the agents’ default folders, and no others', async () => {
  const { json, home, folder } = newUser({ ZENITH_DATA_DIR: join(unpack('zenith-datadir'), 'zenith') })
  const project = join(folder, 'café shop')
  const lookAlike = join(folder, 'caf_-shop')
  mkdirSync(project)
  sessionOf([prompt('p', 'Here')], { home: join(home, '.claude'), cwd: project })
  sessionOf([prompt('p', 'Elsewhere')], { home: join(home, '.claude'), cwd: lookAlike, id: SESSION.replace('1', '9') })
  const [rollout] = await json('list', '--in', unpack('locode-home'))
  cpSync(rollout.path, join(home, '.locode/sessions', encodeDirname(project), basename(rollout.path)))
  writeFileSync(join(project, 'renamed.zen'), `zenith version=1 doc-id="${POSTER}" {\n}\n`)

  expect(idsOf(await json('list', '--in', 'café shop'))).toEqual([POSTER, SESSION, rollout.id])
  expect(idsOf(await json('list', '--in', join(project, 'renamed.zen')))).toEqual([POSTER])
})

test.each([
  ['NFC', 'NFD'],
  ['NFD', 'NFC'],
])('a folder spelled in %s finds, groups and searches what was recorded in %s', async (opened, recorded) => {
  const { json, run, home, folder } = newUser()
  const [here, there] = [opened, recorded].map((form) => join(folder, 'café').normalize(form))
  const other = SESSION.replace('1', '9')
  mkdirSync(here)
  sessionOf([prompt('p', 'Needle')], { home: join(home, '.claude'), cwd: there })
  sessionOf([prompt('p', 'Needle')], { home: join(home, '.claude'), cwd: here, id: other })
  expect((await run('list')).out.match(/^\S.*/gm)).toHaveLength(1)
  expect(await json('search', 'needle', '--project', here)).toHaveLength(2)

  // locode stores a rollout under the exact bytes of its folder's path.
  const [rollout] = await json('list', '--in', unpack('locode-home'))
  cpSync(rollout.path, join(home, '.locode/sessions', encodeDirname(there), basename(rollout.path)))
  expect(idsOf(await json('list', '--in', here))).toEqual([SESSION, other, rollout.id])
})

test('of two copies of a history, the newer is read and the choice is reported', async () => {
  const [older, newer] = ['2026-01-01', '2026-02-01'].map((day) =>
    sessionOf([prompt('p', `On ${day}`, { timestamp: `${day}T09:00:00Z` })]),
  )
  const { out, err } = await newUser().run('show', SESSION, '--in', older.home, '--in', newer.home)
  expect(out).toMatch(/^On 2026-02-01/)
  expect(err).toContain(`2 stores contain ${SESSION}. Reading ${newer.path}`)
})
