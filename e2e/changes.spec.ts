// Reviewing and reverting, with the mouse alone.
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { put } from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { newRun, numbered } from '../src/main/engine/testing/runs.ts'
import { tree } from '../src/main/restore/testing/world.ts'
import { expect, test } from './support/test.ts'

const RANGE_Y = 6
const FILES = {
  'cart.js': numbered(40),
  'large.js': numbered(40, 'row'),
  'notes.md': 'one\ntwo\n',
  'old.js': 'moved\n',
}

function threeTurns(folder) {
  const run = newRun(FILES, { folder })
  run.prompt('good', 'Fix the cart')
  run.edit('top', 'cart.js', 'line 3\n', 'good top\n')
  run.prompt('bad', 'Tidy up')
  run.edit('middle', 'cart.js', 'line 20\n', 'bad middle\nbad extra\n')
  run.edit('blind', 'large.js', 'row 9\n', 'bad row\n', true)
  run.write('overwrite', 'notes.md', 'one\nthree\n')
  run.prompt('last', 'Add a helper')
  run.edit('bottom', 'cart.js', 'line 38\n', 'good bottom\n')
  run.read('look', 'old.js')
  run.move('move', 'old.js', 'new.js')
  run.write('make', 'helper.js', 'helper\n')
  return { run, path: run.finish().path }
}

const listed = (w) => w.page.getByRole('listbox', { name: 'Changed files' }).getByRole('option')
const file = (w, name) => w.page.getByRole('article', { name, exact: true })
const press = (place, name) => place.getByRole('button', { name }).first().click()

async function confirm(w, name) {
  await w.button(name).click()
  await w.button('Done').click()
}

test('the changes of the history, a turn, a step and a range', async ({ start, folder }) => {
  const w = await start([threeTurns(folder).path])
  await expect(w.step(/Tidy up/)).toContainText('+4 −3')
  await expect(w.step(/Write notes/)).toContainText('+1 −1')
  await expect(w.page.locator('.facts')).toContainText('5 files +7 −5')
  await w.tab('Changes')
  await expect(listed(w)).toHaveText([/M.*cart.js\+4 −3/, /A.*helper/, /M.*large.js\+1 −1/, /R.*new.js/, /M.*notes/])
  await expect(file(w, 'new.js')).toContainText(/old.js→new.js/)
  await expect(file(w, 'large.js')).toContainText(/not known.*recorded edits.*bad row/)
  await listed(w).last().click()
  await expect(file(w, 'notes.md').locator('.is-removed')).toBeInViewport()

  await w.tab('Graph')
  await w
    .step(/Tidy up/)
    .locator('.counts')
    .click()
  await expect(listed(w)).toHaveText([/cart/, /large/, /notes/])
  await w.expandTimeline()
  await w.button('Next step').click()
  await w.button('Step').click()
  await expect(listed(w)).toHaveText([/cart.js\+2 −1/])

  const { x, y, width } = await w.timeline.boundingBox()
  await w.page.mouse.move(x + width * 0.7, y + RANGE_Y)
  await w.page.mouse.down()
  await w.page.mouse.move(x + width - 4, y + RANGE_Y, { steps: 4 })
  await w.page.mouse.up()
  await expect(w.button('Range')).toHaveAttribute('aria-pressed', 'true')
  await expect(listed(w).filter({ hasText: 'helper' })).toBeVisible()
  await expect(listed(w).filter({ hasText: 'notes' })).toBeHidden()
})

test('the conversation has the counts, and a write shows what it removed', async ({ start, folder }) => {
  const w = await start([threeTurns(folder).path])
  await w.step(/Write notes/).click()
  await w.tab('Conversation')
  await press(w.panel('Conversation'), /^Write notes/)
  await expect(w.panel('Conversation').locator('[aria-current="true"] .is-removed')).toContainText('two')
  await press(w.panel('Conversation').locator('.turn', { hasText: 'Tidy up' }), /\+4/)
  await expect(listed(w)).toHaveCount(3)
})

test('a saved patch applies', async ({ start, folder }) => {
  const { run, path } = threeTurns(folder)
  const w = await start([path])
  const saved = join(folder, 'run.patch')
  const copy = join(folder, 'copy')
  await w.answerDialogs(saved)
  await w.tab('Changes')
  await expect(listed(w)).toHaveCount(5)
  await w.button('More for these changes').click()
  await w.choose('Save as a patch…')
  await expect(w.page.getByRole('status')).toContainText('run.patch')
  for (const [name, text] of Object.entries(FILES)) put(join(copy, name), text)
  execFileSync('git', ['apply', saved], { cwd: copy })
  for (const name of ['cart.js', 'notes.md', 'new.js', 'helper.js'])
    expect(readFileSync(join(copy, name), 'utf8')).toBe(run.text(name))
})

