// What a user meets who works with the mouse alone.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { put } from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { filesIn } from '../src/main/testing/fixtures.ts'
import { expect, test } from './support/test.ts'
import { EXAMPLE } from './support/window.ts'

/** The left and right end of each run of the failure's colour, along the middle of each lane. */
function redMarks(canvas) {
  const scale = canvas.width / canvas.clientWidth
  const context = canvas.getContext('2d')
  return [29, 48, 67].flatMap((y) => {
    const { data } = context.getImageData(0, (y - 5) * scale, canvas.width, 1)
    const isRed = (x) => data[4 * x] === 0xb8 && data[4 * x + 1] === 0x1f
    return Array.from({ length: canvas.width }, (_, x) => x).flatMap((x) =>
      isRed(x) && !(isRed(x - 1) && isRed(x + 1)) ? { x: (x + 0.5) / scale, y } : [],
    )
  })
}

test('a click on either edge of any red mark selects a step that failed', async ({ start }) => {
  const w = await start([join(EXAMPLE, 'lernie')])
  await w.theme('light')
  await w.expandTimeline()
  const canvas = w.timeline.locator('canvas')
  await expect.poll(async () => (await canvas.evaluate(redMarks)).length).toBeGreaterThan(1)
  for (const position of await canvas.evaluate(redMarks)) {
    await w.press('Shift+ArrowLeft')
    await expect(w.timeline).toHaveAttribute('aria-valuenow', '1')
    await w.timeline.click({ position })
    await expect(w.cursor.getByRole('img', { name: /^failed/ })).toBeVisible()
  }
})

test('the handle scrubs, Show ends a range that hides its step, and a zoomed timeline has an overview', async ({
  example: w,
}, info) => {
  const { mouse } = w.page
  const drag = async (from, to) => {
    await mouse.move(...from)
    await mouse.down()
    await mouse.move(...to, { steps: 4 })
    await mouse.up()
  }
  const { x, y } = await w.timeline.boundingBox()
  const handle = await w.page.locator('.playhead').boundingBox()
  await drag([handle.x, y + 4], [x + 300, y + 4])
  await expect(w.cursor).not.toContainText('API Error')
  await expect(w.page.getByRole('button', { name: /^Steps/ })).toBeHidden()
  await drag([x + 20, y + 4], [x + 200, y + 4])
  await expect(w.page.getByRole('button', { name: /^Steps/ })).toBeVisible()
  await w.button('Show').click()
  await expect(w.cursor).toContainText('API Error: 429')

  const overview = w.page.getByRole('scrollbar')
  await expect(overview).toBeHidden()
  await w.expandTimeline()
  await w.button('Zoom the timeline in').click({ clickCount: 3 })
  const drawn = await w.drawing()
  const bar = await overview.boundingBox()
  await drag([bar.x + bar.width - 30, bar.y + 4], [bar.x, bar.y + 4])
  await expect(overview).toHaveAttribute('aria-valuenow', '0')
  await expect.poll(w.drawing).not.toBe(drawn)

  await w.press('m')
  await w.page.screenshot({ path: info.outputPath('zoomed.png') })
  await w.button('Clear the compare mark').click()
  await expect(w.graph).not.toContainText('compare from')
})

test('all that is dropped at once is shown or explained, and a drop waits for a dialog', async ({
  start,
  folder,
  store,
}) => {
  const database = filesIn(store('basis-real-sqlite')).find((path) => /runtime.*\.sqlite$/.test(path))
  put(join(folder, 'cut/runtime.sqlite'), readFileSync(database).subarray(0, 300))
  put(join(folder, 'notes/todo.txt'), 'Nothing here')
  const w = await start()
  await w.drop(join(EXAMPLE, 'pi'), join(folder, 'notes'), join(EXAMPLE, 'codex'))
  await expect(w.title).toContainText('Pancakes')
  await expect(w.library).toContainText('Cache the forecasts')
  await expect(w.page.getByRole('alert')).toContainText(/No history in .*notes/)
  await w.pick('Cache the forecasts')
  await expect(w.page.getByRole('alert')).toBeHidden()

  await w.answerDialogs(join(folder, 'out.html'))
  await w.app.evaluate(({ shell }) => {
    globalThis.asked = []
    shell.openPath = async (path) => globalThis.asked.push(`open ${path}`) && ''
    shell.showItemInFolder = (path) => globalThis.asked.push(`reveal ${path}`)
  })
  await w.button('Share…').click()
  await w.drop(join(folder, 'cut'))
  await expect(w.dialog).toContainText('Backtrail will open')
  await w.dialog.getByRole('button', { name: 'Export…' }).click()
  for (const name of ['Open', 'Reveal']) await w.dialog.getByRole('button', { name, exact: true }).click()
  await expect
    .poll(() => w.app.evaluate(() => globalThis.asked))
    .toEqual(['open', 'reveal'].map((how) => `${how} ${join(folder, 'out.html')}`))
  await expect(w.page.locator('main h1')).toHaveText('Cache the forecasts')
  await w.button('Done').click()
  await expect(w.panel('Problems').or(w.page.getByRole('region', { name: 'Problems' }))).toContainText('runtime.sqlite')

  await w.settings('Opened folders')
  await w.button('Forget cut').click()
  await expect(w.page.getByRole('status')).toContainText(/Forgot .*cut/)
  await expect(w.button('Forget cut')).toBeHidden()
  await w.button('Undo').click()
  await expect(w.page.getByRole('region', { name: 'Problems' })).toContainText('runtime.sqlite')
})

test('at 200% the panes give way to the content, and each comes back by its button', async ({ example: w }, info) => {
  await w.resize(1400, 850)
  await w.app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].webContents.setZoomFactor(2))
  const panes = { 'Show the sidebar': w.library, 'Show or hide the inspector': w.panel('Step') }
  for (const pane of Object.values(panes)) await expect(pane).toBeHidden()
  const room = await w.graph.evaluate(({ clientWidth, clientHeight }) => [
    clientWidth / innerWidth,
    clientHeight / innerHeight,
  ])
  expect([room[0] > 0.9, room[1] > 0.45]).toEqual([true, true])
  const picture = await w.app.evaluate(async ({ BrowserWindow }) =>
    (await BrowserWindow.getAllWindows()[0].capturePage()).toPNG().toString('base64'),
  )
  put(info.outputPath('enlarged.png'), Buffer.from(picture, 'base64'))
  for (const [name, pane] of Object.entries(panes)) {
    await w.button(name).click()
    await expect(pane).toBeVisible()
    await w.historyMenu(name.replace('Show the', 'Show or hide the'))
    await expect(pane).toBeHidden()
  }
})

test('About this history counts every call that shows as failed', async ({ start }) => {
  const w = await start([join(EXAMPLE, 'locode')])
  await w.resize(1400, 1200)
  await w.tab('Conversation')
  await w.historyMenu('About this history…')
  await expect(w.dialog).toContainText('2 failed')
  await w.button('Close').click()
  await expect(w.page.getByRole('region', { name: 'Conversation' }).locator('.has-failed')).toHaveCount(2)
})
