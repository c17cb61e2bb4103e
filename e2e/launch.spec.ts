// What Home shows before the engine has answered.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { needs } from '../src/main/testing/system.ts'
import { installExampleSessions } from './support/stores.ts'
import { expect, test } from './support/test.ts'

test('Home shows the last known runs until the engine answers, and a click on one waits for it', async ({
  start,
  home,
}) => {
  needs('signals')
  installExampleSessions(home)
  const w = await start()
  await expect.poll(() => existsSync(join(home, '../state/catalogue/last-listed.json'))).toBe(true)
  const runs = w.page.locator('.home .run')
  const titles = await runs.locator('strong').allTextContents()
  const engine = await w.app.evaluate(
    ({ app }) => app.getAppMetrics().find(({ name }) => name === 'Backtrail engine').pid,
  )
  process.kill(engine, 'SIGSTOP')
  try {
    await w.page.reload()
    await expect(w.page.getByRole('main')).toContainText('Refreshing…')
    expect((await runs.locator('strong').allTextContents()).sort()).toEqual(titles.toSorted())
    await expect(w.button('Mark all as read')).toBeHidden()
    await runs.filter({ hasText: titles[0] }).click()
  } finally {
    process.kill(engine, 'SIGCONT')
  }
  await expect(w.timeline).toBeVisible()
  await expect(w.page.getByRole('heading', { name: titles[0] })).toBeVisible()
  await expect(w.page.getByRole('alert')).toBeHidden()
})
