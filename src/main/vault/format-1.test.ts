import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { recordedObjects } from '../recorder/roots.ts'
import { newUser } from '../testing/command.ts'
import { newEngine } from '../testing/engine.ts'
import { extract } from '../testing/fixtures.ts'
import { has } from '../testing/system.ts'
import { collect } from './collect.ts'
import { keptObjects } from './copies/kept-log.ts'
import { Vault } from './vault.ts'

const FIXTURES = join(import.meta.dirname, 'fixtures')
const EXAMPLE = join(import.meta.dirname, '../../../resources/example')
const NOTES = {
  title: 'The wipe',
  note: 'Look at the rm\nIt took the plan.',
  bookmarks: [{ node: 'wipe', text: 'Here' }],
}

function userWith(fixture) {
  const user = newUser()
  extract(join(FIXTURES, fixture), user.folder)
  return user
}

/** Adds enough small packs and loose objects to make a collection merge the fixture's with them. */
async function mergePacks({ state }) {
  const vault = new Vault(state)
  const hashes = []
  for (const [batch, count] of [...Array(9).fill(40), ...Array(9).fill(30)].entries())
    await vault.withSharedLock((writer) => {
      for (let number = 0; number < count; number++) hashes.push(writer.put(Buffer.from(`${batch} ${number}`)))
      writer.flush()
    })
  await collect(vault, [recordedObjects(vault), keptObjects(vault), (live) => hashes.map((hash) => live.add(hash))], 0)
  expect([vault.objects.packs().length, vault.objects.looseHashes()]).toEqual([1, []])
}

async function patchOf(engine, id, paths) {
  const { patch, comments } = await engine.changes(await engine.open(id, paths), { of: 'history' }, true)
  return `${comments}${patch}`
}

const STATES = [
  ['as it was written', () => undefined],
  ['once its packs are merged', mergePacks],
]

test.each(STATES)(
  'a vault of format 1 opens whole %s: objects, modes, links and an ignored file',
  async (_, prepare) => {
    const { run, json, folder, state } = userWith('format-1.tar.gz')
    await prepare({ state })
    const [{ id }] = await json('list')
    expect(await run('verify')).toMatchObject({ code: 0, err: '' })
    expect((await json('record', 'status')).snapshots).toBe(4)

    expect((await run('restore', id, 'wipe', '--before', '--to', 'back', '--yes')).code).toBe(0)
    const back = (name) => join(folder, 'back', name)
    expect(fs.readdirSync(back('notes'))).toHaveLength(40)
    expect(fs.readFileSync(back('notes/7.md'), 'utf8')).toBe('note 7\r\n')
    expect(fs.readFileSync(back('.env'), 'utf8')).toBe('COLOUR=blue\n')
    if (has('file modes and owners')) expect(fs.statSync(back('run.sh')).mode & 0o100).toBe(0o100)
    expect(fs.readlinkSync(back('latest'))).toBe('notes/39.md')
    expect((await run('cat', id, 'wipe', 'run.sh', '--after')).out).toBe('echo two\n')
  },
)

test.each(STATES)('kept copies of every source, and notes, of format 1 open whole %s', async (_, prepare) => {
  const { run, json, state } = userWith('copies-and-notes-1.tar.gz')
  await prepare({ state })
  const kept = await json('list')
  expect([kept.length, new Set(kept.map(({ source }) => source)).size]).toEqual([16, 9])
  expect(kept[0]).toMatchObject({ ...NOTES, starred: true, kept: true })
  expect(await run('verify')).toMatchObject({ code: 0, err: '' })
  expect((await run('cat', '1111', 'wipe', '.env', '--before')).out).toBe('COLOUR=blue\n')
  const fromVault = newEngine(undefined, undefined, state)
  const fromExample = newEngine()
  for (const id of ['5e1f', '20261225T161409Z-199cff04', 'ses_', '01KX', '696f', '01a2c15c', '01a2c160']) {
    const patch = await patchOf(fromVault, id, undefined)
    expect([id, patch]).toEqual([id, await patchOf(fromExample, id, [EXAMPLE])])
    expect(patch).toContain('@@')
  }
  expect((await run('changes', '5e1f')).out).toContain('@@')
  expect(await json('keep', '--in', join(EXAMPLE, 'claude-code'))).toMatchObject({ forgotten: 1 })
})

test('a bundle of format 1 opens whole, with its recording and its notes', async () => {
  const { run, json } = newUser()
  const inBundle = ['--in', join(FIXTURES, 'format-1.backtrail')]
  expect(await json('list', ...inBundle)).toMatchObject([NOTES])
  expect(await run('verify', '1111', ...inBundle)).toMatchObject({ code: 0, err: '' })
  expect((await run('cat', '1111', 'wipe', 'plan.md', '--before', ...inBundle)).out).toBe('# Plan\r\n')
})

test('a comment is added to notes of format 1, and to those of a bundle of format 1, with nothing lost', async () => {
  const comment = ['note', '1111', 'Keep this', '--on', '.gitignore:1']
  const expected = { ...NOTES, comments: [{ path: '.gitignore', from: 1, text: 'Keep this' }] }
  expect(await userWith('copies-and-notes-1.tar.gz').json(...comment)).toMatchObject({ ...expected, starred: true })
  expect(await newUser().json(...comment, '--in', join(FIXTURES, 'format-1.backtrail'))).toMatchObject(expected)
})
