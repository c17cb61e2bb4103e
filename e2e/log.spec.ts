// Starting from a file, with the mouse alone.
import { existsSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { editCall } from '../src/main/codecs/claude-code/testing/file-calls.ts'
import { prompt, put, sessionOf } from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { newRun } from '../src/main/engine/testing/runs.ts'
import { append } from '../src/main/library/testing/libraries.ts'
import { expect, test } from './support/test.ts'
import { EXAMPLE } from './support/window.ts'

const LATER = '99999999-2222-4333-8444-555555555555'
const timed = (records) => records.flat().map((record) => ({ ...record, timestamp: '2026-03-01T10:00:00Z' }))

/** Two sessions in the default store: one edits, makes and removes files, and a later one edits again. */
function twoSessions(home) {
  const run = newRun({ 'src/cart.js': 'total = 1\n', 'src/old.js': 'legacy()\n' }, { folder: home })
  run.prompt('p', 'Double the total')
  run.edit('double', 'src/cart.js', '1', '2')
  run.prompt('q', 'Clear out the old code')
  run.read('look', 'src/old.js')
  run.remove('clear', 'src/old.js')
  run.write('note', 'NOTES.md', 'Cleared.\n')
  run.finish()
  const cart = join(run.cwd, 'src/cart.js')
  const records = timed([prompt('t', 'Triple it instead'), editCall('triple', cart, 'total = 2\n', '2', '3')])
  const later = sessionOf(records, { cwd: run.cwd, id: LATER, home: join(home, '.claude') }).path
  return { cwd: run.cwd, cart: put(cart, 'total = 3\n'), later }
}

function partsOf({ page }) {
  return {
    entries: page.getByRole('listbox', { name: 'Changes to the file' }).getByRole('option'),
    files: page.getByRole('listbox', { name: 'Files that agents changed' }).getByRole('option'),
    change: page.getByRole('region', { name: 'The change' }),
  }
}

test('a dropped file shows each history’s change, and an old version is restored', async ({ start, home }) => {
  const { cart } = twoSessions(home)
  const w = await start()
  const { entries, change } = partsOf(w)
  await w.drop(cart)
  await expect(w.title).toHaveText('cart.js')
  await expect(entries).toHaveText([/modified.*Triple it instead/, /modified.*Double the total/])
  await expect(change.locator('.is-added')).toContainText('total = 3')

  await w.button('Blame').click()
  await w.page.getByRole('region', { name: 'Blame' }).getByText('total').click({ button: 'right' })
  await w.choose('Copy path')
  await expect.poll(w.clipboard).toBe(cart)
  await w.button('Changes').click()

  await entries.last().click()
  await expect(change.getByRole('region', { name: 'Prompt' })).toHaveText('Double the total')
  await expect(change.locator('.is-removed')).toContainText('total = 1')
  await w.button('Restore this version…').click()
  await w.button('Replace 1 file').click()
  await w.button('Done').click()
  expect(readFileSync(cart, 'utf8')).toBe('total = 2\n')

  await w.button('Show in its history').click()
  await expect(w.cursor).toContainText('Edit src/cart.js')
  await w.button('Back').click()
  await expect(entries.last()).toHaveAttribute('aria-selected', 'true')
})

test('a deleted file is found from the menu, and brought back', async ({ start, home }) => {
  const old = join(twoSessions(home).cwd, 'src/old.js')
  const w = await start()
  const { entries, files, change } = partsOf(w)
  await w.menu('changedFiles')
  await expect(files).toHaveCount(3)
  await w.button('Deleted').click()
  await expect(files).toHaveText([/old\.js.*deleted/])
  await files.click()
  await expect(entries).toHaveText([/deleted.*Clear out the old code/])
  await expect(change.locator('.is-removed')).toContainText('legacy()')
  expect(existsSync(old)).toBe(false)
  await w.button('Restore the deleted file…').click()
  await w.button('Create 1 file').click()
  await w.button('Done').click()
  expect(readFileSync(old, 'utf8')).toBe('legacy()\n')
})

test('a folder is dropped through a link, leads up to its parent, and follows a live history', async ({
  start,
  home,
}) => {
  const { cwd, cart, later } = twoSessions(home)
  symlinkSync(join(cwd, 'src'), join(home, 'link'))
  const w = await start()
  const { entries } = partsOf(w)
  await w.drop(join(home, 'link'))
  await expect(entries).toHaveText([/cart\.js/, /old\.js/, /cart\.js/])
  await w.button('project').click()
  await expect(entries).toHaveText([/cart\.js/, /added.*NOTES\.md/, /old\.js/, /cart\.js/])
  append(later, ...timed([prompt('u', 'Four'), editCall('four', cart, 'total = 3\n', '3', '4')]))
  await expect(entries.first()).toContainText('Four', { timeout: 20_000 })
})

test('a file on show has a button to its log, and Back returns to it', async ({ start, home }) => {
  twoSessions(home)
  const w = await start()
  await w.pick('Double the total')
  await w.step('Edit src/cart.js').click()
  await w.tab('Files')
  await expect(w.panel('Files').locator('.file-bar')).toContainText('cart.js')
  await w.panel('Files').getByRole('button', { name: 'More for this file' }).click()
  await w.choose('History')
  await expect(partsOf(w).entries).toHaveCount(2)
  await w.button('Back').click()
  await expect(w.panel('Files').locator('.file-bar')).toContainText('cart.js')
})

test('a file that nothing changed says so', async ({ start, home }) => {
  const { cwd } = twoSessions(home)
  const w = await start()
  await w.drop(put(join(cwd, 'mine.txt'), 'by hand'))
  await expect(w.title).toHaveText('No history in ~/project/mine.txt')
})

test('every source in the example has its changes, with their diffs', async ({ start }) => {
  const w = await start([EXAMPLE])
  const { files, change } = partsOf(w)
  await expect(w.cursor).toBeVisible()
  await w.button('Files').click()
  await expect(files.first()).toBeVisible()
  const count = await files.count()
  expect(count).toBeGreaterThan(8)
  for (let index = 0; index < count; index++) {
    await files.nth(index).click()
    await expect(change.getByRole('article'), await w.title.textContent()).toBeVisible()
    await w.button('Back').click()
  }
})
