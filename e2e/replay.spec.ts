// The player and the timeline, and the views that follow their cursor.
import { prompt, reply, sessionOf, toolCall } from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { expect, test } from './support/test.ts'

const position = async (w) => Number(await w.timeline.getAttribute('aria-valuenow'))

/** A point of the timeline, `share` of the way along. */
async function pointAt(w, share) {
  const { x, y, width, height } = await w.timeline.boundingBox()
  return [x + width * share, y + height / 2]
}

async function drag(w, from, to) {
  await w.page.mouse.move(...from)
  await w.page.mouse.down()
  await w.page.mouse.move(...(await pointAt(w, to)), { steps: 40 })
  await w.page.mouse.up()
}

test('it steps, and jumps to prompts, edits and failures along the branch', async ({ example: w }) => {
  const after = async (key, text) => {
    await w.press(key)
    await expect(w.cursor).toContainText(text)
  }
  await after('Shift+ArrowLeft', 'The total ignores quantity')
  await after('ArrowRight', 'Grep')
  await after('e', 'Edit test/cart.test.js')
  await after('f', 'Bash npm test')
  await after('p', 'Don’t round it away')
  await after('ArrowLeft', 'Fixed: the total')
  await after('Shift+E', 'Edit src/cart.js')
  await w.goTo('1a02f8bc')
  await after('Shift+ArrowRight', 'now rounds to two decimals')
  await w.press('p')
  await expect(w.page.getByRole('status').last()).toHaveText('No later prompt on this branch.')
})

test('it plays to the end, over the idle gaps, and pauses', async ({ example: w }) => {
  await w.press('Space')
  await expect(w.button('Pause')).toBeVisible()
  await expect.poll(() => position(w)).toBeGreaterThan(1)
  await w.button('Pause').click()
  await expect(w.button('Play')).toBeVisible()
  expect(await position(w)).toBeLessThan(33)
  await w.expandTimeline()
  await w.press(']', ']', ']', 'Space')
  await expect(w.page.getByRole('combobox', { name: 'Speed' }).locator(':checked')).toHaveText('16×')
  await expect(w.cursor).toContainText('API Error: 429')
  await expect(w.button('Play')).toBeVisible()
})

test('a history without times plays by order', async ({ start, home }) => {
  const records = [prompt('a', 'First'), toolCall('b', 'Bash', { command: 'ls' }), reply('c', 'Last')]
  const w = await start([sessionOf(records, { home: `${home}/.claude` }).path])
  await expect(w.cursor).toContainText('Last')
  await w.page.mouse.click(...(await pointAt(w, 0.01)))
  await expect(w.cursor).toContainText('First')
  await w.press('Space')
  await expect(w.cursor).toContainText('Last')
})

test('the conversation, the files and stderr follow the one cursor', async ({ example: w }) => {
  await w.press('2')
  await w.goTo('e2a4e629')
  await expect(w.panel('Conversation').locator('[aria-current="true"]')).toContainText('src/money.js')
  await w.tab('Files')
  await expect(w.panel('Files').getByRole('treeitem', { selected: true })).toContainText('money.js')
  await w.button('Show or hide the inspector').click()
  await w.tab('Stderr')
  await expect(w.panel('Stderr').locator('[aria-current="true"]')).toContainText('exit 1')
  const first = await w.panel('Stderr').locator('[aria-current="true"]').textContent()
  await w.goTo('26b6d353')
  await expect(w.panel('Stderr').locator('[aria-current="true"]')).toContainText('subtotal is not defined')
  expect(first).not.toContain('subtotal is not defined')
})

