// What people come for, each by keyboard alone.
import { appendFileSync, mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { linesOf, prompt, put } from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { filesIn } from '../src/main/testing/fixtures.ts'
import { installExampleSessions } from './support/stores.ts'
import { expect, test } from './support/test.ts'

const SESSION = '5e1f0c2a-7b3d-4e68-9a41-c8d2f6b07e15'

async function openByTitle(w, title) {
  await w.library.waitFor()
  await w.press('ControlOrMeta+Shift+F')
  await w.page.keyboard.type(title)
  await expect(w.library.getByRole('treeitem').filter({ has: w.page.getByRole('img') })).toHaveCount(1)
  await w.press('ArrowDown', 'Enter')
  await expect(w.title).toHaveText(title)
  await expect(w.graph).toBeFocused()
}

test('find the run in which an error appeared', async ({ start, home }) => {
  installExampleSessions(home)
  const w = await start()
  await w.press('ControlOrMeta+Shift+F')
  await w.page.keyboard.type('subtotal is not defined')
  await expect(w.sidebar).toContainText('1 match in 1 history')
  await w.press('Enter')
  await expect(w.title).toHaveText('Fix the cart total')
  await expect(w.cursor).toContainText('Bash npm test')
  await expect(w.panel('Step').getByText('subtotal is not defined').first()).toBeInViewport()
})

test('learn why the agent stopped, and resume it', async ({ start, folder }) => {
  const home = join(folder, "Jo's home")
  installExampleSessions(home)
  const w = await start([], { env: { HOME: home } })
  await openByTitle(w, 'Fix the cart total')
  await expect(w.page.getByRole('region', { name: 'Why it stopped' })).toContainText(/Retries ran out.*429/)
  await w.press('ControlOrMeta+Shift+C')
  await expect.poll(w.clipboard).toBe(`cd '${folder}/Jo'"'"'s home/shop' && claude --resume ${SESSION}`)
})

test('find the prompt that broke a file, put back the version before it, and undo that', async ({ start, home }) => {
  installExampleSessions(home)
  const checkout = put(join(home, 'shop/src/checkout.js'), 'as the agent left it\n')
  const w = await start()
  await openByTitle(w, 'Fix the cart total')
  await w.press('Shift+E', '4')
  await expect(w.panel('Files').locator('.is-added')).toContainText('subtotal(cart)')
  await w.press('b')
  await expect(w.page.getByRole('list', { name: 'History of this file' }).getByRole('listitem').first()).toContainText(
    'Last thing: a coupon',
  )
  await w.press('Shift+P')
  await expect(w.page.locator('.step-name')).toContainText('Last thing: a coupon')
  await w.press('r')
  await expect(w.button('Replace 1 file')).toBeEnabled()
  await w.press('ControlOrMeta+Enter')
  await expect(w.button('Done')).toBeFocused()
  expect(readFileSync(checkout, 'utf8')).toContain('return total(cart) >= FREE_SHIPPING_FROM')

  await w.press('Enter', 'u')
  await expect(w.button('Replace 1 file')).toBeEnabled()
  await w.press('ControlOrMeta+Enter')
  await expect(w.button('Done')).toBeFocused()
  expect(readFileSync(checkout, 'utf8')).toBe('as the agent left it\n')
})

test('compare two branches of a zenith document', async ({ start, store }) => {
  const w = await start([store('zenith-datadir')])
  await w.timeline.waitFor()
  await openByTitle(w, 'poster.zen')
  await w.press('Home', ...Array(5).fill('ArrowDown'))
  await expect(w.cursor).toContainText('size.title 72 → 110')
  await w.press('m')
  await w.goTo('journal:@head')
  await expect(w.cursor).toContainText('head')
  await w.press('c')
  await expect(w.dialog.locator('.is-added').first()).toBeVisible()
  await expect(w.dialog.locator('.is-removed').first()).toBeVisible()
  await w.press('Escape')
  await expect(w.graph).toBeFocused()
})

test('send a colleague the evidence, without the secrets', async ({ start, home, folder }) => {
  const transcript = filesIn(installExampleSessions(home)).find((path) => path.endsWith(`${SESSION}.jsonl`))
  const leak = prompt('leak', 'Use postgres://app:hunter2hunter2@db/shop', { parentUuid: null })
  appendFileSync(transcript, linesOf([leak], join(home, 'shop')).join(''))
  const report = join(folder, 'outbox/report.html')
  mkdirSync(join(folder, 'outbox'))
  const w = await start()
  await openByTitle(w, 'Fix the cart total')
  await w.answerDialogs(report)
  await w.press('ControlOrMeta+E', 'Enter')
  await expect(w.dialog).toContainText(/Masked \d+ secret/)
  const page = readFileSync(report, 'utf8')
  expect(page).toContain('subtotal is not defined')
  expect(page).toContain('postgres://app:')
  expect(page).not.toContain('hunter2')
})
