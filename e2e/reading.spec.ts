import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { everyKindOfCall } from '../src/main/codecs/claude-code/testing/reading.ts'
import { prompt, sessionOf } from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { expect, test } from './support/test.ts'

test('the conversation reads well: one line a call, checklists, answers, Markdown and no wrappers', async ({
  start,
  home,
}, info) => {
  const w = await start([sessionOf(everyKindOfCall(), { home: join(home, '.claude') }).path])
  await w.resize(1400, 1200)
  await w.tab('Conversation')
  const talk = w.page.getByRole('region', { name: 'Conversation' })
  const call = (name) => talk.getByRole('button', { name })
  await expect(talk).toContainText('Keep the carts in a database')
  await w.button('Show or hide the inspector').click()
  await w.page.locator('summary#details').click()
  await expect(w.panel('Step')).toContainText('Stop reason')
  await expect(w.panel('Step')).not.toContainText('The carts are in SQLite now')
  await w.page.screenshot({ path: info.outputPath('conversation.png') })
  await expect(call(/^Read cart.js/)).toHaveAttribute('aria-expanded', 'false')
  await expect(talk).toContainText('no such table: carts')
  await expect(talk.getByRole('list', { name: 'Todos' }).getByRole('img', { name: 'In progress' })).toBeVisible()
  await expect(
    talk.getByRole('listitem').filter({ has: w.page.getByRole('img', { name: 'Chosen', exact: true }) }),
  ).toHaveText(/SQLite One file/)
  await expect(talk.getByRole('heading', { name: 'Carts in SQLite' })).toBeVisible()
  for (const name of [/^Read/, /^tracker › create_issue/, /^Agent Find callers/]) await call(name).click()
  await talk.getByText('Injected context').click()
  await expect(talk.getByRole('heading', { name: 'Callers' })).toBeVisible()
  await expect(talk.getByRole('term')).toHaveText(['title', 'fields', 'labels', '1.', '2.', 'urgent'])
  await expect(talk.locator('strong', { hasText: /^two$/ })).toBeVisible()
  await expect(talk).toContainText('The user opened cart.js.')
  await expect(talk).not.toContainText(/<\/?[a-z]|activeForm|agentId/)
  await w.page.screenshot({ path: info.outputPath('opened.png') })

  await w.page.getByRole('switch', { name: 'Only prompts and answers' }).click()
  await expect(talk.getByRole('article')).toHaveText([
    /Keep the carts/,
    /schema is written/,
    /leaks are noted/,
    /\/review the database/,
    /reads well/,
    /Thanks/,
    /SQLite now/,
  ])
  await w.button('Outline of the prompts').click()
  await w.page
    .getByRole('listbox', { name: 'Outline' })
    .getByRole('option', { name: /Thanks/ })
    .click()
  await expect(talk.locator('[aria-current=true]')).toContainText('Thanks')
  await w.page.screenshot({ path: info.outputPath('brief.png') })

  const { x, y, width } = await w.timeline.boundingBox()
  await w.page.mouse.move(x + width * 0.1, y + 12)
  await expect(w.page.getByRole('tooltip')).toContainText('Waited for you for 10 min 2 s')
})

test('search takes words and phrases, groups by history, and narrows to today and to what was typed', async ({
  start,
  home,
}, info) => {
  const store = join(home, '.claude')
  const { project } = sessionOf(everyKindOfCall(Date.now() - 3 * 86_400_000), { home: store })
  const now = { timestamp: new Date().toISOString() }
  sessionOf([prompt('fresh', 'Back the database up', now)], { home: store, id: randomUUID() })
  sessionOf([prompt('given', 'Find who uses the database', now)], {
    home: store,
    id: 'agent-a1',
    folder: project.split('/').at(-1),
  })
  const w = await start()
  const hits = w.page.getByRole('listbox', { name: 'Search results' })
  const status = w.page.getByRole('status', { name: 'Search status' })
  await w.press('ControlOrMeta+Shift+F')
  const box = w.search
  await box.fill('database carts keep')
  await expect(hits.locator('mark')).toHaveText(['Keep', 'carts', 'database'])
  await box.fill('"database carts"')
  await expect(status).toHaveText(/^0 matches/)
  await box.fill('database')
  await expect(status).toHaveText(/in 3 histories/)
  await expect(hits.locator('.hit-history')).toHaveCount(3)
  await hits.getByText(/Show \d more/).click()
  await expect(hits).not.toContainText(/completed|in_progress|<|Postgres/)
  await w.page.screenshot({ path: info.outputPath('search.png') })
  await w.button('Filter the search').click()
  await w.button('Only what I typed').click()
  await expect(hits.locator('.hit-text')).toHaveText([
    'Back the database up',
    'Keep the carts in a database',
    '/review the database',
  ])
  await w.button('Today').click()
  await expect(status).toHaveText('1 match in 1 history')
  await w.button('Last week').click()
  await expect(status).toHaveText('3 matches in 2 histories')
  await w.button('Filter the search').click()

  await hits
    .getByRole('option', { name: /Keep the carts/ })
    .first()
    .click()
  await expect(w.page.getByRole('textbox', { name: 'Find in this history' })).toHaveValue('database')
  await w.button('Clear the search').click()
  await w.pick('Back the database up')
  await expect(w.page.getByRole('textbox', { name: 'Find in this history' })).toBeHidden()
})
