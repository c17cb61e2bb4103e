// Files at any step, comparing them, and who wrote each line.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { checkpoint, prompt, put, sessionOf, toolCall } from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { installExampleSessions } from './support/stores.ts'
import { expect, test } from './support/test.ts'
import { ROOT } from './support/window.ts'

const entry = (w, name) => w.page.getByRole('tree', { name: 'Files' }).last().getByRole('treeitem', { name })

test('the tree is that of the cursor, and marks content that is not an exact copy', async ({ example: w }) => {
  await w.goTo('95418bdd')
  await w.tab('Files')
  await expect(entry(w, /^cart\.js/)).toContainText('modified')
  await expect(entry(w, /^money\.js/)).toContainText('does not exist')
  await expect(w.panel('Files').locator('.is-added')).toContainText('item.price * item.qty')
  await expect(w.panel('Files').locator('.file-bar')).not.toContainText(/rebuilt|outdated/)
  await w.goTo('e2a4e629')
  await expect(entry(w, /^money\.js/)).toContainText('added')
  await w.goTo('3f1f737f')
  await expect(w.panel('Files').locator('.file-bar')).toContainText('rebuilt from edits')
  await w.goTo('b0d05a18')
  await expect(w.panel('Files').locator('.file-bar')).toContainText('may be outdated')
  await w.goTo('fc9d22a6')
  await expect(entry(w, /^money\.js/)).toHaveText(/^money\.js(modified|added)?$/)
  await w.button('File').click()
  await expect(w.panel('Files').locator('.source span[style*="color"]').first()).toBeVisible()
  await w.page.getByText('What Claude Code does not record').click()
  await expect(w.panel('Files').locator('details')).toContainText(/shell|command/i)
})

test('images are shown, binary files named, and huge changes wait to be asked for', async ({ start, home }) => {
  const numbered = (word) =>
    Array.from({ length: 60_000 }, (_, n) => `${n} ${n === 7 ? word : 'x'.repeat(80)}\n`).join('')
  const backups = {
    'a@v1': readFileSync(join(ROOT, 'resources/icon.png')),
    'b@v1': Buffer.from([0, 1, 2, 255]),
    'c@v1': numbered('old'),
    'c@v2': numbered('new'),
  }
  const others = { 'logo.png': 'a@v1', 'data.bin': 'b@v1' }
  const records = [
    checkpoint('a', { ...others, 'huge.txt': 'c@v1' }),
    prompt('a', 'First'),
    toolCall('b', 'Bash', { command: 'generate' }),
    checkpoint('c', { ...others, 'huge.txt': 'c@v2' }),
    prompt('c', 'Second'),
  ]
  const w = await start([sessionOf(records, { home: join(home, '.claude'), backups }).path])
  await w.tab('Files')
  await entry(w, /^logo\.png/).click()
  await expect(w.page.getByRole('img', { name: 'logo.png' })).toHaveJSProperty('naturalWidth', 512)
  await entry(w, /^data\.bin/).click()
  await expect(w.panel('Files')).toContainText('A binary file of 4 bytes')
  await w.press('m', 'Shift+ArrowLeft')
  await expect(w.page.locator('.step-name')).toContainText('First')
  await w.press('c')
  await w.dialog.getByRole('button', { name: 'Show anyway' }).click()
  await expect(w.dialog.locator('.is-added')).toContainText('7 old')
})

test('lernie’s harness files are folded away', async ({ start, store }) => {
  const w = await start([store('lernie-shop')])
  await w.pick('The discount in the cart total is wrong')
  await w.goTo('001')
  await w.tab('Files')
  await expect(entry(w, /^The agent’s internal files/)).toHaveAttribute('aria-expanded', 'false')
  const folded = await entry(w, /./).count()
  await entry(w, /^The agent’s internal files/).click()
  await expect.poll(() => entry(w, /./).count()).toBeGreaterThan(folded)
})

test('two branches compare, unified and side by side, with line numbers and word marks', async ({ example: w }) => {
  await w.goTo('3f1f737f')
  await w.press('m')
  await w.goTo('8e5ca52b')
  await w.press('c')
  await expect(w.dialog.locator('.is-removed')).toContainText('toFixed')
  await expect(w.dialog.locator('.is-removed .word').first()).toBeVisible()
  const number = await w.dialog.locator('.is-removed .number').first().textContent()
  await w.button('Side by side').click()
  const changed = w.dialog.locator('.halves', { hasText: 'toFixed' })
  await expect(changed.locator('.is-added')).toBeVisible()
  await w.press('Escape')

  await w.goTo('3f1f737f')
  await w.tab('Files')
  await w.button('File').click()
  await expect(w.panel('Files').locator('.line', { hasText: 'toFixed' }).locator('.number')).toHaveText(number)
})

test('a node compares with the disk', async ({ start, home }) => {
  installExampleSessions(home)
  put(join(home, 'shop/src/cart.js'), 'typed by hand\n')
  const w = await start([join(home, 'shop')])
  await w.goTo('95418bdd')
  await w.press('Shift+C')
  await entry(w, /^cart\.js/).click()
  await expect(w.dialog.locator('.is-added')).toContainText('typed by hand')
})

test('blame leads from a line to its step and its prompt', async ({ example: w }) => {
  await w.goTo('bb682183')
  await w.tab('Files')
  await expect(entry(w, /^checkout\.js/)).toHaveAttribute('aria-selected', 'true')
  await w.press('b')
  const history = w.page.getByRole('list', { name: 'History of this file' })
  await expect(history.getByRole('listitem')).toHaveCount(3)
  await w.panel('Files').locator('.line .text', { hasText: 'SHIPPING = 490' }).first().click()
  await expect(w.page.locator('.step-name')).toContainText('Edit src/checkout.js ×2')
  await history
    .getByRole('button', { name: /Don’t round it away/ })
    .first()
    .click()
  await expect(w.page.locator('.step-name')).toContainText('Don’t round it away')
})
