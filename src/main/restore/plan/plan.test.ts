import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { Refusal } from '../../../shared/errors.ts'
import { isWithin } from '../../io/files.ts'
import { propertyRuns } from '../../testing/codec-suite.ts'
import { makeFifo, needs } from '../../testing/system.ts'
import { whyFolderIsNeeded } from '../index.ts'
import { intercepting, isWrite, systemError } from '../testing/intercept.ts'
import { mixed } from '../testing/scenes.ts'
import { absent, applyTicked, described, file, link, tree, world } from '../testing/world.ts'
import { badNames } from './names.ts'
import { place, withoutSystemLink } from './placement.ts'

const NOWHERE = 'The content on disk is found nowhere in the history. Undo brings it back.'

const FOREIGN_FOLDER = process.platform === 'win32' ? '/home/dev' : 'C:\\dev'

describe('the plan', () => {
  test('says what happens to each file, and making it writes nothing', async () => {
    const w = world()
    mixed.setUp(w)
    const before = tree(w.folder)
    const writes = []
    const prepared = await intercepting(
      (name, args) => isWrite(name, args) && writes.push(name),
      () => w.prepare([...mixed.files, file('bystander', 'keep', null, { origin: 'derived' })]),
    )
    expect(prepared.plan).toMatchObject({ title: 'Test', root: w.root, warnings: [] })
    expect(prepared.plan.files.map(({ target, action, origin }) => [target, action, origin])).toEqual([
      [w.at('edited.txt'), 'replace', 'recorded'],
      [w.at('doomed.sh'), 'delete', 'recorded'],
      [w.at('new/deep/run'), 'create', 'recorded'],
      [w.at('link'), 'replace', 'recorded'],
      [w.at('bystander'), 'unchanged', 'derived'],
    ])
    const sides = async (path) => Object.values(await prepared.contents(path)).map((bytes) => bytes && String(bytes))
    expect(await sides('edited.txt')).toEqual(['mine\r\n', 'theirs\r\n'])
    expect(await sides('doomed.sh')).toEqual(['#!/bin/sh\n', null])
    expect(await sides('link')).toEqual(['bystander', 'edited.txt'])
    expect(await w.states()).toEqual([])
    expect([writes, tree(w.folder)]).toEqual([[], before])
  })

  test('warns of content that the history lacks', async () => {
    const w = world()
    for (const name of ['known', 'unknown', 'doomed', 'same']) w.put(name, name)
    const files = [file('known', 'x'), file('unknown', 'x'), absent('doomed'), file('same', 'same'), file('new', 'x')]
    const { plan } = await w.prepare(files, { inHistory: async (path, bytes) => `${path} ${bytes}` === 'known known' })
    expect(plan.files.map(({ warnings }) => warnings)).toEqual([[], [NOWHERE], [NOWHERE], [], []])
  })

  test('leaves harness files and outside paths unticked unless picked', async () => {
    const w = world()
    const outside = join(w.folder, 'elsewhere/notes')
    const files = [
      file('a', 'x'),
      file(w.at('b'), 'x'),
      file('goal.md', 'x', null, { harness: true }),
      file(outside, 'x'),
    ]
    expect((await w.restore(files)).changed).toEqual([w.at('a'), w.at('b')])
    const picked = new Set(['goal.md', outside])
    expect((await w.restore(files, { picked })).changed).toEqual([w.at('goal.md'), outside])
    await w.undo()
    expect(fs.existsSync(dirname(outside))).toBe(false)
  })

  test('one bad blob refuses the restore and is named, until it is unticked', async () => {
    const w = world()
    const read = () => Promise.reject(new Refusal('Object 1234 has the wrong hash.'))
    const prepared = await w.prepare([file('good', 'x'), file('bad', 'x', null, { read })])
    await expect(applyTicked(prepared)).rejects.toThrow('bad: Object 1234 has the wrong hash.\nNothing was changed.')
    await expect(prepared.apply(['good', 'typo'])).rejects.toThrow('typo: The file is not in the plan.')
    expect(tree(w.folder)).toEqual({ project: 'folder 755' })
    await prepared.apply(['good'])
    expect(w.tree()).toEqual({ good: '644 x' })
  })

  test("asks the source whether a target is another document's", async () => {
    const w = world()
    w.put('a.zen', 'other id')
    const refuseTarget = (current) => ({ reason: `It holds ${current}.`, isCertain: true })
    const { plan } = await w.prepare([file('a.zen', 'x'), file('b.zen', 'x')], { refuseTarget })
    expect(plan.files.map(({ refusal }) => refusal)).toEqual(['It holds other id.', null])
  })

  test('leaves out a target that may be another document’s, unless it is named', async () => {
    const w = world()
    for (const name of ['a.zen', 'b.zen']) w.put(name, 'no id')
    const refuseTarget = () => ({ reason: 'It has no id.', isCertain: false })
    const { plan } = await w.prepare([file('a.zen', 'x'), file('b.zen', 'x')], {
      refuseTarget,
      picked: new Set(['b.zen']),
    })
    expect(plan.files).toMatchObject([
      { selected: false, refusal: null, blocked: expect.stringContaining('To replace the file anyway') },
      { selected: true, refusal: null, blocked: undefined, warnings: ['It has no id.'] },
    ])
  })
})

