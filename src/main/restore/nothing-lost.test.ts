import fs from 'node:fs'
import { dirname } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Refusal } from '../../shared/errors.ts'
import { propertyRuns } from '../testing/codec-suite.ts'
import { intercepting, isWrite, systemError } from './testing/intercept.ts'
import { absent, file, link, world } from './testing/world.ts'

// Some paths are the folders of others, so that kinds clash.
const path = fc.constantFrom('a', 'b', 'c', 'd', 'd/e', 'd/f', 'd/f/g', 'h/i/j')
const mode = fc.constantFrom(0o644, 0o755, 0o600)
const snapshotFile = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.tuple(path, fc.constantFrom('', 'x', 'y\r\n'), fc.option(mode)).map((args) => file(...args)),
  },
  path.map(absent),
  path.map((at) => link(at, 'd')),
)
/** From the nth write on, every write fails: the process is as good as dead. */
const crashAt = fc.option(fc.noBias(fc.integer({ min: 1, max: 70 })), { freq: 2 })
const action = fc.oneof(
  fc.record({ type: fc.constantFrom('edit', 'edit', 'remove', 'link'), path, mode }),
  fc.record({
    type: fc.constant('restore'),
    files: fc.uniqueArray(snapshotFile, { selector: (f) => f.path }),
    crashAt,
  }),
  fc.record({ type: fc.constantFrom('undo', 'undo', 'finish'), which: fc.nat(3), leaveOut: fc.option(path), crashAt }),
)

const filesOf = (w) =>
  Object.entries(w.tree()).filter(([name, entry]) => !entry.startsWith('folder') && !name.endsWith('.tmp'))

function userAct(w, { type, path, mode }, serial) {
  for (let parent = dirname(path); parent !== '.'; parent = dirname(parent))
    if (filesOf(w).some(([name]) => name === parent)) fs.unlinkSync(w.at(parent))
  if (w.tree()[path]?.startsWith('folder')) fs.rmSync(w.at(path), { recursive: true })
  else if (w.tree()[path]) fs.unlinkSync(w.at(path))
  if (type === 'edit') w.put(path, `edit ${serial}`, mode)
  if (type === 'link' && !path.includes('/')) fs.symlinkSync(`link ${serial}`, w.at(path))
}

async function prepareFor(w, { type, files, which }) {
  if (type === 'restore') return w.prepare(files)
  const past = (await w.restorer.list()).filter(({ state }) => type === 'undo' || state === 'unfinished')
  const id = past[which % past.length]?.id
  return id && (type === 'undo' ? w.restorer.prepareUndo(id) : w.restorer.prepareFinish(id))
}

/** Returns the files that it took away. */
async function engineAct(w, step) {
  const prepared = await prepareFor(w, step)
  if (!prepared) return []
  const before = filesOf(w)
  const paths = prepared.plan.files.filter((f) => !f.refusal && f.path !== step.leaveOut).map((f) => f.path)
  let writes = 0
  const crash = (name, args) => {
    if (step.crashAt && isWrite(name, args) && ++writes >= step.crashAt) throw systemError('EIO')
  }
  await intercepting(crash, () => prepared.apply(paths)).catch((error) => {
    if (!(error instanceof Refusal && /injected|must be deleted too/.test(error.message))) throw error
  })
  const unnamed = (files) => files.filter(([name]) => !paths.includes(name))
  expect(unnamed(filesOf(w))).toEqual(unnamed(before))
  const now = w.tree()
  return before.filter(([name, entry]) => now[name] !== entry)
}

/** Every file that undoing all of some past restore brings back, each tried on an emptied project. */
async function recoverable(w) {
  const found = new Set()
  for (const { id } of await w.restorer.list()) {
    fs.rmSync(w.root, { recursive: true, force: true })
    const undo = await w.restorer.prepareUndo(id)
    await undo.apply(undo.plan.files.map((f) => f.path))
    if (fs.existsSync(w.root)) for (const entry of filesOf(w)) found.add(entry.join(': '))
  }
  return found
}

test('random edits, restores, undos and crashes lose no content', async () => {
  let takenInAll = 0
  const property = fc.asyncProperty(fc.array(action, { minLength: 5, maxLength: 25, size: 'max' }), async (steps) => {
    const w = world()
    const taken = new Set()
    for (const [serial, step] of steps.entries()) {
      if (step.path) userAct(w, step, serial)
      else for (const entry of await engineAct(w, step)) taken.add(entry.join(': '))
    }
    await w.restorer.prune({ olderThanDays: 1 })
    expect([...taken.difference(await recoverable(w))]).toEqual([])
    takenInAll += taken.size
    fs.rmSync(w.folder, { recursive: true })
  })
  await fc.assert(property, propertyRuns(40))
  expect(takenInAll).toBeGreaterThan(40)
}, 1_200_000)