test('a bad turn is reverted while later work stays, and the message undoes it', async ({ start, folder }) => {
  const { run, path } = threeTurns(folder)
  run.byHand('cart.js', 'line 30\n', 'mine\n')
  const before = tree(run.cwd)
  const w = await start([path])
  await w.step(/Tidy up/).click()
  await w.button('Revert turn…').click()
  await confirm(w, 'Replace 3 files')
  const kept = numbered(40)
    .replace('line 3\n', 'good top\n')
    .replace('line 30', 'mine')
    .replace('line 38', 'good bottom')
  expect(['cart.js', 'large.js', 'notes.md'].map(run.onDisk)).toEqual([kept, FILES['large.js'], FILES['notes.md']])
  await w.button('Undo').click()
  await confirm(w, 'Replace 3 files')
  expect(tree(run.cwd)).toEqual(before)
})

test('a hunk, a file and a step are each reverted alone', async ({ start, folder }) => {
  const { run, path } = threeTurns(folder)
  const w = await start([path])
  await w.tab('Changes')
  await press(file(w, 'cart.js').locator('.hunk', { hasText: 'bad middle' }), 'Revert hunk…')
  await confirm(w, 'Replace 1 file')
  expect(run.onDisk('cart.js')).toBe(run.text('cart.js').replace('bad middle\nbad extra', 'line 20'))
  await press(file(w, 'new.js'), 'Revert file…')
  await confirm(w, 'Delete 1 file, create 1')
  expect(['old.js', 'new.js'].map(run.onDisk)).toEqual(['moved\n', null])
  await w.tab('Graph')
  await w.step(/Write helper/).click()
  await expect(file(w, 'helper.js').locator('.is-added')).toContainText('helper')
  await w.button('Revert…').click()
  await confirm(w, 'Delete 1 file')
  expect(run.onDisk('helper.js')).toBe(null)
})

test('Changes marks the hunks and files that the disk no longer has', async ({ start, folder }, info) => {
  const w = await start([threeTurns(folder).path])
  const marked = (hasText) => listed(w).filter({ hasText })
  await w.tab('Changes')
  await press(file(w, 'cart.js').locator('.hunk', { hasText: 'bad middle' }), 'Revert hunk…')
  await confirm(w, 'Replace 1 file')
  await expect(marked('reverted')).toHaveText([/cart.js.*partly reverted/])
  await expect(file(w, 'cart.js').locator('.hunk', { hasText: 'reverted' })).toHaveText([/bad middle/])
  await w.page.screenshot({ path: info.outputPath('reverted.png') })

  await w.button('Revert all…').click()
  await w.apply.click()
  await w.button('Done').click()
  await expect(marked('reverted')).toHaveCount(5)
  await expect(marked('partly')).toHaveCount(0)
  await w.button('Undo').click()
  await w.apply.click()
  await w.button('Done').click()
  await expect(marked('reverted')).toHaveText([/cart.js.*partly reverted/])
})

test('a conflict shows both sides, and its file is left whole', async ({ start, folder }) => {
  const { run, path } = threeTurns(folder)
  run.byHand('cart.js', 'bad middle', 'my middle')
  const w = await start([path])
  await w.step(/Tidy up/).click()
  await w.button('Revert turn…').click()
  await expect(w.dialog.getByRole('region', { name: 'Conflict' })).toContainText(/now.*my middle.*would write.*line 20/)
  await expect(w.apply).toBeDisabled()
  await w.dialog.getByRole('option', { name: /cart/ }).locator('.tick').click()
  await confirm(w, 'Replace 2 files')
  expect(['cart.js', 'notes.md'].map(run.onDisk)).toEqual([run.text('cart.js'), FILES['notes.md']])
})

test('each conflict is resolved in the dialog', async ({ start, folder }) => {
  const run = newRun(FILES, { folder })
  run.prompt('bad', 'Tidy up')
  run.edit('notes', 'notes.md', 'two', 'three')
  for (const line of [5, 30]) run.edit(`edit${line}`, 'cart.js', `line ${line}\n`, `bad ${line}\n`)
  for (const line of [5, 30]) run.byHand('cart.js', `bad ${line}`, `my ${line}`)
  const w = await start([run.finish().path])
  await w.step(/Tidy up/).click()
  await w.button('Revert turn…').click()
  await w.dialog.getByRole('option', { name: /notes/ }).locator('.tick').click()
  await w.dialog.getByRole('option', { name: /cart/ }).click()
  const choice = (group, name) => w.dialog.getByRole('group', { name: group }).getByRole('button', { name })
  await choice('Conflict 1', 'Keep current').click()
  await expect(choice('Conflict 1', 'Keep current')).toHaveAttribute('aria-pressed', 'true')
  await expect(w.apply).toBeDisabled()
  await choice('Conflict 2', 'Take reverted').click()
  await confirm(w, 'Replace 1 file')
  expect(['cart.js', 'notes.md'].map(run.onDisk)).toEqual([numbered(40).replace('line 5\n', 'my 5\n'), 'one\nthree\n'])
})

