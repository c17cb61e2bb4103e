// Every view, light and dark, small and large: axe finds nothing serious, and nothing spills out of its pane.
// The screenshots stay in test-results/ to be looked at.
import { join } from 'node:path'
import { AxeBuilder } from '@axe-core/playwright'
import { everyKindOfCall } from '../src/main/codecs/claude-code/testing/reading.ts'
import { put, sessionOf } from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { installExampleSessions } from './support/stores.ts'
import { expect, test } from './support/test.ts'

const LONG_NAME = 'a rather long folder name, 很长的文件夹名称 '.repeat(2).trim()

/** Each view starts where the one before it ended, and resolves once its content is there. */
function tour(w, store, home) {
  const showing = async (keys, locator) => {
    await w.press(...keys)
    await locator.first().waitFor()
  }
  const opening = async (path, title) => {
    await w.drop(path)
    await w.pick(title)
  }
  return {
    welcome: () => w.page.getByText('No histories yet').waitFor(),
    async barren() {
      put(join(home, 'shop/src/checkout.js'), 'typed by hand\n')
      await w.drop(join(home, 'shop'))
      await w.page.getByText('No history in').waitFor()
    },
    async stopped() {
      await w.drop(installExampleSessions(home))
      await w.page.getByRole('region', { name: 'Why it stopped' }).waitFor()
    },
    async home() {
      await w.button('Home').click()
      await w.page.locator('.run .counts').first().waitFor()
    },
    async returned() {
      await w.pick('Fix the cart total')
      await w.cursor.waitFor()
    },
    stderr: () => showing(['6'], w.panel('Stderr').getByRole('article')),
    raw: () => showing(['8'], w.page.getByRole('region', { name: 'Raw records' }).locator('.line')),
    async step() {
      await w.page.locator('summary#details').click()
      await showing(['Shift+E'], w.panel('Step').locator('.is-added'))
    },
    async menu() {
      await w.button('More for this step').click()
      await showing([], w.page.getByRole('menuitem'))
    },
    async lanes() {
      await w.press('Escape')
      await showing(['ControlOrMeta+Shift+T', '2'], w.page.getByRole('list', { name: 'Lanes' }).getByText('Context'))
    },
    files: () => showing(['ControlOrMeta+Shift+T', '4'], w.panel('Files').locator('.is-added')),
    changes: () => showing(['3'], w.panel('Changes').locator('.is-added')),
    revert: () => showing(['Shift+Z'], w.dialog.getByRole('option')),
    blame: () => showing(['Escape', '4', 'b'], w.panel('Files').locator('.blame.starts')),
    async compare() {
      await w.press('m')
      await w.goTo('7d8ecac9')
      await showing(['c'], w.dialog.locator('.is-added'))
    },
    restore: () => showing(['Escape', 'Shift+R'], w.dialog.locator('.is-added')),
    restored: () => showing(['ControlOrMeta+Enter'], w.button('Done')),
    past: () => showing(['Escape', 'Shift+U'], w.panel('Past restores').getByRole('article')),
    async export() {
      await showing(['Alt+ArrowLeft'], w.timeline)
      await showing(['1', 'ControlOrMeta+E'], w.dialog.getByRole('radio'))
    },
    async bundle() {
      await w.page.getByRole('radio', { name: /Bundle/ }).click()
      await w.dialog.getByText(/not masked/).waitFor()
    },
    async note() {
      await showing(['Escape', 's', 'n'], w.dialog.getByRole('textbox'))
      await w.page.keyboard.type('The quota ran out before the tests did.')
    },
    async noted() {
      await w.press('ControlOrMeta+Enter')
      await showing([], await w.notes())
    },
    palette: () => showing(['Escape', 'ControlOrMeta+K'], w.dialog.getByRole('option')),
    shortcuts: () => showing(['Escape', '?'], w.dialog.locator('kbd')),
    async search() {
      await w.press('Escape', 'ControlOrMeta+Shift+F')
      await w.page.keyboard.type('日期')
      await w.sidebar.getByRole('option').first().click()
      await w.button('Filter the search').click()
      await expect(w.title).toHaveText('排查日期格式')
    },
    async changedFiles() {
      await w.button('Clear the search').click()
      await showing(['ControlOrMeta+Shift+H'], w.page.getByRole('option', { name: 'cart.js' }))
    },
    async fileLog() {
      await w.page.getByRole('option', { name: 'cart.js' }).first().click()
      await showing([], w.page.locator('.is-added'))
    },
    usage: () => showing(['ControlOrMeta+U'], w.page.getByRole('listbox', { name: 'Models' }).getByRole('option')),
    async price() {
      await w.settings('Prices')
      await w.page
        .getByRole('button', { name: /^Set a price/ })
        .first()
        .click()
      await w.dialog.waitFor()
    },
    async storage() {
      await w.press('Escape')
      await w.settings('Storage')
      await w.page.getByRole('listbox', { name: 'Kept histories' }).waitFor()
    },
    async settings() {
      await w.tab('General')
      await w.button('Filter the histories').click()
    },
    async recorder() {
      await w.press('Escape')
      await w.tab('Recorder')
      await w.page.getByLabel('Days').waitFor()
    },
    async folders() {
      await w.tab('Opened folders')
      await w.page.getByRole('list', { name: 'Folders and files' }).waitFor()
    },
    async reading() {
      await w.drop(sessionOf(everyKindOfCall(), { home: join(home, 'reading/.claude') }).path)
      await expect(w.title).toHaveText('Keep the carts in a database')
      await showing(['Shift+ArrowLeft', 'Shift+A'], w.page.getByRole('list', { name: 'Todos' }))
    },
    async lernie() {
      await w.press('1')
      await w.press('Escape')
      await opening(store('lernie-failures'), 'Reconcile the March statement')
      await w.panel('Step').getByText('keyring is locked').first().waitFor()
    },
    request: () => showing(['w'], w.dialog.getByRole('heading', { name: 'system' })),
    async zenith() {
      await w.press('Escape')
      await opening(store('zenith-datadir'), 'banner.zen')
      await w.goTo('prev0')
      await w.panel('Step').locator('.critique').waitFor()
    },
    async manifest() {
      await w.pick('poster.zen')
      await w.goTo('v3')
      await w.panel('Step').getByText('Same snapshot as').waitFor()
    },
    async damage() {
      await opening(store('zenith-damaged'), 'malformed-line.zen')
      await w.drop(join(home, 'absent'))
      await showing(['7'], w.panel('Problems').getByRole('article'))
    },
  }
}

