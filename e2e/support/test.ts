import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { test as base, expect } from '@playwright/test'
import { scratchFolder } from '../../src/main/testing/environment.ts'
import { unpack } from '../../src/main/testing/fixtures.ts'
import { skipWith } from '../../src/main/testing/system.ts'
import { startOwnDisplay } from './display.ts'
import { EXAMPLE, launch } from './window.ts'

export { expect }

export const test = base.extend({
  display: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use, { parallelIndex }) => {
      const stop = process.platform === 'linux' ? await startOwnDisplay(parallelIndex) : undefined
      await use()
      await stop?.()
    },
    { scope: 'worker', auto: true },
  ],
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async folder({}, use) {
    skipWith((reason) => base.skip(true, reason))
    const folder = scratchFolder()
    await use(folder)
    rmSync(folder, { recursive: true, force: true, maxRetries: 10 })
  },
  /** The app's HOME. */
  home: ({ folder }, use) => use(join(folder, 'home')),
  /** Unpacks a recorded store. */
  store: ({ folder }, use) => use((name) => unpack(name, folder)),
  /** Starts the app on some paths. Any error in its page fails the test. */
  async start({ folder }, use, testInfo) {
    const started = []
    await use(async (paths = [], options = {}) => {
      started.push(await launch(folder, { paths, ...options }))
      return started.at(-1)
    })
    const { page } = started.at(-1)
    if (testInfo.status !== 'passed' && !page.isClosed())
      await page.screenshot({ path: testInfo.outputPath('failed.png') })
    for (const { app } of started) await app.close()
    expect(started.flatMap(({ errors }) => errors)).toEqual([])
  },
  /** The app, open on the example's failed session. */
  async example({ start }, use) {
    const window = await start([EXAMPLE])
    await expect(window.cursor).toContainText('API Error: 429')
    await use(window)
  },
})
