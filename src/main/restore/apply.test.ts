import fs from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { LIMITS } from '../io/limits.ts'
import { needs } from '../testing/system.ts'
import { intercepting, stoppingAtSwap } from './testing/intercept.ts'
import { mixed } from './testing/scenes.ts'
import { absent, applyTicked, described, file, tree, world } from './testing/world.ts'

const ABC = ['a', 'b', 'c'].map((name) => file(name, 'new'))

function abcWorld() {
  const w = world()
  for (const { path } of ABC) w.put(path, 'old')
  return w
}

async function unfinished() {
  const w = abcWorld()
  await expect(stoppingAtSwap(2, () => w.restore(ABC))).rejects.toThrow('Restore 1 stopped after 1 of 3 files.')
  expect(w.tree()).toEqual({ a: '644 new', b: '644 old', c: '644 old' })
  return w
}

describe('apply', () => {
  test('writes exact bytes, only where ticked, and reports progress', async () => {
    const w = world()
    const bytes = Buffer.from([0xef, 0xbb, 0xbf, 13, 10, 0, 255, 254])
    const progress = []
    const prepared = await w.prepare([file('binary', bytes), file('empty', ''), file('unticked', 'x')])
    await prepared.apply(['binary', 'empty'], (done, total) => progress.push(`${done}/${total}`))
    expect(w.tree()).toEqual({ binary: described(bytes), empty: '644 ' })
    expect(progress).toEqual(['1/2', '2/2'])
  })

  test.each(
    Object.entries({
      'an edit that keeps size and time'(w) {
        const { mtime } = fs.statSync(w.at('dir/b'))
        w.put('dir/b', 'OLD')
        fs.utimesSync(w.at('dir/b'), mtime, mtime)
      },
      'a deletion': (w) => fs.rmSync(w.at('dir/b')),
      'a new mode': (w) => fs.chmodSync(w.at('dir/b'), 0o400),
      'a file where there was none': (w) => w.put('c', 'mine'),
      'an edit to a file that needed no change': (w) => w.put('same', 'mine'),
      'a folder swapped for a link'(w) {
        fs.renameSync(w.at('dir'), w.at('moved'))
        fs.symlinkSync('moved', w.at('dir'))
      },
    }),
  )('stops at %s since the preview', async (_, change) => {
    const w = world()
    for (const path of ['a', 'dir/b', 'same']) w.put(path, 'old')
    const prepared = await w.prepare([file('a', 'new'), file('dir/b', 'new'), file('c', 'new'), file('same', 'old')])
    change(w)
    const changed = w.tree()
    await expect(applyTicked(prepared)).rejects.toThrow(/changed since the preview|is a symbolic link/)
    expect([w.tree(), await w.states(), tree(w.inJournal('objects'))]).toEqual([changed, [], {}])
  })

  test('an edit made between two swaps is not overwritten', async () => {
    const w = abcWorld()
    const edit = (name, [, to]) => name === 'renameSync' && to === w.at('a') && w.put('b', 'mine')
    await expect(intercepting(edit, () => w.restore(ABC))).rejects.toThrow(/b has changed .* after 1 of 3 files/)
    expect(w.tree()).toEqual({ a: '644 new', b: '644 mine', c: '644 old' })
  })

  test('stops when the history yields other bytes than it did for the preview', async () => {
    const w = world()
    const versions = ['previewed', 'other']
    const read = async () => Buffer.from(versions.shift())
    await expect(w.restore([file('a', '', null, { read })])).rejects.toThrow("The history's copy of a has changed")
    expect(w.tree()).toEqual({})
  })

  test('of two restores at once, one wins whole', async () => {
    const w = abcWorld()
    const sides = ['left', 'right']
    const prepared = await Promise.all(sides.map((side) => w.prepare(ABC.map(({ path }) => file(path, side)))))
    const outcomes = await Promise.allSettled(prepared.map((one) => applyTicked(one)))
    expect(outcomes.map(({ status }) => status)).toEqual(['fulfilled', 'rejected'])
    expect(Object.values(w.tree())).toEqual(Array(3).fill('644 left'))
  })

  test('a hard link elsewhere keeps its content', async () => {
    const w = abcWorld()
    fs.linkSync(w.at('a'), w.at('twin'))
    fs.linkSync(w.at('a'), join(w.folder, 'far'))
    expect((await w.planned(ABC[0])).warnings).toEqual([expect.stringMatching(/hard links/)])
    await w.restore([ABC[0], file('twin', 'new')])
    expect(fs.readFileSync(join(w.folder, 'far'), 'utf8')).toBe('old')
  })

  test('the owner and group are kept', async () => {
    needs('file modes and owners')
    const w = abcWorld()
    const isRoot = process.getuid() === 0
    const owner = { uid: isRoot ? 1234 : process.getuid(), gid: isRoot ? 2345 : process.getgroups().at(-1) }
    for (const path of ['a', 'b']) fs.chownSync(w.at(path), owner.uid, owner.gid)
    await w.restore([ABC[0], absent('b')])
    expect(fs.statSync(w.at('a'))).toMatchObject(owner)
    await w.undo()
    expect(fs.statSync(w.at('b'))).toMatchObject(owner)
  })

  test('a file too large to load is journalled and comes back', async () => {
    const w = world()
    w.put('huge', '')
    fs.truncateSync(w.at('huge'), LIMITS.fileBytes)
    fs.appendFileSync(w.at('huge'), 'end')
    const prepared = await w.prepare([absent('huge')])
    expect(prepared.plan.files[0].warnings).toEqual([expect.stringMatching(/nowhere in the history/)])
    await expect(prepared.contents('huge')).rejects.toThrow(/over the limit/)
    await applyTicked(prepared)
    await w.undo()
    const end = await fs.createReadStream(w.at('huge'), { start: LIMITS.fileBytes }).toArray()
    expect(end.join()).toBe('end')
    fs.rmSync(w.folder, { recursive: true })
  })
})