describe('where it writes', () => {
  test.each([
    ['../escaped', /"\.\."/],
    ['a/../../escaped', /"\.\."/],
    ['/a/../b', /"\.\."/],
    ['.git', /\.git/],
    ['sub/.git/hooks/pre-commit', /\.git/],
    ['.GIT/config', /\.git/],
    ['.git. /config', /\.git/],
    ['GIT~1/config', /\.git/],
    ['.g\u200cit/config', /\.git/],
    ['', /has no file name/],
    ['./', /has no file name/],
    ['a\0b', /character/],
    ['a\ud800', /character/],
    ['x'.repeat(256), /too long/],
    ['C:\\Users\\dev\\a', /another operating system/],
    ['store/a', /contains histories/],
    ['store', /contains histories/],
    ['pipe', /pipe/],
  ])('refuses %j', async (path, reason) => {
    const w = world()
    w.put('store/log', 'x')
    makeFifo(w.at('pipe'))
    fs.symlinkSync(w.at('store'), join(w.folder, 'alias'))
    const before = tree(w.folder)
    for (const source of [file(path, 'x'), absent(path)]) {
      const prepared = await w.prepare([source], { stores: [join(w.folder, 'alias')] })
      await expect(prepared.apply([path])).rejects.toThrow(reason)
      await expect(prepared.contents(path)).rejects.toThrow(reason)
    }
    expect(tree(w.folder)).toEqual(before)
  })

  test('accepts names that only look odd', async () => {
    needs('POSIX file names')
    const w = world()
    const names = [
      '.gitignore',
      '.github/ci',
      '..a',
      'a..',
      'back\\slash',
      'caf\u00e9 \n',
      '__proto__',
      'x'.repeat(255),
    ]
    expect((await w.restore(names.map((name) => file(name, 'x')))).changed).toEqual(names.map(w.at))
    await w.undo()
    expect(w.tree()).toEqual({})
  })

  test.each(['a:b', 'a\\..\\b', 'NUL', 'com1.txt', 'a.', 'a '])('refuses %j on Windows alone', (name) => {
    expect([badNames([name], 'win32'), badNames([name], 'linux')]).toEqual([expect.stringMatching(/Windows/), null])
  })

  test('takes a name with a tilde and a digit on Windows', () => {
    expect(badNames(['notes~1.md'], 'win32')).toBeNull()
  })

  test('a chosen folder does not open the way into .git, a store or the journal', async () => {
    const w = world()
    fs.mkdirSync(w.at('.git'))
    fs.symlinkSync('.git', w.at('innocent'))
    for (const root of [w.at('innocent'), w.at('store/new'), w.inJournal('objects')]) {
      const { refusal } = await w.planned(file('a', 'x'), { root, inPlace: false, stores: [w.at('store')] })
      expect(refusal).toMatch(/into \.git|contains histories/)
    }
  })

  test('a chosen folder is created, takes in outside paths, and goes with the undo', async () => {
    const w = world()
    const files = [file('a', '1'), file(join(w.folder, 'far'), '2'), file('C:\\Users\\b', '3')]
    const options = { root: w.at('to/here'), inPlace: false, picked: new Set(files.map(({ path }) => path)) }
    const inside = ['a', join('outside-project', w.folder.replace(':', ''), 'far'), 'outside-project/C/Users/b']
    expect((await w.restore(files, options)).changed).toEqual(inside.map((path) => w.at(`to/here/${path}`)))
    await w.undo()
    expect(w.tree()).toEqual({})
  })

  test('no path that is accepted leaves a chosen folder', () => {
    const piece = fc.constantFrom('..', '.', '/', '//', '\\', '\\\\', 'C:', 'a', '.git', ' ', '~')
    const property = fc.property(fc.string({ unit: piece }), (path) => {
      const { target, refusal } = place(path, { root: '/to', givenRoot: '/to', inPlace: false })
      return refusal !== null || (target !== '/to' && isWithin('/to', target) && !target.split('/').includes('.git'))
    })
    fc.assert(property, propertyRuns(2000))
  })

  test('the project itself may be reached by a link', async () => {
    const w = world()
    const root = join(w.folder, 'alias')
    fs.symlinkSync(w.root, root)
    const { changed } = await w.restore([file('a', 'x'), file(join(root, 'b'), 'x')], { root })
    expect(changed).toEqual([w.at('a'), w.at('b')])
  })

  test('a snapshot cannot lay a link and then write through it', async () => {
    const w = world()
    const { plan } = await w.prepare([link('a', w.folder), file('a/b', 'x'), file('c', '1'), file('./c', '2')])
    expect(plan.files.map(({ refusal }) => refusal)).toEqual([
      ...Array(2).fill('a cannot be both a file and the folder of a/b.'),
      'On this disk, this path is the same file as ./c.',
      'On this disk, this path is the same file as c.',
    ])
    expect(plan.files[0].warnings).toEqual([`The file is a symbolic link to ${w.folder}, outside the folder.`])
  })

  test('names that differ in case or accents collide only on a disk that ignores the difference', async () => {
    const w = world()
    w.put('probe', 'x')
    const files = ['README', 'readme', 'caf\u00e9', 'cafe\u0301', 'Lib', 'lib/a', 'fine'].map((name) =>
      file(name, name),
    )
    const refused = async () => (await w.prepare(files)).plan.files.filter(({ refusal }) => refusal).length
    expect(await refused()).toBe(fs.existsSync(w.at('PROBE')) ? 6 : 0)
    const { lstatSync } = fs
    const caseless = vi
      .spyOn(fs, 'lstatSync')
      .mockImplementation((path, options) => lstatSync(basename(path) === 'PROBE' ? w.at('probe') : path, options))
    onTestFinished(() => caseless.mockRestore())
    expect(await refused()).toBe(6)
  })

  test('a locked file of a store stops no plan, and is still protected', async () => {
    const w = world()
    w.put('agent.db-shm', 'x')
    const locked = w.at('agent.db-shm')
    const { plan } = await intercepting(
      (name, [path]) => {
        if (name === 'realpathSync' && path === locked) throw systemError('EBUSY')
      },
      () => w.prepare([file('a', 'x'), file('agent.db-shm', 'y')], { stores: [locked] }),
    )
    expect(plan.files.map(({ refusal }) => refusal)).toEqual([null, expect.stringContaining('contains histories')])
  })

  test('says why a folder must be chosen', async () => {
    const w = world()
    w.put('plain', 'x')
    expect(whyFolderIsNeeded(w.root)).toBeNull()
    expect(whyFolderIsNeeded(null)).toMatch(/does not record its project folder/)
    expect(whyFolderIsNeeded(w.at('gone'))).toMatch(/no longer exists/)
    expect(whyFolderIsNeeded('.')).toMatch(/relative/)
    expect(whyFolderIsNeeded(FOREIGN_FOLDER)).toMatch(/another operating system/)
    await expect(w.prepare([], { root: w.at('gone') })).rejects.toThrow(/no longer exists\. Choose a folder/)
    await expect(w.prepare([], { root: w.at('plain'), inPlace: false })).rejects.toThrow(/is not a folder/)
  })
})

