import fs from 'node:fs'
import { basename, dirname } from 'node:path'
import { describe, expect, test } from 'vitest'
import { Refusal } from '../../shared/errors.ts'
import { expectNothingTorn } from './testing/checks.ts'
import { intercepting, isWrite, stoppingAtSwap, systemError } from './testing/intercept.ts'
import { mixed } from './testing/scenes.ts'
import { world } from './testing/world.ts'

const DEEP = Number(process.env.BACKTRAIL_TEST_DEPTH ?? 1) > 1
const anyCall = () => true

const OPERATIONS = {
  restore: { lead() {}, act: (w) => w.restore(mixed.files) },
  undo: { lead: (w) => w.restore(mixed.files), act: (w) => w.undo() },
  finish: {
    lead: (w) => expect(stoppingAtSwap(2, () => w.restore(mixed.files))).rejects.toThrow('stopped after 2 of 4'),
    act: (w) => w.finish('1'),
  },
}

const FAULTS = {
  'one I/O error': { code: 'EIO', lasting: false, counts: anyCall },
  'a disk that stays full': { code: 'ENOSPC', lasting: true, counts: isWrite },
}

function mixedWorld() {
  const w = world()
  mixed.setUp(w)
  return w
}

/** Runs the operation with a fault at the nth counted call, and says whether there were that many. */
async function survives(operation, { code, lasting, counts }, nth, { before, after }) {
  const w = mixedWorld()
  await OPERATIONS[operation].lead(w)
  const start = w.tree()
  let calls = 0
  const inject = (name, args) => {
    if (!counts(name, args) || ++calls < nth || (calls > nth && !lasting)) return
    // The descriptor is released even by a close that fails.
    if (name === 'closeSync') fs.closeSync(args[0])
    throw systemError(code)
  }
  const failure = await intercepting(inject, () => OPERATIONS[operation].act(w)).then(
    () => null,
    (error) => error,
  )
  expectNothingTorn(w.tree(), before, after)
  if (failure) expect(failure).toBeInstanceOf(Refusal)
  else expect(w.tree()).toEqual(operation === 'undo' ? before : after)
  if (failure?.message.includes('Nothing was changed')) expect(w.tree()).toEqual(start)

  if ((await w.states()).length > 0) await w.undo('1')
  expect(w.tree(), `after a fault at call ${nth}`).toEqual(before)
  fs.rmSync(w.folder, { recursive: true })
  return calls >= nth
}

describe.each(Object.keys(OPERATIONS))('%s', (operation) => {
  test.each(Object.keys(FAULTS))(
    'survives %s at each call in turn',
    async (fault) => {
      const w = mixedWorld()
      const before = w.tree()
      await w.restore(mixed.files)
      const sides = { before, after: w.tree() }
      // Reads are most of the calls and the three operations share them, so a quick run fails them in one.
      const injected = DEEP || operation === 'restore' ? FAULTS[fault] : { ...FAULTS[fault], counts: isWrite }
      let nth = 1
      while (await survives(operation, injected, nth, sides)) nth++
      expect(nth).toBeGreaterThan(20)
    },
    600_000,
  )
})

test('everything is synced before it is relied on', async () => {
  const w = mixedWorld()
  const byDescriptor = (fd) => {
    const { ino } = fs.fstatSync(fd)
    const all = fs.readdirSync(w.folder, { recursive: true }).map((name) => `${w.folder}/${name}`)
    return [w.folder, ...all].find((path) => fs.lstatSync(path).ino === ino)
  }
  // What a power cut could take away at each moment: unsynced files, and folders with unsynced entries.
  const unsynced = new Set()
  const inJournal = () => [...unsynced].filter((path) => !path.startsWith(w.root))
  const checked = []
  await intercepting(
    (name, [first, second]) => {
      if (name === 'fsyncSync') unsynced.delete(byDescriptor(first))
      if (name === 'writeFileSync') unsynced.add(byDescriptor(first))
      if (!isWrite(name, [first, second]) || typeof first !== 'string') return
      if (name === 'renameSync') expect(unsynced).not.toContain(first)
      if (first.startsWith(w.root) || basename(first) === '1.json.tmp') {
        if (name !== 'renameSync' || first.startsWith(w.root)) expect(inJournal(), first).toEqual([])
        if (first.startsWith(w.root)) expect(fs.existsSync(w.inJournal('restores', '1.json'))).toBe(true)
      }
      if (basename(first) === '1.done') expect([...unsynced]).toEqual([])
      if (name === 'renameSync' || name === 'mkdirSync' || (name === 'unlinkSync' && first.startsWith(w.root)))
        unsynced.add(dirname(first))
      if (name === 'mkdirSync' && first === w.inJournal()) unsynced.add(w.folder)
      checked.push(basename(first))
    },
    () => w.restore(mixed.files),
  )
  expect(checked).toEqual(expect.arrayContaining(['1.json.tmp', 'doomed.sh', '1.done']))
})
