// Review comments, viewed files and the prompt for the agent.
import fs from 'node:fs'
import { join } from 'node:path'
import { AxeBuilder } from '@axe-core/playwright'
import { SESSION } from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { newRun, numbered } from '../src/main/engine/testing/runs.ts'
import { notesRoute } from '../src/main/vault/notes.ts'
import { expect, test } from './support/test.ts'

const file = (w, name) => w.page.getByRole('article', { name, exact: true })
const gutter = (w, hasText) => w.page.locator('.line', { hasText }).locator('.sign').first()
const editor = (w) => w.page.getByRole('textbox', { name: 'Comment' })
const viewed = (w, name) => file(w, name).getByRole('checkbox', { name: 'Viewed' })

function shop(folder) {
  const run = newRun({ 'cart.js': numbered(40), 'notes.md': 'one\ntwo\n' }, { folder })
  run.prompt('ask', 'Fix the cart')
  run.edit('top', 'cart.js', 'line 3\n', 'first new\nsecond new\n')
  run.edit('low', 'cart.js', 'line 30\n', 'thirty\n')
  run.edit('notes', 'notes.md', 'two', 'three')
  return { run, path: run.finish().path }
}

test('comments on a line and a range are copied as a prompt, with what was reverted', async ({ start, folder }) => {
  const w = await start([shop(folder).path])
  await w.tab('Changes')
  await gutter(w, 'first new').dragTo(gutter(w, 'second new'))
  await editor(w).fill('Merge these two')
  await gutter(w, /line 30/).click()
  await expect(editor(w)).toHaveValue('')
  await editor(w).fill('This was right')
  await w.button('Done').click()
  const comments = w.page.getByRole('note')
  await expect(comments).toHaveText([/Lines 3–4.*Merge these two/, /Line 30, before the change.*This was right/])
  expect((await new AxeBuilder({ page: w.page }).include('main').setLegacyMode().analyze()).violations).toEqual([])

  await file(w, 'notes.md').getByRole('button', { name: 'Revert file…' }).click()
  await w.apply.click()
  await w.button('Done').click()
  await comments.last().getByRole('button', { name: 'Resolve' }).click()
  await expect(comments.last()).toContainText('resolved')
  await w.button('Copy as prompt').click()
  await expect
    .poll(w.clipboard)
    .toMatch(/cart\.js:3-4\n```\nfirst new\nsecond new\n```\nMerge these two\n\nThese files.*\n\nnotes\.md: I reverted/)

  await comments.first().getByRole('button', { name: 'Delete' }).click()
  await expect(comments).toHaveCount(1)
  await expect(w.page.getByRole('status')).toHaveText('Deleted the comment.')
  await w.button('Undo').click()
  await w.button('2 comments').click()
  await w.button('Resolve all').click()
  await expect(w.dialog.getByRole('note')).toHaveText([/cart.js:3-4resolved/, /cart.js:30resolved/])
})

test('typed text outlasts leaving the view and a restart, and search leads back to it', async ({ start, folder }) => {
  const { path } = shop(folder)
  const first = await start([path])
  await first.tab('Changes')
  await viewed(first, 'notes.md').check()
  await gutter(first, 'line 29').click()
  await editor(first).fill('Half a')
  await gutter(first, 'line 31').click({ modifiers: ['Shift'] })
  await first.tab('Graph')
  await first.tab('Changes')
  await editor(first).fill('Half a thought')
  await viewed(first, 'cart.js').check()
  await expect(first.page.getByRole('status')).toContainText('Review finished')
  await first.app.close()

  const w = await start([path])
  await expect(w.cursor).toBeVisible()
  await w.search.fill('thought')
  await w.page.getByRole('option', { name: /comment.*Half a thought/ }).click()
  await expect(file(w, 'cart.js').getByRole('note')).toHaveText(/Lines 30–32.*Half a thought/)
  await expect(file(w, 'cart.js').getByRole('note')).toBeInViewport()
  await expect(viewed(w, 'notes.md')).toBeChecked()
})

test('a comment that cannot be saved says so, and stays in its editor', async ({ start, folder }) => {
  const w = await start([shop(folder).path])
  const notes = join(folder, 'state', notesRoute({ source: 'claude-code', id: SESSION }))
  await w.tab('Changes')
  await viewed(w, 'notes.md').check()
  await expect.poll(() => fs.existsSync(notes)).toBe(true)
  fs.writeFileSync(notes, '{')
  await gutter(w, 'thirty').click()
  await editor(w).fill('Keep me')
  await w.button('Done').click()
  await expect(w.page.getByRole('note')).toContainText('Not saved.')
  await gutter(w, 'first new').click()
  await expect(editor(w)).toHaveValue('Keep me')
  fs.rmSync(notes)
  await w.button('Done').click()
  await expect(editor(w)).toBeHidden()
  expect(fs.readFileSync(notes, 'utf8')).toContain('Keep me')
})

test('a file that changes again is unviewed, and is all that came since the review', async ({ start, folder }) => {
  const { run, path } = shop(folder)
  const w = await start([path])
  await w.tab('Changes')
  await expect(w.button('Since my last review')).toBeHidden()
  for (const name of ['cart.js', 'notes.md']) await viewed(w, name).check()
  await expect(w.panel('Changes').locator('.line')).toHaveCount(0)
  await w.button('Since my last review').click()
  await expect(w.panel('Changes')).toContainText('changed since your last review')

  run.prompt('again', 'Once more')
  run.edit('later', 'cart.js', 'line 15\n', 'fifteen\n')
  run.finish()
  await expect(w.panel('Changes').locator('.is-added')).toHaveText([/fifteen/])
  await w.button('History').click()
  await expect(viewed(w, 'notes.md')).toBeChecked()
  await expect(viewed(w, 'cart.js')).not.toBeChecked()
  await w.button('Since my last review').click()
  await expect(w.panel('Changes').getByRole('article')).toHaveCount(1)
  await viewed(w, 'cart.js').check()
  await w.button('History').click()
  await expect(w.panel('Changes')).toContainText('2 of 2 viewed')
})