describe('undo', () => {
  test('keeps later edits, for the undo of the undo to bring back', async () => {
    needs('file modes and owners')
    const w = abcWorld()
    await w.restore([...ABC, file('made/d', 'new')])
    w.put('a', 'later')
    w.put('made/d', 'later too')
    fs.chmodSync(w.at('made'), 0o700)
    const edited = w.tree()
    const prepared = await w.restorer.prepareUndo()
    expect(prepared.plan.files.map(({ warnings }) => warnings.length)).toEqual([1, 0, 0, 1])
    await applyTicked(prepared)
    expect(w.tree()).toEqual({ a: '644 old', b: '644 old', c: '644 old' })
    await w.undo()
    expect(w.tree()).toEqual(edited)
    expect(await w.restorer.list()).toMatchObject([
      { id: '3', title: 'Redo: Test', state: 'done', undoes: '2', files: 4, root: w.root },
      { id: '2', title: 'Undo: Test', state: 'undone', undoes: '1' },
      { id: '1', title: 'Test', state: 'done', undoes: null },
    ])
  })

  test('removes only the folders that the restore made and that are empty', async () => {
    const w = world()
    fs.mkdirSync(w.at('was'))
    await w.restore([file('was/made/a', 'x'), file('used/made/a', 'x')])
    w.put('used/mine', 'mine')
    await w.undo()
    expect(w.tree()).toEqual({ was: 'folder 755', used: 'folder 755', 'used/mine': '644 mine' })
  })

  test('never goes through a link that has appeared since', async () => {
    const w = world()
    await w.restore([file('made/sub/a', 'x')])
    fs.renameSync(w.at('made'), w.at('moved'))
    fs.rmSync(w.at('moved/sub/a'))
    fs.symlinkSync('moved', w.at('made'))
    const before = w.tree()
    expect((await w.undo()).notDone).toEqual([
      { path: 'made/sub/a', reason: expect.stringMatching(/made is a symbolic link/) },
    ])
    expect(await w.states()).toEqual(['1 done'])
    expect(w.tree()).toEqual(before)
  })

  test('a restore counts as undone only once all of it is', async () => {
    const w = abcWorld()
    await w.restore(ABC)
    expect(await (await w.restorer.prepareUndo()).apply([])).toEqual({ id: null, changed: [] })
    await (await w.restorer.prepareUndo()).apply(['a'])
    expect(await w.states()).toEqual(['2 done', '1 done'])
    await w.undo('1')
    expect(await w.undo('1')).toEqual({ id: null, changed: [] })
    expect(await w.states()).toEqual(['3 done', '2 done', '1 undone'])
    expect((await w.restorer.prepareUndo('1')).plan.warnings).toEqual(['Restore 1 has already been undone.'])
  })

  test('says when there is nothing to undo', async () => {
    const w = world()
    await expect(w.undo()).rejects.toThrow('There is no restore to undo.')
    await expect(w.undo('../1')).rejects.toThrow('There is no past restore ../1.')
  })
})

describe('an unfinished restore', () => {
  test('is mentioned by the next plan', async () => {
    const w = await unfinished()
    expect((await w.prepare(ABC)).plan.warnings).toEqual(['Restore 1 (Test) is unfinished.'])
  })

  test('is finished from the journal alone, and one undo takes back both halves', async () => {
    const w = await unfinished()
    expect(await w.finish('1')).toEqual({ id: '1', changed: [w.at('b'), w.at('c')] })
    expect(await w.states()).toEqual(['1 done'])
    await expect(w.finish('1')).rejects.toThrow('nothing to finish')
    await w.undo()
    expect(Object.values(w.tree())).toEqual(Array(3).fill('644 old'))
  })

  test('is finished around a file edited since', async () => {
    const w = await unfinished()
    w.put('b', 'mine')
    await expect((await w.restorer.prepareFinish('1')).apply(['b'])).rejects.toThrow('left as it is')
    await w.finish('1')
    expect(w.tree()).toEqual({ a: '644 new', b: '644 mine', c: '644 new' })
  })

  test('is rolled back around a file edited since', async () => {
    const w = await unfinished()
    w.put('b', 'mine')
    await w.undo()
    expect(w.tree()).toEqual({ a: '644 old', b: '644 mine', c: '644 old' })
    expect(await w.states()).toEqual(['2 done', '1 undone'])
  })

  test('cannot be finished or rolled back from a preview that is out of date', async () => {
    const w = await unfinished()
    const stale = [await w.restorer.prepareFinish('1'), await w.restorer.prepareUndo('1')]
    await w.undo()
    for (const prepared of stale) await expect(applyTicked(prepared)).rejects.toThrow('since the preview')
    expect(Object.values(w.tree())).toEqual(Array(3).fill('644 old'))
  })

  test('may be an undo, which finishes like any other', async () => {
    const w = world()
    mixed.setUp(w)
    const before = w.tree()
    await w.restore(mixed.files)
    await expect(stoppingAtSwap(2, () => w.undo())).rejects.toThrow('Restore 2 stopped')
    expect(await w.states()).toEqual(['2 unfinished', '1 done'])
    await w.finish('2')
    expect([w.tree(), await w.states()]).toEqual([before, ['2 done', '1 undone']])
  })
})
