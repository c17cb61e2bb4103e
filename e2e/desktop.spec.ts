// The habits of a desktop app.
import { spawnSync } from 'node:child_process'
import { ensureRuntime } from '../bin/setup/runtime.js'
import { isolatedEnv } from '../src/main/testing/environment.ts'
import { expect, test } from './support/test.ts'
import { EXAMPLE, ROOT } from './support/window.ts'

const firstWindow = (w, method) =>
  w.app.evaluate(({ BrowserWindow }, name) => BrowserWindow.getAllWindows()[0][name](), method)

test('a second launch hands its path to the first, and it becomes a recent place', async ({ start, store, folder }) => {
  const w = await start()
  store('claude-edits')
  const second = spawnSync(ensureRuntime(), ['--no-sandbox', ROOT, 'claude-edits'], {
    cwd: folder,
    env: isolatedEnv(folder),
  })
  expect(second.status).toBe(0)
  await expect(w.title).toHaveText('Make the cart total respect quantity')
  const recent = await w.app.evaluate(({ Menu }) =>
    Menu.getApplicationMenu()
      .items.flatMap(({ submenu }) => submenu.items)
      .find(({ label }) => label === 'Open recent')
      .submenu.items.map(({ label }) => label),
  )
  expect(recent).toEqual([`${folder}/claude-edits`])
})

test('open-file opens its path', async ({ start }) => {
  const w = await start()
  await w.app.evaluate(({ app }, path) => app.emit('open-file', { preventDefault() {} }, path), EXAMPLE)
  await expect(w.title).toHaveText('Fix the cart total')
})

test('the window, its panes, the theme and the zoom are remembered', async ({ example: first, start }) => {
  await first.resize(1200, 700)
  const divider = (w) => w.page.getByRole('separator', { name: 'Width of the sidebar' })
  const usual = await divider(first).getAttribute('aria-valuenow')
  await divider(first).press('ArrowRight')
  await expect(divider(first)).not.toHaveAttribute('aria-valuenow', usual)
  const moved = Number(await divider(first).getAttribute('aria-valuenow'))
  await first.command('theme: dark')
  await first.press('ControlOrMeta+=')
  await expect.poll(() => first.page.evaluate(() => devicePixelRatio)).toBeGreaterThan(1)
  const size = await firstWindow(first, 'getSize')
  await first.app.close()

  const second = await start()
  expect(await firstWindow(second, 'getSize')).toEqual(size)
  await expect.poll(() => second.page.evaluate(() => devicePixelRatio)).toBeGreaterThan(1)
  expect(await second.page.evaluate(() => matchMedia('(prefers-color-scheme: dark)').matches)).toBe(true)
  expect(Number(await divider(second).getAttribute('aria-valuenow'))).toBeCloseTo(moved, 0)
})

test('context menus copy and reveal', async ({ example: w }) => {
  await w.app.evaluate(({ shell }) => {
    shell.showItemInFolder = (path) => Object.assign(globalThis, { revealed: path })
  })
  await w.step(/Compacted/).click({ button: 'right' })
  await w.choose('Copy the step’s id')
  await expect.poll(w.clipboard).toMatch(/^9540dda0-/)
  await w.library.getByRole('treeitem', { name: 'Add product search' }).click({ button: 'right' })
  await w.choose('Reveal in the file manager')
  await expect.poll(() => w.app.evaluate(() => globalThis.revealed)).toMatch(/a93c41d7.*\.jsonl$/)
})
