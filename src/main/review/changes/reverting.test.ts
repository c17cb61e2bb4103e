import fs from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { newRun, numbered } from '../../engine/testing/runs.ts'
import { ignoreCaseIn } from '../../restore/testing/caseless.ts'
import { applyTicked, tree } from '../../restore/testing/world.ts'
import { propertyRuns } from '../../testing/codec-suite.ts'
import { newEngine } from '../../testing/engine.ts'
import { needs } from '../../testing/system.ts'

async function planned(run, node, { files = [], part, choices, engine = newEngine() } = {}) {
  const { id, path } = run.finish()
  const scope = node === null ? { of: 'history' } : { of: 'node', node }
  return engine.planRevert(await engine.open(id, [path]), { scope, files, part, choices, folder: null })
}

const reverted = async (...args) => applyTicked(await planned(...args))

const FORMS = {
  plain: (text) => text,
  crlf: (text) => text.replaceAll('\n', '\r\n'),
  bom: (text) => `\ufeff${text}`,
}
const NAMES = ['a.js', 'src/b.js', 'src/é c.js']
const LINES = 24

/** Each edit has a line of its own, so none overlaps another, though they may be neighbours. */
const histories = fc.record({
  edits: fc.uniqueArray(
    fc.record({
      name: fc.constantFrom(...NAMES),
      line: fc.integer({ min: 2, max: LINES - 1 }),
      kind: fc.constantFrom('change', 'change', 'grow', 'make', 'remove'),
      turn: fc.nat(3),
    }),
    { minLength: 2, maxLength: 14, size: 'max', selector: ({ name, line }) => `${name} ${line}` },
  ),
  form: fc.constantFrom('plain', 'crlf', 'bom'),
  isLarge: fc.boolean(),
  pick: fc.nat(),
})

function play({ edits, form, isLarge }, skipped) {
  const doomed = edits.flatMap(({ kind }, index) => (kind === 'remove' ? [[`old${index}.txt`, `old ${index}\n`]] : []))
  const run = newRun(Object.fromEntries(NAMES.map((name) => [name, numbered(LINES)])), { form: FORMS[form] })
  for (const [name, text] of doomed) run.write(`make-${name}`, name, text)
  for (let turn = 0; turn < 4; turn++) {
    run.prompt(`turn${turn}`)
    for (const [index, { name, line, kind, turn: when }] of edits.entries()) {
      if (when !== turn || turn === skipped) continue
      const id = `step${index}`
      const old = `line ${line}\n`
      if (kind === 'make') run.write(id, `new${index}.txt`, `new ${index}\n`)
      else if (kind === 'remove') {
        run.read(`look${index}`, `old${index}.txt`)
        run.remove(id, `old${index}.txt`)
      } else run.edit(id, name, old, kind === 'grow' ? `grown ${index}\nmore ${index}\n` : `edit ${index}\n`, isLarge)
    }
  }
  run.byHand('a.js', `line ${LINES}\n`, 'typed by hand\n')
  return run
}

test('reverting a turn equals the history without it, and undo returns every byte', async () => {
  await fc.assert(
    fc.asyncProperty(histories, async (history) => {
      const { turn } = history.edits[history.pick % history.edits.length]
      const run = play(history)
      const before = tree(run.cwd)
      const engine = newEngine()
      await reverted(run, `turn${turn}`, { engine })
      expect(tree(run.cwd)).toEqual(tree(play(history, turn).cwd))
      await applyTicked(await engine.planUndo())
      expect(tree(run.cwd)).toEqual(before)
      engine.close()
    }),
    propertyRuns(150),
  )
})

describe.each([
  ['known content', false],
  ['a patch alone', true],
])('from %s', (_, isLarge) => {
  function twoEdits() {
    const run = newRun({ a: numbered(30), b: numbered(5) })
    run.prompt('first')
    run.edit('top', 'a', 'line 3\n', 'top\n', isLarge)
    run.edit('bottom', 'a', 'line 27\n', 'bottom\n', isLarge)
    run.edit('other', 'b', 'line 2\n', 'other\n', isLarge)
    return run
  }

  test('one step, one file or one hunk goes, and the rest stays', async () => {
    const step = twoEdits()
    const file = twoEdits()
    const hunk = twoEdits()
    await reverted(step, 'top')
    await reverted(file, null, { files: ['a'] })
    await reverted(hunk, 'first', { files: ['a'], part: 1 })
    expect(step.onDisk('a')).toBe(numbered(30).replace('line 27', 'bottom'))
    expect(file.onDisk('a')).toBe(numbered(30))
    expect(hunk.onDisk('a')).toBe(numbered(30).replace('line 3\n', 'top\n'))
    for (const run of [step, file, hunk]) expect(run.onDisk('b')).toContain('other')
  })

  test('a conflict has both sides and refuses its file, which is not half merged', async () => {
    const run = twoEdits()
    run.byHand('a', 'top\n', 'mine\n')
    const before = tree(run.cwd)
    const restoring = await planned(run, 'first')
    expect(restoring.plan.files).toMatchObject([
      { path: 'a', conflicts: [{ line: 3, now: 'mine\n', left: 'top\n', reverted: 'line 3\n' }] },
      { path: 'b', refusal: null },
    ])
    await expect(applyTicked(restoring)).rejects.toThrow()
    expect(tree(run.cwd)).toEqual(before)
    await restoring.apply(['b'])
    expect([run.onDisk('a'), run.onDisk('b')]).toEqual([run.text('a'), numbered(5)])
  })

  test.each([
    ['keep', 'mine\nmore\n'],
    ['revert', 'line 3\n'],
    ['markers', '<<<<<<< now\nmine\nmore\n=======\nline 3\n>>>>>>> reverted\n'],
  ])('a conflict is resolved by “%s” where its lines have moved to, and undone', async (resolution, lines) => {
    const form = (text) => FORMS.bom(FORMS.crlf(text))
    const run = newRun({ a: numbered(30) }, { form })
    run.prompt('first')
    run.edit('top', 'a', 'line 3\n', 'top\n', isLarge)
    run.edit('bottom', 'a', 'line 27\n', 'bottom\n', isLarge)
    run.byHand('a', 'top\n', 'mine\nmore\n')
    run.byHand('a', 'line 1\n', 'new\nline 1\n')
    const before = tree(run.cwd)
    const engine = newEngine()
    await reverted(run, 'first', { choices: [{ resolution }], engine })
    expect(run.onDisk('a')).toBe(form(`new\n${numbered(30).replace('line 3\n', lines)}`))
    await applyTicked(await engine.planUndo())
    expect(tree(run.cwd)).toEqual(before)
  })

  test('a second revert changes nothing', async () => {
    const run = twoEdits()
    await reverted(run, 'top')
    expect((await reverted(run, 'top')).changed).toEqual([])
  })

  test('a file that has been deleted since is not made again', async () => {
    const run = twoEdits()
    fs.rmSync(join(run.cwd, 'a'))
    expect((await planned(run, 'top')).plan.files[0].refusal).toMatch(/deleted or moved later/)
  })
})