/** What is wider than its place without being made to scroll or to end in an ellipsis. */
function spilling() {
  return [...document.querySelectorAll('html, .bar, .row, .facts, .title-line, .floating, .notice, dialog')]
    .filter((element) => element.scrollWidth > element.clientWidth + 1)
    .map((element) => `${element.className}: ${element.textContent.slice(0, 60)}`)
}

// Contrast depends on the theme alone, and spilling on the size alone.
for (const [theme, width, height] of [
  ['light', 1024, 640],
  ['dark', 1440, 900],
]) {
  test(`${theme} at ${width}×${height}`, async ({ start, store, folder }, testInfo) => {
    test.slow()
    const w = await start()
    await w.resize(width, height)
    await w.theme(theme)
    for (const [view, reach] of Object.entries(tour(w, store, join(folder, LONG_NAME)))) {
      await test.step(view, reach)
      await w.page.screenshot({ path: testInfo.outputPath(`${view}.png`), animations: 'disabled' })
      // The usual mode opens a second page, which Electron cannot do. Describing every element that passes is slow.
      const axe = new AxeBuilder({ page: w.page }).setLegacyMode().options({ resultTypes: ['violations'] })
      const { violations, passes } = await axe.analyze()
      expect(passes.map(({ id }) => id)).toContain('color-contrast')
      const serious = violations
        .filter(({ impact }) => impact === 'serious' || impact === 'critical')
        .flatMap(({ id, nodes }) => nodes.map(({ html, any }) => `${id}: ${html} ${any[0]?.message ?? ''}`))
      expect.soft([...serious, ...(await w.page.evaluate(spilling))], view).toEqual([])
    }
  })
}
