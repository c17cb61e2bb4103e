import { appendFileSync, copyFileSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { placeAt } from '../../library/discover.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { fixtureNames, refsIn, unpack } from '../../testing/fixtures.ts'
import { slashed } from '../../testing/system.ts'
import { locode } from './index.ts'
import { header, line, rolloutOf, text, user } from './testing/rollouts.ts'

test('a rollout is the same from every level above it', async () => {
  const root = unpack('locode-home')
  const [ref] = await refsIn(locode, root)
  for (let path = ref.path; path !== root; path = dirname(path)) expect(await refsIn(locode, path)).toContainEqual(ref)
})

test('a home is claimed whole, and only its sessions are its data', () => {
  const home = join(unpack('locode-home'), '.locode')
  expect(locode.detect(placeAt(home)).data).toEqual([join(home, 'sessions')])
})

test('a renamed rollout is known by its header', async () => {
  const folder = scratchFolder()
  copyFileSync(rolloutOf([header()]), join(folder, 'from a colleague.txt'))
  expect(await refsIn(locode, folder)).toMatchObject([{ id: 'sess-1-1', project: '/home/dev/shop' }])
})

test('one rollout brings the sessions that it spawned, even in a cycle', async () => {
  const path = rolloutOf([header({ parent_id: 'b' })])
  const folder = dirname(path)
  rolloutOf([header({ session_id: 'b', parent_id: 'sess-1-1' })], { folder, id: 'b' })
  rolloutOf([header({ session_id: 'c' })], { folder, id: 'c' })
  expect((await refsIn(locode, path)).map(({ id }) => id)).toEqual(['sess-1-1', 'b'])
})

test('other stores are not claimed, Codex’s rollouts included', async () => {
  const root = scratchFolder()
  for (const name of fixtureNames().filter((name) => !name.startsWith('locode'))) unpack(name, root)
  const codex = [
    line('session_meta', { id: '0199', session_id: '0199', cwd: '/x', cli_version: '0.50.0' }),
    line('response_item', { type: 'message', role: 'user', content: [] }),
  ]
  rolloutOf(codex, { folder: join(root, '.codex/sessions/2026/08/01'), id: '0199' })
  expect(await refsIn(locode, root)).toEqual([])
})

test('an empty file and a link to outside are not histories', async () => {
  const folder = dirname(rolloutOf([header()]))
  const outside = rolloutOf([header({ session_id: 'outside' })])
  writeFileSync(join(folder, 'rollout-empty.jsonl'), '')
  symlinkSync(outside, join(folder, 'rollout-link.jsonl'))
  const sessions = join(scratchFolder(), 'sessions')
  mkdirSync(sessions)
  symlinkSync(dirname(outside), join(sessions, '+outside'))
  expect(await refsIn(locode, folder)).toMatchObject([{ id: 'sess-1-1' }])
  expect(await refsIn(locode, sessions)).toEqual([])
})

test('without a header, the names give the id and the project', async () => {
  const [ref] = await refsIn(locode, rolloutOf([user(text('hi'))]))
  expect(ref).toMatchObject({ id: 'sess-1-1', project: '/home/dev/shop' })
  expect((await locode.open(ref)).graph).toMatchObject({ resume: null, problems: [{ line: 1 }] })
})

test('a working folder is looked up by its encoded name, hashed or not', async () => {
  const sessions = join(unpack('locode-torn'), 'sessions')
  const refs = await refsIn(locode, sessions)
  const at = (path, cwd) => locode.lookUp(locode.detect(placeAt(path)), { path: cwd, names: new Set() })
  for (const { project, path } of refs) {
    const expected = refs.filter((ref) => ref.project === project)
    expect([await at(sessions, project), await at(dirname(path), project)]).toEqual([expected, expected])
  }
  expect(await at(sessions, '/home/dev')).toEqual([])
})

test('the default place follows LOCODE_HOME unless it is empty', () => {
  const at = (LOCODE_HOME) => slashed(locode.defaultPlaces({ env: { LOCODE_HOME }, home: '/h', platform: 'linux' }))
  expect([at('/l'), at('')]).toEqual([['/l/sessions'], ['/h/.locode/sessions']])
})

test('the stamp follows the file', async () => {
  const path = rolloutOf([header()])
  const [ref] = await refsIn(locode, path)
  expect(await locode.restamp(ref)).toEqual(ref)
  appendFileSync(path, user(text('hi')))
  expect((await locode.restamp(ref)).stamp).not.toBe(ref.stamp)
  rmSync(path)
  expect(await locode.restamp(ref)).toBeNull()
})
