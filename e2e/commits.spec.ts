// A run's commits and a file's blame, with the mouse alone.

import { join } from 'node:path'
import { sessionInGit } from '../src/main/files/git/testing/repositories.ts'
import { capture } from './support/screenshots.ts'
import { expect, test } from './support/test.ts'

const CART =
  'export function total(items) {\n  let sum = 0\n  for (const item of items) sum += item.price\n  return sum\n}\n'

/** Two commits on a new branch, of which the first takes a person's note along, and then uncommitted work. */
async function committingRun(folder) {
  const files = {
    'src/cart.js': CART,
    'src/tax.js': 'export const tax = 0\n',
    'notes.md': '# Notes\n',
    'old.js': 'legacy()\n',
  }
  const session = await sessionInGit(files, 'echo Mine >> notes.md', { folder })
  await session.prompt('ask', 'Multiply by the quantity')
  await session.run('branch', 'git checkout -qb fix/cart')
  await session.edit('quantity', 'src/cart.js', 'item.price', 'item.price * item.quantity')
  await session.run('first', 'git commit -qm "Multiply by quantity" src notes.md')
  await session.prompt('round', 'Round it to cents')
  await session.edit('cents', 'src/cart.js', 'return sum', 'return Math.round(sum * 100) / 100')
  await session.run('second', 'git commit -m "Round to cents" src')
  await session.edit('tax', 'src/tax.js', '0', '0.2')
  await session.run('remove', 'rm old.js')
  await session.say('done')
  return { ...session, path: session.finish() }
}

test('commits are marked, counted, reviewed one by one, and named in a plan', async ({ start, folder }, info) => {
  const run = await committingRun(folder)
  const w = await start()
  const card = w.page.locator('button.run')
  await expect(card).toContainText('fix/cart · 2 commits · 2 files uncommitted')
  await capture(w, info, 'home')
  await card.click()
  await w.tab('Graph')
  const facts = w.page.locator('.facts')
  await expect(facts).toContainText(/fix\/cart2 commits2 files uncommitted/)
  await expect(w.timeline.locator('.commit-mark')).toHaveCount(2)
  await capture(w, info, 'graph')

  const listed = w.page.getByRole('listbox', { name: 'Changed files' }).getByRole('option')
  await w
    .step(/git commit -qm/)
    .getByText(run.hashOf('HEAD~').slice(0, 7))
    .click()
  await expect(listed).toHaveText([/cart\.js.*\+1/, /notes\.md/])
  await capture(w, info, 'commit')
  await w.button('2 commits').click()
  await w.choose(/Round to cents/)
  await expect(listed).toHaveText([/cart\.js/])
  await expect(w.page.getByRole('region', { name: 'Diff' }).locator('.is-added')).toContainText('Math.round')

  run.byHand('git checkout -qb other')
  await w.button('Revert commit…').click()
  await expect(w.dialog).toContainText('The project is now on the branch other. This work was done on fix/cart.')
  await expect(w.dialog).toContainText('The change to src/cart.js is already committed.')
  await w.button('Cancel').click()

  await w.button('History').click()
  await w.button('Revert all…').click()
  const offered = w.dialog.getByRole('option', { name: /old\.js/ })
  await expect(offered).toContainText('As committed')
  await expect(w.button('Replace 2 files')).toBeVisible()
  await offered.locator('.tick').click()
  await capture(w, info, 'plan')
  await w.button('Replace 2 files, create 1').click()
  await w.button('Done').click()
  expect(run.onDisk('old.js')).toBe('legacy()\n')
})

test('a line of a dropped file leads to its prompt and its step', async ({ start, folder }, info) => {
  const run = await committingRun(folder)
  run.byHand("{ echo '// By hand'; cat src/cart.js; } > new && mv new src/cart.js")
  const w = await start()
  await expect(w.page.locator('button.run')).toBeVisible()
  await w.drop(join(run.root, 'src/cart.js'))
  await w.button('Blame').click()
  const lines = w.page.getByRole('region', { name: 'Blame' }).locator('.line')
  await expect(lines.first()).toContainText(/unknown.*By hand/)
  await expect(lines.nth(3)).toContainText(/Multiply by the quantity.*item\.quantity/)
  await lines.nth(4).getByText('Math').click()
  await expect(w.page.getByRole('region', { name: 'Prompt' })).toHaveText('Round it to cents')
  await expect(w.page.getByRole('region', { name: 'The change' }).locator('.is-added')).toContainText('Math.round')
  await capture(w, info, 'blame')
  await w.button('Show in its history').click()
  await expect(w.cursor).toContainText('Edit src/cart.js')
  await w.button('Back').click()
  await lines.first().getByText('By hand').click()
  await expect(w.page.getByText('It may be a person’s work')).toBeVisible()
})
