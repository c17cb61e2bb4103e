// What the window shows while an answer of the engine is late, and when the answer is an error.
import { interceptCalls } from './support/calls.ts'
import { expect, test } from './support/test.ts'
import { BUILT_IN_EXAMPLE } from './support/window.ts'

test('while an answer is late, that for another file or scope is not taken for it', async ({ start }) => {
  const w = await start([BUILT_IN_EXAMPLE])
  const calls = await interceptCalls(w)

  await w.tab('Files')
  await w.button('Blame').click()
  const revisions = w.page.getByRole('list', { name: 'History of this file' })
  await expect(revisions).toContainText('Edit src/cart.js')
  await calls.hold('blame')
  await w.page.getByRole('treeitem', { name: 'cart.test.js' }).click()
  await expect(w.page.locator('.file-name')).toContainText('cart.test.js')
  await expect(revisions).not.toContainText('Edit src/cart.js')
  await calls.release('blame')

  await w.tab('Changes')
  await expect(w.button('Revert all…')).toBeEnabled()
  await calls.hold('changes')
  await w.button('Step').click()
  await expect(w.button('Step')).toHaveAttribute('aria-pressed', 'true')
  await w.button('Revert all…').click()
  await calls.release('changes')

  const diff = w.dialog.getByRole('region', { name: 'Difference from the disk' })
  await expect(diff).toContainText('subtotal')
  await calls.hold('planDiff')
  await w.dialog.getByRole('option', { name: 'catalog.js' }).click()
  await expect(diff).toHaveText('Loading…')
  await calls.release('planDiff')
  await expect(diff).toContainText('MUG-01')

  await expect(w.apply).toHaveText('Delete 2 files, replace 5')
  await calls.hold('applyPlan')
  await w.apply.click()
  await w.button('None').click()
  await calls.release('applyPlan')
  await expect(w.dialog.getByRole('heading').first()).toHaveText('Deleted 2 files, replaced 5')
})

test('a call that fails is not shown as an empty result', async ({ start }) => {
  const w = await start()
  const calls = await interceptCalls(w)
  for (const name of ['findings', 'find', 'search', 'setRecorderLimits'])
    await calls.answer(name, { error: `No ${name}.` })
  await w.button('Open the example').click()
  await w.page.getByRole('button', { name: /^\d more/ }).click()
  await expect(w.page.getByRole('region', { name: 'Findings' })).toContainText('Not checked for findings: No findings.')

  await w.historyMenu('Find in this history')
  await w.page.getByRole('textbox', { name: 'Find in this history' }).fill('cart')
  await expect(w.page.getByRole('alert')).toContainText('No find.')
  await expect(w.page.getByRole('status', { name: 'Matches' })).toHaveText('')
  await w.button('Dismiss').click()

  await w.page.getByRole('searchbox', { name: 'Search every history' }).fill('cart')
  await expect(w.page.getByRole('alert')).toContainText('No search.')
  await expect(w.page.getByRole('status', { name: 'Search status' })).toHaveText('The search failed')
  await w.button('Clear the search').click()

  await calls.answer('rows', { error: 'No rows.' })
  await w.tab('Conversation')
  await w.tab('Graph')
  await expect(w.page.getByTestId('steps-pane').getByRole('alert')).toContainText('No rows.')

  await w.settings('Recorder')
  await w.page.getByLabel('Days').fill('7')
  const save = w.page.getByRole('button', { name: /^Save/ })
  await save.click()
  await expect(w.page.getByRole('region', { name: 'Recorder' }).getByRole('alert')).toContainText(
    'No setRecorderLimits.',
  )
  await expect(save).toBeVisible()
})

test('a cancelled verification keeps the problems that reading found', async ({ start, store }) => {
  const w = await start([store('locode-torn')])
  await w.filter('Marked', 'Only damaged')
  await w.library
    .getByRole('treeitem')
    .filter({ has: w.page.getByRole('img', { name: 'damaged' }) })
    .first()
    .click()
  await expect(w.page.getByRole('tab', { name: 'Problems' })).toBeVisible()
  await (await interceptCalls(w)).answer('verify', { value: { problems: [], cancelled: true } })
  await w.historyMenu('Verify this history')
  await expect(w.panel('Problems')).toContainText(/Cancelled. So far: \d+ problem/)
  await expect(w.panel('Problems').getByRole('article').first()).toBeVisible()
})

test('a dialog shows its own messages, and outlasts the menu bar and the engine', async ({ start }, info) => {
  const w = await start([BUILT_IN_EXAMPLE])
  const calls = await interceptCalls(w)
  await w.historyMenu('Rename…')
  await expect(w.dialog).toBeVisible()
  await w.menu('note')
  await expect(w.dialog.getByRole('status')).toHaveText('Close this dialog first.')
  await expect(w.dialog.getByRole('textbox')).toHaveAccessibleName('Name')
  await w.button('Cancel').click()

  await calls.answer('chooseFolder', { error: 'No folder.' })
  await w.button('Restore to here…').click()
  await w.button('Choose another folder…').click()
  await expect(w.dialog.getByRole('alert')).toContainText('No folder.')
  expect(w.errors.splice(0)).toEqual(['No folder.'])
  await w.page.screenshot({ path: info.outputPath('failure.png') })
  await w.button('Dismiss').click()
  await w.button('Cancel').click()

  await w.tab('Changes')
  await w.page.locator('.line.is-added .number').first().click()
  await w.page.getByRole('textbox', { name: 'Comment' }).fill('Why?')
  await w.button('Done').click()
  await w.button('1 comment').click()
  await w.dialog.getByRole('note').hover()
  await w.dialog.getByRole('button', { name: 'Delete' }).click()
  await expect(w.dialog).toContainText('No comments yet')
  await w.page.screenshot({ path: info.outputPath('status.png') })
  await w.button('Undo').click()
  await expect(w.dialog).toContainText('Why?')

  await calls.hold('openHistory')
  process.kill(
    await w.app.evaluate(({ app }) => app.getAppMetrics().find(({ name }) => name === 'Backtrail engine').pid),
    'SIGKILL',
  )
  await expect(w.dialog).toBeHidden()
  await calls.release('openHistory')
  await expect(w.dialog).toContainText('Why?')
})