test('a file that was made and then changed by hand is not deleted', async () => {
  const run = newRun({})
  run.prompt('p')
  run.write('make', 'new', 'one\n')
  run.byHand('new', 'one', 'one, and mine')
  expect((await planned(run, 'make')).plan.files).toMatchObject([{ conflicts: [{ now: 'one, and mine\n' }] }])
})

test('an edit whose place is lost replaces no line', async () => {
  const run = newRun({ a: numbered(9) })
  run.prompt('p')
  run.edit('edit', 'a', 'line 5\n', 'five\n', true)
  run.byHand('a', run.text('a'), numbered(9, 'mine'))
  const [file] = (await planned(run, 'edit', { choices: [{ resolution: 'revert' }] })).plan.files
  expect(file).toMatchObject({ refusal: expect.any(String), conflicts: [{ line: null, choices: ['keep', 'markers'] }] })
})

test.each([
  ['keep', { new: '600 mine\n' }],
  ['revert', { old: '644 one\n' }],
])('whole files are resolved by “%s”', async (resolution, expected) => {
  needs('file modes and owners')
  const run = newRun({ old: 'one\n' })
  run.prompt('p')
  run.write('make', 'new', 'one\n')
  run.edit('edit', 'old', 'one', 'two')
  run.byHand('new', 'one', 'mine')
  fs.chmodSync(join(run.cwd, 'new'), 0o600)
  fs.rmSync(join(run.cwd, 'old'))
  await reverted(run, 'p', { choices: [{ resolution }] })
  expect(tree(run.cwd)).toEqual(expected)
})

test('a rename that changes only case is taken back on a disk that ignores case', async () => {
  // In a history from Windows both names are one file, so the rename cannot be reverted.
  needs('POSIX file names')
  const run = newRun({ 'Button.js': numbered(9) })
  run.prompt('p')
  run.move('move', 'Button.js', 'button.js')
  run.byHand('button.js', 'line 2', 'mine')
  ignoreCaseIn(run.cwd)
  await reverted(run, 'move')
  expect(tree(run.cwd)).toEqual({ 'Button.js': `644 ${run.text('button.js')}` })
})

test('a rename is taken back with the work done since, and with its mode', async () => {
  needs('file modes and owners')
  const run = newRun({ 'old.js': numbered(9) })
  run.prompt('p')
  run.move('move', 'old.js', 'new.js')
  run.byHand('new.js', 'line 2', 'mine')
  fs.chmodSync(join(run.cwd, 'new.js'), 0o755)
  await reverted(run, 'move')
  expect(tree(run.cwd)).toEqual({ 'old.js': `755 ${run.text('new.js')}` })
})

test.each([
  ['npm test', true],
  ['npm run format', false],
])('an edit that “%s” follows unseen is selected: %s', async (command, selected) => {
  const run = newRun({ a: numbered(9) })
  run.prompt('p')
  run.edit('edit', 'a', 'line 2', 'two')
  run.command('after', command)
  const warnings = expect.arrayContaining([expect.stringContaining(`${command}” may also have changed this file`)])
  expect((await planned(run, 'p')).plan.files).toMatchObject([{ path: 'a', selected, warnings }])
})

test('a rename whose content conflicts refuses both of its names', async () => {
  const run = newRun({ 'old.js': numbered(9) })
  run.prompt('p')
  run.edit('edit', 'old.js', 'line 2', 'two')
  run.move('move', 'old.js', 'new.js')
  run.byHand('new.js', 'two', 'mine')
  expect((await planned(run, 'p')).plan.files).toMatchObject([
    { path: 'old.js', refusal: expect.stringMatching(/same lines/) },
    { path: 'new.js', refusal: 'The file would be moved back to old.js, which cannot be written.' },
  ])
})

test('a deleted file whose content was never seen is refused, not made empty', async () => {
  const run = newRun({ unseen: 'text\n' })
  run.prompt('p')
  run.remove('remove', 'unseen')
  await expect(planned(run, 'remove')).rejects.toThrow(/unseen cannot be reverted/)
})
