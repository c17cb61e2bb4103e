// The window's layout: its aims, its menus and tooltips, and Back and Forward.
import { join } from 'node:path'
import { prompt, reply, sessionOf } from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { installExampleSessions } from './support/stores.ts'
import { expect, test } from './support/test.ts'

/** The names of the controls that can be seen, apart from the rows of lists. */
function visibleControls() {
  return [...document.querySelectorAll('button, input, select, summary, a[href], [role=slider]')]
    .filter((control) => {
      const { left, top, width, height } = control.getBoundingClientRect()
      const isOnTop = control.contains(document.elementFromPoint(left + width / 2, top + height / 2))
      return isOnTop && control.checkVisibility({ opacityProperty: true, visibilityProperty: true })
    })
    .map((control) => control.ariaLabel ?? control.textContent)
}

const scrollTopOf = (pane) => pane.evaluate(({ scrollTop }) => Math.round(scrollTop))

test('the example opens on at most 30 controls', async ({ start }) => {
  const w = await start()
  await w.button('Open the example').click()
  await expect(w.button('Got it')).toBeVisible()
  // Controls that appear under the pointer are not counted.
  await w.title.hover()
  await expect(w.button('Restore to here…')).toBeVisible()
  await expect(w.page.getByRole('button', { name: /^Cost/ })).toBeVisible()
  await expect(w.sidebar.getByRole('progressbar')).toHaveCount(0)
  await expect(w.timeline.locator('.finding-mark').first()).toBeVisible({ timeout: 30_000 })
  const controls = await w.page.evaluate(visibleControls)
  expect(controls.length, controls.join(', ')).toBeGreaterThan(20)
  expect(controls.length, controls.join(', ')).toBeLessThanOrEqual(30)
})

test('with a note and a failure, content starts within 200 px, and a step has two buttons that write', async ({
  example: w,
}) => {
  await w.resize(1024, 640)
  await w.historyMenu('Write a note…')
  await w.dialog.getByRole('textbox').fill('One line\nand another')
  await w.button('Save').click()
  await expect(w.button('Notes and bookmarks')).toBeVisible()
  await expect(w.page.getByRole('region', { name: 'Why it stopped' })).toBeVisible()
  expect((await w.graph.boundingBox()).y).toBeLessThanOrEqual(200)

  await w
    .step(/Edit src.checkout/)
    .last()
    .click()
  await expect(w.panel('Step').locator('.is-added')).toBeInViewport()
  await expect(w.page.getByRole('button', { name: /Restore|Revert|Put back/ })).toHaveText([
    'Restore to here…',
    'Revert…',
  ])
})

test('one click leads from a failed run on Home to its stderr tail', async ({ start, home }) => {
  installExampleSessions(home)
  const w = await start()
  await w.page
    .getByRole('main')
    .getByRole('button', { name: /Fix the cart total/ })
    .click()
  await expect(w.panel('Stderr').locator('[aria-current="true"]').getByText(/429/).last()).toBeInViewport()
})

test('the notice line shows one notice, and lists the others behind a count', async ({ start, home }) => {
  const failure = reply('error', 'Overloaded', {}, { isApiErrorMessage: true })
  const w = await start([sessionOf([prompt('a', 'Try'), '{oops', failure], { home: join(home, '.claude') }).path])
  await expect(w.page.locator('.notice-line .notice')).toHaveText([/^Why it stopped.*Overloaded/])
  await w.button('1 more').click()
  await w.dialog.getByRole('region', { name: 'Damage' }).getByRole('button', { name: 'Show' }).click()
  await expect(w.dialog).toBeHidden()
  await expect(w.panel('Problems')).toContainText('.jsonl:2')
})

test('Back and Forward return to the history, step, view and scroll position', async ({ example: w }) => {
  await w.resize(1024, 640)
  await w
    .step(/Edit src.checkout/)
    .last()
    .click()
  await expect(w.cursor).toContainText('Edit src/checkout.js')
  await w.graph.hover()
  await w.page.mouse.wheel(0, -10_000)
  await expect.poll(() => scrollTopOf(w.graph)).toBe(0)
  const step = await w.timeline.getAttribute('aria-valuenow')

  await w.tab('Changes')
  const diff = w.page.getByRole('region', { name: 'Diff' })
  await diff.locator('.is-added').first().hover()
  await w.page.mouse.wheel(0, 300)
  await expect.poll(() => scrollTopOf(diff)).toBe(300)
  await w.pick('Add product search')
  await w.button('Usage').click()

  await w.button('Back').click()
  await expect(w.title).toHaveText('Add product search')
  const mouse = await w.page.context().newCDPSession(w.page)
  async function clickMouseButton(button) {
    for (const type of ['mousePressed', 'mouseReleased'])
      await mouse.send('Input.dispatchMouseEvent', { type, button, x: 600, y: 20, clickCount: 1 })
  }
  await clickMouseButton('back')
  await expect(w.title).toHaveText('Fix the cart total')
  await expect.poll(() => scrollTopOf(diff)).toBe(300)
  await clickMouseButton('back')
  await expect(w.step(/The total ignores quantity/)).toBeInViewport()
  await expect(w.timeline).toHaveAttribute('aria-valuenow', step)
  await clickMouseButton('forward')
  await expect.poll(() => scrollTopOf(diff)).toBe(300)

  await w.pick('Add product search')
  await expect(w.button('Forward')).toBeDisabled()
  await w.tab('Graph')
  await w.pick('Fix the cart total')
  await expect.poll(() => scrollTopOf(diff)).toBe(300)
})

