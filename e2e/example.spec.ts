// The built-in example, with the mouse alone.
import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { installExampleSessions } from './support/stores.ts'
import { expect, test } from './support/test.ts'
import { BUILT_IN_EXAMPLE } from './support/window.ts'

test('it opens on a diff between a failure and a branch, with a hint that is dismissed once', async ({ start }) => {
  const w = await start()
  await w.resize(1024, 640)
  await w.button('Open the example').click()
  await expect(w.cursor).toContainText('Edit src/cart.js')
  await expect(w.panel('Step').locator('.is-added').first()).toBeInViewport()
  await expect(w.graph.getByRole('img', { name: 'failed step' }).first()).toBeInViewport()
  await expect(w.step(/rewound/)).toBeInViewport()
  await expect(w.page.locator('.history-header').getByText('example', { exact: true })).toBeVisible()
  await expect(w.library.getByRole('treeitem', { name: 'Fix the cart total' })).toContainText('example')
  await w.button('Got it').click()
  await expect(w.page.getByRole('complementary', { name: 'Hint' })).toBeHidden()
  await w.sidebar.getByRole('button', { name: 'Home' }).click()
  await expect(w.title).toHaveText('Drop a folder here')
  await w.app.close()

  const again = await start([BUILT_IN_EXAMPLE])
  await expect(again.cursor).toContainText('Edit src/cart.js')
  await expect(again.page.getByRole('complementary', { name: 'Hint' })).toBeHidden()
})

test('a restore and a revert go to a scratch folder, and can be undone', async ({ start, folder }) => {
  const w = await start([BUILT_IN_EXAMPLE])
  await w.button('Restore to here…').click()
  await expect(w.dialog).toContainText('scratch folder')
  const [cart] = globSync(join(folder, 'state/example/*/src/cart.js'))
  const last = readFileSync(cart, 'utf8')
  await w.apply.click()
  await expect(w.button('Done')).toBeVisible()
  expect(readFileSync(cart, 'utf8')).not.toBe(last)
  await w.button('Undo…').click()
  await w.apply.click()
  await w.button('Done').click()
  expect(readFileSync(cart, 'utf8')).toBe(last)

  await w.graph.hover()
  await w.page.mouse.wheel(0, 5000)
  await w
    .step(/Last thing/)
    .locator('.label')
    .click()
  await w.button('Revert turn…').click()
  await expect(w.dialog).toContainText('scratch folder')
  await w.apply.click()
  await w.button('Done').click()
  expect(readFileSync(cart, 'utf8')).not.toBe(last)
})

test('Home, Files and Usage show only the user’s own work', async ({ start, home }) => {
  installExampleSessions(home)
  const w = await start([BUILT_IN_EXAMPLE])
  await expect(w.cursor).toContainText('Edit src/cart.js')
  const main = w.page.getByRole('main')
  await w.sidebar.getByRole('button', { name: 'Home' }).click()
  await expect(main.getByText('Add product search')).toHaveCount(1)
  await expect(main).not.toContainText('Cache the forecasts')
  await w.sidebar.getByRole('button', { name: 'Files' }).click()
  await expect(main).toContainText('cart.js')
  await expect(main).not.toContainText('/home/dev')
  await w.sidebar.getByRole('button', { name: 'Usage' }).click()
  await expect(main).toContainText('Add product search')
  await expect(main).not.toContainText('Cache the forecasts')
})