for (const view of ['Graph', 'Conversation', 'Files']) {
  test(`scrubbing never blanks ${view} or Step`, async ({ example: w }) => {
    await w.tab(view)
    await w.press('5')
    await expect(w.page.getByRole('main').getByText('Loading…')).toHaveCount(0)
    await expect(w.panel(view)).toContainText(/cart|429/)
    await expect(w.panel('Step')).toContainText('Details')
    await w.page.evaluate(() => {
      window.frames_ = { drawn: 0, blank: 0 }
      const look = () => {
        const panes = [...document.querySelectorAll('main [role=tabpanel]')]
        window.frames_.drawn++
        if (panes.some(({ textContent }) => textContent === '' || textContent.includes('Loading…')))
          window.frames_.blank++
        requestAnimationFrame(look)
      }
      look()
    })
    const { x, y } = await w.page.locator('.playhead').boundingBox()
    await drag(w, [x, y + 10], 0.001)
    await expect(w.timeline).toHaveAttribute('aria-valuenow', '1')
    const { drawn, blank } = await w.page.evaluate(() => window.frames_)
    expect(drawn).toBeGreaterThan(10)
    expect(blank).toBe(0)
  })
}

test('the timeline has lanes, and previews steps and folded gaps under the pointer', async ({ example: w }) => {
  await w.expandTimeline()
  await expect(w.page.getByRole('list', { name: 'Lanes' }).getByRole('listitem')).toHaveText([
    'Prompts',
    'Model',
    'Tools',
    'Agents',
    'Context',
  ])
  const tooltip = w.timeline.getByRole('tooltip')
  await w.page.mouse.move(...(await pointAt(w, 0.001)))
  await expect(tooltip).toContainText('The total ignores quantity')
  expect(await position(w)).toBe(33)
  let share = 0
  await expect(async () => {
    share = (share + 0.007) % 1
    await w.page.mouse.move(...(await pointAt(w, share)))
    expect(await tooltip.textContent()).toMatch(/^Idle for \d/)
  }).toPass({ intervals: [10] })
})

test('the timeline zooms and pans', async ({ example: w }) => {
  const clickAtLeftEdge = async () => {
    await w.page.mouse.click(...(await pointAt(w, 0.002)))
    await w.page.mouse.move(...(await pointAt(w, 0.5)))
  }
  await w.expandTimeline()
  await w.page.getByRole('list', { name: 'Lanes' }).getByText('Context').waitFor()
  const whole = await w.drawing()
  await w.page.mouse.move(...(await pointAt(w, 0.5)))
  await w.page.mouse.wheel(0, -500)
  await expect.poll(w.drawing).not.toBe(whole)
  await clickAtLeftEdge()
  await expect.poll(() => position(w)).toBeLessThan(33)
  const zoomed = await position(w)
  expect(zoomed).toBeGreaterThan(1)

  await w.page.mouse.wheel(800, 0)
  await expect(async () => {
    await clickAtLeftEdge()
    expect(await position(w)).toBeGreaterThan(zoomed)
  }).toPass()
  await w.press('0')
  await expect.poll(w.drawing).toBe(whole)
})

test('a range filters the steps and stderr', async ({ example: w }) => {
  await w.tab('Stderr')
  await expect(w.panel('Stderr').getByRole('article')).toHaveCount(5)
  await drag(w, await pointAt(w, 0.001), 0.3)
  const chip = w.page.getByRole('button', { name: /^Steps 1–\d+/ })
  const steps = Number((await chip.textContent()).match(/–(\d+)/)[1])
  await expect(w.graph.getByRole('option')).toHaveCount(steps)
  await expect(w.panel('Stderr').getByRole('article')).toHaveCount(1)
  await expect(w.panel('Stderr')).toContainText('4 hidden by the range')
  await w.press('Escape')
  await expect(w.panel('Stderr').getByRole('article')).toHaveCount(5)
})

test('one table feeds the menu, the palette and the shortcut help', async ({ example: w }) => {
  const inMenu = await w.app.evaluate(({ Menu }) =>
    Menu.getApplicationMenu().items.flatMap(({ submenu }) =>
      submenu.items.filter(({ id, accelerator }) => id && accelerator).map(({ label }) => label),
    ),
  )
  expect(inMenu.length).toBeGreaterThan(40)
  await w.press('?')
  for (const label of inMenu) await expect(w.dialog).toContainText(label.replace('…', ''))
  await w.press('Escape')
  await w.command('start of the')
  await expect(w.timeline).toHaveAttribute('aria-valuenow', '1')
  await w.menu('nextFailure')
  await expect(w.timeline).toHaveAttribute('aria-valuenow', '5')
})