describe('modes', () => {
  test.each([
    ['600', null, '600'],
    ['755', null, '755'],
    ['600', '644', '600'],
    ['600', '755', '700'],
    ['640', '755', '750'],
    ['700', '644', '600'],
    ['664', '644', '664'],
    ['644', '600', '600'],
    ['600', '666', '600'],
    ['644', '4777', '755'],
    ['4755', null, '755'],
    [null, null, '644'],
    [null, '100755', '755'],
    [null, '600', '600'],
    [null, '6777', '755'],
  ])('%s on disk and %s recorded give %s', async (onDisk, recorded, expected) => {
    needs('file modes and owners')
    const w = world()
    if (onDisk) w.put('a', 'old', Number.parseInt(onDisk, 8))
    const before = w.tree()
    await w.restore([file('a', 'new', recorded && Number.parseInt(recorded, 8))])
    expect(w.tree()).toEqual({ a: `${expected} new` })
    await w.undo()
    expect(w.tree()).toEqual(before)
  })

  test('the same bytes change only for the executable bit', async () => {
    const w = world()
    w.put('a', 'same', 0o600)
    expect(await w.planned(file('a', 'same', 0o644))).toMatchObject({ action: 'unchanged', warnings: [] })
    const warnings = ['Only the file’s permissions change, from 600 to 700.']
    expect(await w.planned(file('a', 'same', 0o755))).toMatchObject({ action: 'replace', warnings })
    await w.restore([file('a', 'same', 0o755)])
    expect(w.tree()).toEqual({ a: described('same', 0o700) })
  })
})

test('on macOS, the links that lead into /private are resolved, and no others', () => {
  const paths = ['/tmp/a', '/var/folders/a', '/etc', '/tmpfs/a', '/Users/tmp/a']
  const resolved = ['/private/tmp/a', '/private/var/folders/a', '/private/etc', '/tmpfs/a', '/Users/tmp/a']
  expect(paths.map((path) => withoutSystemLink(path, 'darwin'))).toEqual(resolved)
  expect(paths.map((path) => withoutSystemLink(path, 'linux'))).toEqual(paths)
})