test('Step leads with the diff, and restores and compares', async ({ start, folder }) => {
  const { run, path } = threeTurns(folder)
  const w = await start([path])
  await w.step(/Write notes/).click()
  await expect(w.panel('Step').locator('.line.is-removed').first()).toContainText('two')
  await w.stepMenu('Compare with the disk…')
  await expect(w.dialog.getByRole('treeitem', { name: /cart/ })).toBeVisible()
  await w.button('Close').click()
  await w.stepMenu('Restore only this step’s files…')
  await expect(w.dialog.getByRole('option')).toHaveText([/notes.md.*unchanged/])
  await press(w.dialog, 'Before this step')
  await confirm(w, 'Replace 1 file')
  expect(run.onDisk('notes.md')).toBe(FILES['notes.md'])
})

test('Restore writes the state on screen, and the button and the result name the effect', async ({ start, folder }) => {
  const { run, path } = threeTurns(folder)
  run.byHand('helper.js', 'helper', 'broken')
  const w = await start([path])
  await w.step(/Write helper/).click()
  await w.button('Restore to here…').click()
  await w.button('Replace 1 file').click()
  await expect(w.dialog.getByRole('heading').first()).toHaveText('Replaced 1 file')
  expect(run.onDisk('helper.js')).toBe('helper\n')
  await w.button('Done').click()

  await w.tab('Changes')
  await w.button('Revert all…').click()
  await w.button('Delete 2 files, replace 3, create 1').click()
  await expect(w.dialog.getByRole('heading').first()).toHaveText('Deleted 2 files, replaced 3, created 1')
})

test('Compare… asks for a project that has moved, and reverts remember the answer', async ({ start, folder }) => {
  const { run, path } = threeTurns(folder)
  const moved = join(folder, 'moved')
  renameSync(run.cwd, moved)
  const w = await start([path])
  await w.answerDialogs(moved)
  await w.step(/Write notes/).click()
  await expect(w.cursor).toContainText('Write notes')
  await w.stepMenu('Compare with the disk…')
  await expect(w.dialog).toContainText('no longer exists')
  await expect(w.dialog.getByRole('alert')).toBeHidden()
  await w.button('Choose a folder…').click()
  await expect(w.dialog.getByRole('treeitem', { name: /cart/ })).toBeVisible()
  await w.button('Close').click()

  await w.tab('Changes')
  for (const hasText of ['bad middle', 'good top']) {
    await press(file(w, 'cart.js').locator('.hunk', { hasText }), 'Revert hunk…')
    await confirm(w, 'Replace 1 file')
  }
  expect(readFileSync(join(moved, 'cart.js'), 'utf8')).toBe(numbered(40).replace('line 38', 'good bottom'))

  renameSync(moved, join(folder, 'moved again'))
  await w.button('Revert all…').click()
  await expect(w.button('Choose a folder…')).toBeVisible()
})

test('Files shows the recorded edit of a file whose content is not known', async ({ start, folder }, info) => {
  const w = await start([threeTurns(folder).path])
  await w.step(/Edit large/).click()
  await w.tab('Files')
  await expect(w.panel('Files').locator('.is-added')).toContainText('bad row')
  await w.page.screenshot({ path: info.outputPath('edits.png') })
})

test('a plan lists the files that it cannot put back', async ({ start, folder }) => {
  const w = await start([threeTurns(folder).path])
  await w.step(/Fix the cart/).click()
  await expect(w.cursor).toContainText('Fix the cart')
  await w.button('Restore to here…').click()
  await w.dialog.getByRole('option', { name: /large.js.*unknown/ }).click()
  await expect(w.dialog).toContainText('full content at that moment is not recorded')
})

test('a file that a lernie step added is put back as after it, or as before', async ({ start, store, folder }) => {
  const target = join(folder, 'restored')
  mkdirSync(target)
  const w = await start([store('lernie-shop')])
  await w.answerDialogs(target)
  await w.pick('Write docs/discounts.md')
  await w.graph
    .getByRole('option')
    .filter({ has: w.page.locator('.counts') })
    .last()
    .click()
  await w.tab('Files')
  await expect(w.panel('Files').getByRole('treeitem', { name: /discounts.md.*added/ })).toBeVisible()
  for (const [words, exists] of [
    ['After', true],
    ['Before', false],
  ]) {
    await w.button(words).click()
    await w
      .panel('Files')
      .getByRole('treeitem', { name: /discounts.md/ })
      .click()
    await w.button('Restore this file…').click()
    if (exists) await w.button('Choose a folder…').click()
    await confirm(w, exists ? 'Create 1 file' : 'Delete 1 file')
    expect(existsSync(join(target, 'docs/discounts.md'))).toBe(exists)
  }
})