test('Back returns to the turn of the conversation that was being read', async ({ start, home }) => {
  const records = Array.from({ length: 60 }, (_, n) => [
    prompt(`p${n}`, `Question ${n}`),
    reply(`r${n}`, `Answer ${n}`),
  ])
  const w = await start([sessionOf(records.flat(), { home: join(home, '.claude') }).path])
  await w.tab('Conversation')
  const conversation = w.page.getByRole('region', { name: 'Conversation' })
  const turn = conversation.getByText('Question 30', { exact: true })
  await conversation.hover()
  await expect(async () => {
    await w.page.mouse.wheel(0, -400)
    await expect(turn).toBeInViewport({ timeout: 300 })
  }).toPass({ intervals: [0] })
  await w.button('Usage').hover()
  const { y } = await turn.boundingBox()
  await w.button('Usage').click()
  await w.button('Back').click()
  await expect.poll(async () => Math.abs((await turn.boundingBox()).y - y)).toBeLessThan(3)
  await expect(w.timeline).toHaveAttribute('aria-valuenow', '120')
})

test('a Ctrl-click or Shift-click on a second row compares the two, the earlier one first', async ({ example: w }) => {
  await w.resize(1400, 1200)
  for (const modifier of ['ControlOrMeta', 'Shift']) {
    await w.goTo('95418bdd')
    await expect(w.cursor).toContainText('Edit src/cart.js')
    await w.step(/The total ignores quantity/).click({ modifiers: [modifier] })
    await expect(w.dialog.locator('.compared')).toHaveText([/^Before “The total/, /^After “Edit src/])
    await expect(w.dialog.locator('.is-added')).toContainText('item.qty')
    await w.button('Close').click()
  }
})

test('tooltips show for the pointer and for the keyboard, above a dialog too', async ({ example: w }) => {
  const tooltip = w.page.getByRole('tooltip')
  await w.button('Resume').hover()
  await expect(tooltip).toContainText('claude --resume')
  await w.title.hover()
  await expect(tooltip).toBeHidden()
  await w.button('Star or unstar').focus()
  await w.press('Tab')
  await expect(tooltip).toHaveText(/^Share… \(/)
  await w.library.focus()
  await w.press('F1')
  await expect(tooltip).toHaveText(/Failed\sClaude Code/)
  await w.button('Share…').click()
  await w.button('Close').hover()
  await expect(tooltip).toHaveText('Close')
  expect(await tooltip.evaluate((element) => element.matches(':popover-open'))).toBe(true)
})

test('a menu works from the keyboard, and gives the focus back', async ({ example: w }) => {
  await w.press('Shift+F10')
  await expect(w.page.getByRole('menu')).toBeFocused()
  await w.press('Escape')
  await expect(w.graph).toBeFocused()
  await w.press('Shift+F10')
  await expect(w.page.getByRole('menu')).toBeFocused()
  await w.press('ArrowUp')
  await expect(w.page.getByRole('menuitem').last()).toBeFocused()
  await w.press('Enter')
  await expect(w.page.getByRole('status')).toContainText('Copied the step’s id')
  await expect(w.graph).toBeFocused()
})

test('the filter lists only values that occur, and Settings changes the theme', async ({ start, home }) => {
  installExampleSessions(home)
  const w = await start()
  await w.library.waitFor()
  await w.button('Filter the histories').click()
  const options = (name) => w.page.getByRole('combobox', { name }).locator('option')
  await expect(options('Source')).toHaveText(['Any source', 'Claude Code'])
  await expect(options('Status')).toHaveText(['Any status', 'complete', 'failed'])
  await expect(options('Marked')).toHaveCount(0)
  await w.settings('General')
  await w.button('Dark').click()
  await w.page.waitForFunction(() => matchMedia('(prefers-color-scheme: dark)').matches)
})
