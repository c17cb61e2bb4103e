import fs from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { sha256 } from '../../io/files.ts'
import { LIMITS } from '../../io/limits.ts'
import { extract } from '../../testing/fixtures.ts'
import { needs } from '../../testing/system.ts'
import { stoppingAtSwap } from '../testing/intercept.ts'
import { mixed } from '../testing/scenes.ts'
import { applyTicked, file, tree, world } from '../testing/world.ts'

const edit = (path, change) => fs.writeFileSync(path, change(fs.readFileSync(path, 'utf8')))

async function restoredOnce() {
  const w = world()
  w.put('a', 'old')
  await w.restore([file('a', 'new')])
  return w
}

// The archive holds a project and the journal that version 1 wrote for it. It must never be regenerated.
describe('a version 1 journal', () => {
  function opened() {
    const w = world()
    needs('file modes and owners')
    extract(join(import.meta.dirname, 'fixtures/version-1.tar.gz'), w.folder)
    for (const id of [1, 2, 3, 4])
      edit(w.inJournal('restores', `${id}.json`), (text) => text.replaceAll('/home/dev/project', w.root))
    return w
  }

  test('is listed', async () => {
    expect(await opened().restorer.list()).toMatchObject([
      { id: '4', title: 'Cut short', state: 'unfinished', files: 2, undoes: null },
      { id: '3', title: 'Redo: First', state: 'done', files: 4, undoes: '2' },
      { id: '2', title: 'Undo: First', state: 'undone', files: 4, undoes: '1' },
      { id: '1', title: 'First', state: 'done', files: 4, undoes: null },
    ])
  })

  test('is undone to the start', async () => {
    const w = opened()
    await w.undo()
    await w.undo('1')
    expect(w.tree()).toEqual({
      bystander: '644 keep',
      'doomed.sh': '755 #!/bin/sh\n',
      'edited.txt': '600 mine\r\n',
      link: 'link bystander',
    })
  })

  test('is finished', async () => {
    const w = opened()
    await w.finish('4')
    expect(w.tree()).toMatchObject({ 'edited.txt': '600 later\n', 'notes.md': '644 notes\n' })
    expect(Object.keys(w.tree()).filter((path) => path.endsWith('.tmp'))).toEqual([])
  })
})

test('only its owner can read the journal', async () => {
  const w = world()
  mixed.setUp(w)
  await w.restore(mixed.files)
  const kinds = Object.values(tree(w.home)).map((entry) => /^(folder )?\d+/.exec(entry)[0])
  expect(new Set(kinds)).toEqual(new Set(['folder 700', '600']))
})

test.each(['format.json', 'restores/1.json'])('a newer version in %s is refused and left alone', async (name) => {
  const w = await restoredOnce()
  const early = await w.prepare([file('b', 'x')])
  edit(w.inJournal(name), (text) => text.replace('"version":1', '"version":2'))
  const before = tree(w.folder)
  const attempts = [
    w.states,
    w.undo,
    () => w.prepare([]),
    () => applyTicked(early),
    () => w.restorer.prune({ olderThanDays: 0 }),
  ]
  for (const attempt of attempts)
    await expect(attempt()).rejects.toThrow(/journal format 2, .* up to 1\. Update Backtrail/)
  expect(tree(w.folder)).toEqual(before)
})

test.each([
  ['cut short', (text) => text.slice(0, 40)],
  ['naming a path as its hash', (text) => text.replace(sha256('old'), '../../a')],
])('a record %s is shown as unreadable, and blocks no new restore', async (_, damage) => {
  const w = await restoredOnce()
  edit(w.inJournal('restores/1.json'), damage)
  expect(await w.restorer.list()).toMatchObject([{ id: '1', title: expect.stringMatching(/^Unreadable: .*1\.json/) }])
  await expect(w.undo()).rejects.toThrow('The record of restore 1 cannot be read')
  await expect(w.restorer.prune({ olderThanDays: 0 })).rejects.toThrow('Nothing was pruned')
  expect((await w.restore([file('a', 'newer')])).id).toBe('2')
  await w.undo()
  expect(w.tree()).toEqual({ a: '644 new' })
})

test('a record too large to read again is never written', async () => {
  const w = world()
  await expect(w.restore([file('a', 'x')], { title: 'x'.repeat(LIMITS.fileBytes) })).rejects.toThrow('too many files')
  expect([w.tree(), await w.states()]).toEqual([{}, []])
})

describe('a damaged copy', () => {
  test('is never written back', async () => {
    const w = await restoredOnce()
    const early = await w.restorer.prepareUndo()
    fs.writeFileSync(w.inJournal('objects', sha256('old')), 'rot')
    await expect(w.undo()).rejects.toThrow(/^a: The backup .* is damaged/)
    await expect(applyTicked(early)).rejects.toThrow(/is damaged\. Nothing was changed/)
    expect(w.tree()).toEqual({ a: '644 new' })
  })

  test('is mended before it is relied on again', async () => {
    const w = await restoredOnce()
    fs.writeFileSync(w.inJournal('objects', sha256('new')), 'rot')
    await w.restore([file('a', 'newer')])
    await w.undo()
    expect(w.tree()).toEqual({ a: '644 new' })
  })
})

describe('prune', () => {
  test('forgets old restores, but no unfinished one and no content still needed', async () => {
    vi.useFakeTimers({ toFake: ['Date'] })
    onTestFinished(() => vi.useRealTimers())
    const w = await restoredOnce()
    await expect(stoppingAtSwap(2, () => w.restore([file('b', 'b'), file('c', 'c')]))).rejects.toThrow('stopped')
    vi.setSystemTime(Date.now() + 31 * 86_400_000)
    await w.restore([file('a', 'newer')])
    expect(await w.restorer.prune({ olderThanDays: 32 })).toEqual({ restores: 0, bytes: 0 })
    expect(await w.restorer.prune({ olderThanDays: 30 })).toEqual({ restores: 1, bytes: 'old'.length })
    expect(await w.states()).toEqual(['3 done', '2 unfinished'])
    await w.undo()
    await w.finish('2')
    expect(w.tree()).toEqual({ a: '644 new', b: '644 b', c: '644 c' })
  })

  test('at zero days leaves nothing, not even what a crash left behind', async () => {
    const w = await restoredOnce()
    for (const name of ['restores/7.lock', 'restores/7.json.tmp', 'restores/8.done', `objects/${sha256('')}.tmp`])
      fs.writeFileSync(w.inJournal(name), '')
    expect(await w.restorer.prune({ olderThanDays: 0 })).toEqual({ restores: 1, bytes: 6 })
    expect(Object.keys(tree(w.inJournal()))).toEqual(['format.json', 'lock', 'objects', 'restores'])
  })

  test('stops an undo that was previewed before it', async () => {
    const w = await restoredOnce()
    const stale = await w.restorer.prepareUndo()
    await w.restorer.prune({ olderThanDays: 0 })
    expect((await w.restore([file('b', 'old')])).id).toBe('1')
    await expect(applyTicked(stale)).rejects.toThrow('pruned since the preview')
  })

  test.each([-1, Number.NaN])('refuses an age of %d', async (olderThanDays) => {
    await expect(world().restorer.prune({ olderThanDays })).rejects.toThrow('must be 0 or more')
  })
})
