// What the window remembers, and what follows a range, with the mouse alone.
import { expect, test } from './support/test.ts'

test('view options survive a restart', async ({ example: first, start }) => {
  const select = (w, name) => w.page.getByRole('combobox', { name })
  await first.button('Show or hide the timeline').click()
  await select(first, 'Speed').selectOption('8×')
  await select(first, 'Source').selectOption('Claude Code')
  await first.tab(/Changes/)
  await first.button('Side by side').click()
  await first.app.close()

  const w = await start()
  await expect(w.button('Side by side')).toHaveAttribute('aria-pressed', 'true')
  await expect(select(w, 'Speed').locator(':checked')).toHaveText('8×')
  await expect(select(w, 'Source').locator(':checked')).toHaveText('Claude Code')
  await expect(w.timeline).toBeHidden()
  await w.button('Show or hide the timeline').click()
  await expect(w.timeline).toBeVisible()
})
