// zenith's manifest graph, with the mouse alone.
import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { put } from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { jsonl, revision } from '../src/main/codecs/zenith/testing/stores.ts'
import { rehome } from './support/stores.ts'
import { expect, test } from './support/test.ts'

const POSTER = 'zenith/docs/01KWVB9WK834XY6W5JMMK0XESY'

const rowOf = (w, id) => w.step(new RegExp(`\\b${id} ·`))
const pick = (w, id) => rowOf(w, id).locator('.label').click()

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

test('rows come under headings, with hash, author and counts', async ({ start, store, home }) => {
  const w = await poster({ start, store, home })
  await expect(w.graph.locator('.list-heading')).toHaveText(['Journal', 'Versions'])
  await expect(w.graph.locator('.list-heading + .row .label')).toHaveText([/^r0 ·/, /^v0 ·/])
  await expect(rowOf(w, 'r1')).toContainText(/layout-agent\+\d+ −\d+8b015b5/)
  for (const id of ['r2', 'r6', 'v1', 'v11']) await expect(rowOf(w, id)).toContainText(/\+\d+ −\d+/)
  // It only gives a name to the version before it.
  await expect(rowOf(w, 'v4').locator('.counts')).toHaveCount(0)

  const counts = await rowOf(w, 'v2').locator('.counts').textContent()
  await rowOf(w, 'v2').locator('.counts').click()
  await expect(w.panel('Changes').locator('.is-added').first()).toBeVisible()
  const [added, removed] = await Promise.all(
    ['.is-added', '.is-removed'].map((line) => w.panel('Changes').locator(line).count()),
  )
  expect(counts).toBe(`+${added} −${removed}`)
})

test('rows that hold one snapshot lead to each other', async ({ start, store, home }) => {
  const w = await poster({ start, store, home })
  await pick(w, 'r3')
  await expect(w.graph.locator('.is-twin .label')).toHaveText([/^r3 /, /^r10 /, /^v3 /, /^v4 /, /^v11 /])
  for (const next of ['r10', 'v3', 'v4', 'v11', 'r3']) {
    await w.cursor.locator('.snapshot').click()
    await expect(w.cursor).toContainText(`${next} ·`)
  }
  await w.button('v4 “first-draft”').click()
  await expect(w.cursor).toContainText('v4 ·')
  await w.page.locator('summary#details').click()
  await expect(w.panel('Step').getByRole('term')).toHaveText([
    'Seq',
    'Parent',
    'Snapshot',
    'Op kind',
    'Label',
    'Time',
    'Id',
  ])

  await rowOf(w, 'r7').locator('.snapshot').click()
  await expect(w.cursor).toContainText('r7 ·')
  await expect(w.graph.locator('.is-twin')).toHaveCount(0)
  await expect(w.panel('Step')).not.toContainText('Same snapshot')
})

test('a named version keeps its name in the plan and in past restores', async ({ start, store, home }) => {
  const w = await poster({ start, store, home })
  await pick(w, 'v4')
  await expect(w.panel('Step').getByRole('heading', { name: 'v4' })).toBeVisible()
  await w.button('Restore to here…').click()
  await expect(w.dialog).toContainText('“poster.zen” at “first-draft”')
  await w.apply.click()
  await w.button('Done').click()
  await w.menu('pastRestores')
  await expect(w.panel('Past restores').getByRole('article')).toContainText('“poster.zen” at “first-draft”')
  await w.button('Undo…').click()
  await expect(w.dialog).toContainText(/Undo.*“first-draft”/)
})

test('a link reaches a row far away, and brings its heading into view', async ({ start, home }) => {
  const chain = (prefix) =>
    Array.from({ length: 300 }, (_, n) =>
      revision(`${prefix}${n}`, n ? `${prefix}${n - 1}` : null, `${n}`, { op_kind: 'tx.apply' }),
    )
  const folder = join(home, POSTER)
  put(join(folder, 'session/journal.jsonl'), jsonl(chain('r')))
  put(join(folder, 'versions.jsonl'), jsonl(chain('v')))
  const w = await start([folder])
  await w.cursor.locator('.snapshot').click()
  await expect(w.cursor).toContainText('v299 ·')
  await expect(w.cursor).toBeInViewport({ ratio: 0.99 })
  await w.graph.hover()
  await w.page.mouse.wheel(0, -100_000)
  await rowOf(w, 'r0').locator('.snapshot').click()
  await expect(w.cursor).toContainText('v0 ·')
  await expect(w.graph.getByText('Versions')).toBeInViewport({ ratio: 0.99 })
  await w.cursor.locator('.snapshot').click()
  await expect(w.graph.getByText('Journal')).toBeInViewport({ ratio: 0.99 })
})
