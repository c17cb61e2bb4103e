// zenith's manifest graph, with the mouse alone.
import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { rehome } from './support/stores.ts'
import { expect, test } from './support/test.ts'

const POSTER = 'zenith/docs/01KWVB9WK834XY6W5JMMK0XESY'

const pick = (w, text) => w.step(text).locator('.label').click()

/** The poster, with an author on `r1`, in a window that has room for all its rows. */
async function poster({ start, store, home }) {
  const path = rehome(store('zenith-datadir'), home)
  const journal = join(path, POSTER, 'session/journal.jsonl')
  writeFileSync(journal, readFileSync(journal, 'utf8').replace('"id":"r1",', '"id":"r1","author":"layout-agent",'))
  cpSync(join(path, 'working-files/poster.zen'), join(home, 'shop/poster.zen'))
  const w = await start([path])
  await w.resize(1600, 1200)
  await w.pick('poster.zen')
  return w
}

test('a snapshot of both logs is one row, which says what changed', async ({ start, store, home }) => {
  const w = await poster({ start, store, home })
  await expect(w.graph.getByRole('option')).toHaveCount(15)
  await expect(w.graph.locator('.list-heading')).toHaveCount(0)
  await expect(w.step('text.title added')).toContainText(/layout-agent\+\d+ −\d+8b015b5/)
  await expect(w.step('first-draft')).toContainText('Theme: color.bg #ffffff → #fff7ed')
  await expect(w.cursor).toContainText('size.title 72 → 96')
  await expect(w.page.locator('.position')).toHaveText('9 / 11')

  await w.step('color.accent #15803d → #7c2d12').locator('.counts').click()
  await expect(w.panel('Changes').locator('.is-added')).toHaveCount(1)
  await expect(w.panel('Changes').locator('.is-added')).toContainText('#7c2d12')
})

test('a document has no conversation, stderr or status', async ({ example: w }) => {
  await w.tab('Stderr')
  await w.tab('Conversation')
  await w.pick('banner.zen')
  await expect(w.page.getByRole('tab')).toHaveText([/^Graph/, /^Changes/, /^Files/, /^Step/])
  await expect(w.graph.locator('.list-heading').first()).toHaveText(/Edits|Candidates/)
  await expect(w.page.locator('.history-header')).not.toContainText('complete')
  await w.button('More for this step').click()
  await expect(w.page.getByRole('menu')).not.toContainText('turn')
})

test('rows with the same snapshot lead to each other, and a version’s id finds its row', async ({
  start,
  store,
  home,
}) => {
  const w = await poster({ start, store, home })
  await pick(w, 'first-draft')
  await expect(w.graph.locator('.is-twin .label')).toHaveText([/^Theme/, /^Restore/])
  await w.cursor.locator('.snapshot').click()
  await expect(w.cursor).toContainText('Restore:')
  await w.button('r3 “first-draft”').click()
  await expect(w.cursor).toContainText('first-draft')
  await w.page.locator('summary#details').click()
  await expect(w.panel('Step')).toContainText('v3, v4')

  await w.goTo('v9')
  await expect(w.cursor).toContainText('sent-to-printer')
  await expect(w.panel('Step')).not.toContainText('Same snapshot')
  await w.search.fill('first-draft')
  await w.page.getByRole('listbox', { name: 'Search results' }).getByText('first-draft').last().click()
  await expect(w.cursor).toContainText('first-draft')
})

test('a named version keeps its name in the plan and in past restores', async ({ start, store, home }) => {
  const w = await poster({ start, store, home })
  await pick(w, 'first-draft')
  await expect(w.panel('Step').getByRole('heading', { name: /^Theme/ })).toBeVisible()
  await w.button('Restore to here…').click()
  await expect(w.dialog).toContainText('“poster.zen” at “first-draft”')
  await w.apply.click()
  await w.button('Done').click()
  await w.menu('pastRestores')
  await expect(w.panel('Past restores').getByRole('article')).toContainText('“poster.zen” at “first-draft”')
  await w.button('Undo…').click()
  await expect(w.dialog).toContainText(/Undo.*“first-draft”/)
})
