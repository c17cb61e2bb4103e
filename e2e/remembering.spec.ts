// What the window remembers, and what follows a range, with the mouse alone.
import { expect, test } from './support/test.ts'

/** Drags over the first part of the timeline, and returns the button that names the range. */
async function selectRange({ page, timeline }) {
  const { x, y, width } = await timeline.boundingBox()
  await page.mouse.move(x + 1, y + 4)
  await page.mouse.down()
  await page.mouse.move(x + 0.3 * width, y + 4, { steps: 4 })
  await page.mouse.up()
  const range = page.getByRole('button', { name: /^Steps 1–\d+/ })
  await expect(range).toBeVisible()
  return range
}

test('view options survive a restart', async ({ example: first, start }) => {
  const select = (w, name) => w.page.getByRole('combobox', { name })
  await first.expandTimeline()
  await select(first, 'Speed').selectOption('8×')
  await first.filter('Source', 'Claude Code')
  await first.tab(/Changes/)
  await first.button('More for these changes').click()
  await first.choose('Side by side')
  await first.app.close()

  const w = await start()
  await expect(w.page.locator('.halves').first()).toBeVisible()
  await expect(select(w, 'Speed').locator(':checked')).toHaveText('8×')
  await w.button('Filter the histories').click()
  await expect(select(w, 'Source').locator(':checked')).toHaveText('Claude Code')
})

test('each history keeps its step, range and compare mark', async ({ example: w }) => {
  const range = await selectRange(w)
  await w.graph.getByRole('option').nth(2).click({ button: 'right' })
  await w.choose('Compare from here')
  await expect(w.graph).toContainText('compare from')
  await w.graph.getByRole('option').nth(1).click()
  const steps = await range.textContent()
  async function expectSamePlace() {
    await expect(w.title).toHaveText('Fix the cart total')
    await expect(range).toHaveText(steps)
    await expect(w.cursor).toHaveAttribute('aria-posinset', '2')
    await expect(w.graph.getByRole('option').nth(2)).toContainText('compare from')
  }
  await expectSamePlace()

  await w.pick('Add product search')
  await expect(range).toBeHidden()
  await expect(w.button('Clear the compare mark')).toBeHidden()
  await w.pick('Fix the cart total')
  await expectSamePlace()
  for (const page of ['Usage', 'Files', 'Settings']) {
    await w.page.getByRole('navigation').getByRole('button', { name: page }).click()
    await w.button('Back').click()
    await expectSamePlace()
  }
})

test('the tabs count only the selected range', async ({ example: w }) => {
  const count = (name) => w.page.getByRole('tab', { name }).locator('.count')
  await expect(count('Stderr')).toHaveText('5')
  const allFiles = await count('Changes').textContent()
  const range = await selectRange(w)
  await expect(count('Stderr')).toHaveText('1')
  await w.tab('Changes')
  await expect(count('Changes')).not.toHaveText(allFiles)
  await expect(w.panel('Changes').getByRole('article')).toHaveCount(Number(await count('Changes').textContent()))
  await range.click()
  await expect(count('Changes')).toHaveText(allFiles)
})
