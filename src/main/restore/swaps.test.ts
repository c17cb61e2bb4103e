// Files that take the place of others: a file for a folder, a folder for a file, and a name in another case.

import fs from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { scratchFolder } from '../testing/environment.ts'
import { needs } from '../testing/system.ts'
import { ignoreCaseIn } from './testing/caseless.ts'
import { intercepting, isWrite, systemError } from './testing/intercept.ts'
import { absent, applyTicked, file, link, tree, world } from './testing/world.ts'

const SCENES = {
  'a file becomes a folder': {
    setUp: (w) => w.put('x', 'old', 0o600),
    files: [file('x/deep/a', 'a'), file('x/b', 'b'), absent('x')],
    after: { x: 'folder 755', 'x/deep': 'folder 755', 'x/deep/a': '644 a', 'x/b': '644 b' },
  },
  'a folder becomes a file': {
    setUp(w) {
      w.put('x/deep/a', 'a')
      fs.mkdirSync(w.at('x/empty'), 0o700)
    },
    files: [file('x', 'new'), absent('x/deep/a')],
    after: { x: '644 new' },
  },
  'an empty folder becomes a file': {
    setUp: (w) => fs.mkdirSync(w.at('x'), 0o700),
    files: [file('x', 'new')],
    after: { x: '644 new' },
  },
  'a link becomes a folder': {
    setUp: (w) => fs.symlinkSync('..', w.at('x')),
    files: [file('x/a', 'a'), absent('x')],
    after: { x: 'folder 755', 'x/a': '644 a' },
  },
  'a folder becomes a link': {
    setUp: (w) => w.put('x/a', 'a'),
    files: [link('x', 'elsewhere'), absent('x/a')],
    after: { x: 'link elsewhere' },
  },
  'a file’s name changes case': {
    isCaseless: true,
    setUp: (w) => w.put('button.js', 'same'),
    files: [file('Button.js', 'same'), absent('button.js')],
    after: { 'Button.js': '644 same' },
  },
  'a folder’s name changes case': {
    isCaseless: true,
    setUp(w) {
      needs('file modes and owners')
      w.put('lib/a', 'old')
      fs.chmodSync(w.at('lib'), 0o700)
    },
    files: [file('Lib/a', 'new'), file('Lib/b', 'b'), absent('lib/a')],
    after: { Lib: 'folder 700', 'Lib/a': '644 new', 'Lib/b': '644 b' },
  },
}

describe.each(Object.keys(SCENES))('%s', (name) => {
  const { setUp, files, after, isCaseless } = SCENES[name]
  function worlds() {
    const folder = scratchFolder()
    if (isCaseless) ignoreCaseIn(folder)
    return () => {
      const w = world(fs.mkdtempSync(join(folder, 'w')))
      setUp(w)
      return w
    }
  }

  test('is done once, undone and redone', async () => {
    const w = worlds()()
    const before = w.tree()
    expect((await w.restore(files)).notDone).toBeUndefined()
    expect(w.tree()).toEqual(after)
    expect(await w.restore(files)).toEqual({ id: null, changed: [] })
    await w.undo()
    expect(w.tree()).toEqual(before)
    await w.undo()
    expect(w.tree()).toEqual(after)
  })

  test.each(['undo', 'finish'])(
    'after a crash at any write, %s settles it',
    async (way) => {
      const newWorld = worlds()
      let unfinished = 0
      for (let nth = 1, writes = nth; writes >= nth - 1; nth++) {
        const w = newWorld()
        const before = w.tree()
        const prepared = await w.prepare(files)
        writes = 0
        // Writes are counted from the first one in the project. From the nth on, all fail.
        const crash = (call, args) => {
          const hasBegun = writes > 0 || args.some((arg) => String(arg).startsWith(w.root))
          if (isWrite(call, args) && hasBegun && ++writes >= nth) throw systemError('EIO')
        }
        await intercepting(crash, () => applyTicked(prepared)).catch(() => {})
        if ((await w.states())[0] !== '1 unfinished') continue
        unfinished++
        expect((await w[way]('1')).notDone).toBeUndefined()
        expect(w.tree(), `after a crash at write ${nth}`).toEqual(way === 'undo' ? before : after)
        if (way === 'finish') await w.undo('1')
        expect(w.tree(), `undone after a crash at write ${nth}`).toEqual(before)
      }
      expect(unfinished).toBeGreaterThan(4)
    },
    120_000,
  )
})

describe('a file that cannot take its place', () => {
  const notDone = (result) => result.notDone.map(({ path }) => path)

  test('is left out where the folder holds other work, and the rest is written', async () => {
    const w = world()
    w.put('x/agents', 'a')
    w.put('x/mine', 'mine')
    const result = await w.restore([file('x', 'new'), absent('x/agents'), file('other', 'o')])
    expect(result.notDone).toEqual([{ path: 'x', reason: expect.stringContaining(w.at('x/mine')) }])
    expect(w.tree()).toEqual({ x: 'folder 755', 'x/mine': '644 mine', other: '644 o' })
  })

  test('is left out behind a linked folder, and nothing beyond the link changes', async () => {
    const w = world()
    w.put('../outside/a', 'theirs')
    fs.symlinkSync('../outside', w.at('x'))
    const result = await w.restore([absent('x/a'), file('x/b', 'b'), file('other', 'o')])
    expect([result.changed, notDone(result)]).toEqual([[w.at('other')], ['x/a', 'x/b']])
    expect(tree(w.at('../outside'))).toEqual({ a: '644 theirs' })
  })

  test('keeps its old name, where a renamed folder holds other work', async () => {
    const w = world()
    ignoreCaseIn(w.root)
    w.put('lib/a', 'a')
    w.put('lib/mine', 'mine')
    const before = w.tree()
    expect(notDone(await w.restore([file('Lib/a', 'a'), absent('lib/a')]))).toEqual(['Lib/a', 'lib/a'])
    expect(w.tree()).toEqual(before)
  })

  test('waits for a deletion that the user must ask for', async () => {
    const w = world()
    w.put('x', 'doubted')
    const prepared = await w.prepare([file('x/a', 'a'), { ...absent('x'), doubt: { isLikely: true, reason: 'Hm.' } }])
    expect(notDone(await applyTicked(prepared))).toEqual(['x/a'])
    await expect(prepared.apply(['x/a'])).rejects.toThrow('x is in the way')
    await prepared.apply(['x/a', 'x'])
    expect(w.tree()).toEqual({ x: 'folder 755', 'x/a': '644 a' })
  })

  test('stops the restore untouched if the folder gained a file after the preview', async () => {
    const w = world()
    w.put('x/a', 'a')
    const prepared = await w.prepare([file('x', 'new'), absent('x/a')])
    w.put('x/mine', 'mine')
    const before = w.tree()
    await expect(applyTicked(prepared)).rejects.toThrow(/changed since the preview. Nothing was changed/)
    expect(w.tree()).toEqual(before)
  })
})
