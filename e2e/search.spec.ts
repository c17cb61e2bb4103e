import { join } from 'node:path'
import { prompt, reply, sessionOf, toolCall } from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { expect, test } from './support/test.ts'

const hits = (w) => w.page.getByRole('listbox', { name: 'Search results' }).getByRole('option')
const status = (w) => w.page.getByRole('status', { name: 'Search status' })

async function searchFor(w, query) {
  await w.press('ControlOrMeta+Shift+F')
  await w.search.fill(query)
  await expect(status(w)).toHaveText(/\d+ match/)
}

test('it finds part of an identifier and a two-character word, and takes no syntax', async ({ example: w }) => {
  await searchFor(w, 'ee_shipping_fr')
  await expect(hits(w).first().locator('mark')).toHaveText('EE_SHIPPING_FR')
  await searchFor(w, '日期')
  await expect(status(w)).toHaveText(/in 1 history$/)
  await expect(hits(w).first()).toContainText('排查日期格式')
  await searchFor(w, '"(4.35 * 3)"')
  await expect(hits(w).first().locator('mark')).toHaveText('(4.35 * 3)')
  await searchFor(w, 'total" OR "cart*')
  await expect(w.sidebar).toContainText('No history holds that text')
})

test('filters narrow it', async ({ example: w }) => {
  await searchFor(w, 'discount')
  await expect(status(w)).toHaveText(/in \d+ histories$/)
  await w.button('Filter the search').click()
  await w.page.getByRole('combobox', { name: 'Source' }).selectOption('Claude Code')
  await w.page.getByRole('combobox', { name: 'Status' }).selectOption('failed')
  await w.page.getByRole('combobox', { name: 'Kind of step' }).selectOption('prompts')
  await expect(hits(w)).toHaveText([/before the discount/])
  await w.page.getByLabel('To', { exact: true }).fill('2020-01-01')
  await expect(w.sidebar).toContainText('Search without the filters')
})

test('a hit deep in long output opens with the match in view', async ({ start, home }) => {
  const output = Array.from({ length: 20_000 }, (_, n) => (n === 9000 ? 'the_needle here' : `line ${n}`)).join('\n')
  const records = [prompt('a', 'Build it'), toolCall('b', 'Bash', { command: 'make' }, { output }), reply('c', 'Done')]
  sessionOf(records, { home: join(home, '.claude') })
  const w = await start()
  await searchFor(w, 'THE_NEEDLE')
  await hits(w).first().click()
  await expect(w.cursor).toContainText('Bash make')
  await expect(w.panel('Step').getByText('the_needle here')).toBeInViewport()
})

test('find walks the matches of a history, and marks them on the timeline', async ({ example: w }) => {
  await w.expandTimeline()
  await w.page.getByRole('list', { name: 'Lanes' }).getByText('Context').waitFor()
  const unmarked = await w.drawing()
  await w.press('ControlOrMeta+F')
  await w.page.keyboard.type('13.049999')
  const tally = w.page.getByRole('status', { name: 'Matches' })
  await expect(tally).toHaveText(/^\d+ steps$/)
  await expect.poll(w.drawing).not.toBe(unmarked)
  await w.press('Enter')
  await expect(w.cursor).toContainText('Try rounding')
  await expect(tally).toHaveText(/^1 of/)
  await w.press('Enter')
  await expect(tally).toHaveText(/^2 of/)
  await w.press('Shift+Enter')
  await expect(tally).toHaveText(/^1 of/)
  await w.press('Escape')
  await expect(tally).toHaveCount(0)
})
