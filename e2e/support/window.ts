// Starts the real app in a home of its own, and gives tests the window's parts by their accessible names.
import { cpSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { _electron, expect } from '@playwright/test'
import { ensureRuntime } from '../../bin/setup/runtime.js'
import { isolatedEnv, scratchFolder } from '../../src/main/testing/environment.ts'

export const ROOT = join(import.meta.dirname, '../..')
export const BUILT_IN_EXAMPLE = join(ROOT, 'resources/example')
/** A copy of the example. The app treats it like any other folder of histories. */
export const EXAMPLE = join(scratchFolder(), 'example')
cpSync(BUILT_IN_EXAMPLE, EXAMPLE, { recursive: true, preserveTimestamps: true })
process.on('exit', () => rmSync(dirname(EXAMPLE), { recursive: true, force: true }))

/** `folder` holds the app's HOME and BACKTRAIL_HOME. */
export async function launch(folder, { paths = [], flags = [], env = {} } = {}) {
  const app = await _electron.launch({
    executablePath: ensureRuntime(),
    args: [...flags, ROOT, ...paths],
    env: { ...isolatedEnv(folder), ...env },
    colorScheme: null,
  })
  const page = await app.firstWindow()
  const errors = []
  page.on('pageerror', (error) => errors.push(error.message))
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()))
  const sidebar = page.getByRole('navigation', { name: 'Sidebar' })
  await sidebar.waitFor()

  const graph = page.getByRole('listbox', { name: 'Graph' })
  const library = page.getByRole('tree', { name: 'Histories' })
  const title = page.getByRole('main').getByRole('heading', { level: 1 }).first()
  const timeline = page.getByRole('slider', { name: 'Timeline' })
  const dialog = page.getByRole('dialog')
  const button = (name) => page.getByRole('button', { name, exact: true })
  const tab = (name) => page.getByRole('tab', { name }).click()
  /** Picks an item of the menu that is open. */
  const choose = (name) => page.getByRole('menu').getByText(name, { exact: true }).click()
  return {
    app,
    page,
    errors,
    graph,
    sidebar,
    search: page.getByRole('searchbox', { name: 'Search every history' }),
    library,
    title,
    dialog,
    /** The button that applies a plan. */
    apply: dialog.getByRole('button', { name: /^(Delete|Replace|Create) [\d,]+ files?/ }),
    cursor: graph.getByRole('option', { selected: true }),
    timeline,
    panel: (name) => page.getByRole('tabpanel', { name }),
    step: (name) => graph.getByRole('option', { name }),
    button,
    tab,
    choose,
    async stepMenu(name) {
      await button('More for this step').click()
      await choose(name)
    },
    async historyMenu(name) {
      await button('More for this history').click()
      await choose(name)
    },
    async settings(section) {
      await sidebar.getByRole('button', { name: 'Settings' }).click()
      await tab(section)
    },
    /** Picks an option in the popover of a filter button, and closes the popover again. */
    async filter(field, option, opener = 'Filter the histories') {
      await button(opener).click()
      await page.getByRole('combobox', { name: field }).selectOption(option)
      await button(opener).click()
    },
    /** Opens the disclosures of the Step tab down to the raw record, and returns that. */
    async raw() {
      await tab('Step')
      for (const id of ['details', 'raw']) {
        const summary = page.locator(`summary#${id}`)
        if (!(await summary.evaluate(({ parentElement }) => parentElement.open))) await summary.click()
      }
      return page.getByRole('region', { name: 'Raw records' })
    },
    /** Opens the popover of the header's notes button, and returns it. */
    async notes() {
      await button('Notes and bookmarks').click()
      return page.getByRole('dialog', { name: 'Notes' })
    },
    expandTimeline: () => button('Expand or collapse the timeline').click(),

    async press(...keys) {
      for (const key of keys) await page.keyboard.press(key)
    },
    /** A real drop, as the desktop would deliver it. */
    async drop(...files) {
      const session = await page.context().newCDPSession(page)
      for (const type of ['dragEnter', 'dragOver', 'drop'])
        await session.send('Input.dispatchDragEvent', {
          type,
          x: 500,
          y: 300,
          data: { items: [], files, dragOperationsMask: 1 },
        })
    },
    async pick(name) {
      await library
        .getByRole('treeitem', { name })
        .filter({ has: page.getByRole('img') })
        .first()
        .click()
      await expect(title).toContainText(name)
    },
    async command(label) {
      await page.keyboard.press('ControlOrMeta+K')
      await page.getByRole('combobox', { name: 'Command' }).fill(label)
      await page.keyboard.press('Enter')
    },
    menu: (id) => app.evaluate(({ Menu }, item) => Menu.getApplicationMenu().getMenuItemById(item).click(), id),
    async goTo(node) {
      await timeline.waitFor()
      await page.keyboard.press('ControlOrMeta+G')
      await page.getByRole('textbox', { name: 'Step id or revspec' }).fill(node)
      await page.keyboard.press('Enter')
      await expect(dialog).toBeHidden()
    },
    /** The system's own dialogs cannot be driven, so they are given their answer. */
    answerDialogs: (path) =>
      app.evaluate(({ dialog }, filePath) => {
        dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [filePath] })
        dialog.showSaveDialog = async () => ({ canceled: false, filePath })
      }, path),
    drawing: () => timeline.locator('canvas').evaluate((canvas) => canvas.toDataURL()),
    clipboard: () => app.evaluate(({ clipboard }) => clipboard.readText()),
    async resize(width, height) {
      await app.evaluate(
        ({ BrowserWindow }, size) => BrowserWindow.getAllWindows()[0].setContentSize(...size),
        [width, height],
      )
      await page.waitForFunction((wanted) => innerWidth === wanted, width)
    },
    async theme(name) {
      await page.evaluate((theme) => window.backtrail.call('setTheme', theme), name)
      await page.waitForFunction((theme) => matchMedia(`(prefers-color-scheme: ${theme})`).matches, name)
    },
  }
}
