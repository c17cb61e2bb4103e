// A store from a stranger, and a page that has been taken over.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import {
  checkpoint,
  prompt,
  put,
  reply,
  sessionOf,
  toolCall,
} from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { test as base, expect } from './support/test.ts'

const test = base.extend({
  /** A server of the test's own that nothing may reach. */
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  async bait({}, use) {
    const asked = []
    const server = createServer((request, response) => response.end(String(asked.push(request.url))))
    await once(server.listen(0, '127.0.0.1'), 'listening')
    await use(`http://127.0.0.1:${server.address().port}`)
    server.close()
    expect(asked).toEqual([])
  },
})

function hostileSession(home, bait) {
  const text = [
    `<img src="${bait}/tag" onerror="window.ran = true"><script>window.ran = true</script>`,
    `<iframe src="${bait}/frame"></iframe><style>@import "${bait}/style"</style>`,
    `![remote](${bait}/image) [script](javascript:window.ran=true) [file](file:///etc/passwd) [web](${bait}/link)`,
    `\u001b]8;;javascript:window.ran=true\u0007escape\u001b]8;;\u0007`,
  ].join('\n\n')
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" onload="top.ran = true"><image href="${bait}/svg"/></svg>`
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/svg+xml', data: btoa(svg) } }
  const records = [
    checkpoint('a', { '<img src=x onerror=window.ran=true>.md': 'a@v1', 'logo.svg': 'b@v1' }),
    prompt('a', [{ type: 'text', text }, image, { type: 'image', source: { type: 'url', url: `${bait}/url` } }]),
    toolCall('b', text, { command: text }, { output: text, isError: true }),
    reply('c', [
      { type: 'thinking', thinking: text },
      { type: 'text', text },
    ]),
  ]
  return sessionOf(records, { home: join(home, '.claude'), backups: { 'a@v1': text, 'b@v1': svg } }).path
}

async function expectInert(page) {
  expect(await page.evaluate(() => window.ran)).toBeUndefined()
  await expect(page.locator('body :is(script, iframe, style, [onerror], img:not([src^="data:"]))')).toHaveCount(0)
  await expect(page.locator('a[href]:not([href^="http"], [href^="#"])')).toHaveCount(0)
}

test('HTML, script links and remote images stay text in every view', async ({ start, home, bait }) => {
  const w = await start([hostileSession(home, bait)])
  await w.app.evaluate(({ shell, dialog }) => {
    globalThis.seen = []
    shell.openExternal = async (url) => seen.push(`opened ${url}`)
    dialog.showMessageBox = async (_window, { detail }) => ({ response: 0 * seen.push(`asked ${detail}`) })
  })
  await expect(w.panel('Step')).toContainText('<script>window.ran = true</script>')
  for (const name of ['script', 'file', 'web']) await w.panel('Step').getByText(name, { exact: true }).last().click()
  await expect.poll(() => w.app.evaluate(() => seen)).toEqual([`asked ${bait}/link`])

  for (const node of ['a', 'b', 'c']) {
    await w.goTo(node)
    await w.tab('Graph')
    await expect(await w.raw()).toContainText('window.ran')
    for (const tab of ['Step', 'Stderr', 'Conversation', 'Files']) {
      await w.tab(tab)
      await expect(w.panel(tab)).toContainText('window.ran')
      await expectInert(w.page)
    }
  }
  await w.page.getByRole('treeitem', { name: /^logo\.svg/ }).click()
  await w.press('ControlOrMeta+Shift+F')
  await w.page.keyboard.type('onerror')
  await expect(w.sidebar.locator('mark').first()).toBeVisible()
  await expectInert(w.page)
  expect(w.page.url()).toBe('app://backtrail/index.html')
})

test('its HTML export is as inert in an ordinary browser window', async ({ start, home, folder, bait }) => {
  const w = await start([hostileSession(home, bait)])
  const report = join(folder, 'report.html')
  await w.answerDialogs(report)
  await w.button('Share…').click()
  await w.dialog.getByRole('button', { name: 'Export…' }).click()
  await w.button('Done').waitFor()
  const opening = w.app.waitForEvent('window')
  // A session of its own has none of the app's guards.
  await w.app.evaluate(
    ({ BrowserWindow }, url) => new BrowserWindow({ webPreferences: { partition: 'browser' } }).loadURL(url),
    pathToFileURL(report).href,
  )
  const page = await opening
  await expect(page.locator('body')).toContainText('<script>window.ran = true</script>')
  await expectInert(page)
})

test('the page cannot ask for a file, reach the network or leave', async ({ start, home, bait }) => {
  const secret = put(join(home, '.ssh/id_ed25519'), 'private')
  const w = await start([hostileSession(home, bait)])
  await w.timeline.waitFor()
  const outcomes = await w.page.evaluate(
    async ([path, server]) => {
      const { call, openDropped } = window.backtrail
      const [{ key }] = JSON.parse((await call('library')).value).entries
      const fetched = (url) =>
        fetch(url).then(
          (response) => response.text(),
          () => 'refused',
        )
      await openDropped([new File(['x'], path)])
      window.open(`${server}/popup`)
      return {
        bridge: Object.keys(window.backtrail).sort(),
        node: [typeof require, typeof process],
        pathCalls: await Promise.all(
          ['openPlace', 'setChosenFolder', 'exportTo', 'constructor'].map((name) => call(name, path)),
        ),
        pathAsKey: await call('openHistory', path),
        link: await call('openLink', `file://${path}`),
        files: await Promise.all([path, `../../..${path}`].map((name) => call('file', key, 'a', 'after', name, true))),
        compared: await call(
          'compareFile',
          key,
          { from: { node: 'a', side: 'after' }, to: 'disk', inChosenFolder: false },
          path,
          true,
        ),
        fetches: await Promise.all([`file://${path}`, `${server}/fetch`, `app://backtrail/../..${path}`].map(fetched)),
      }
    },
    [secret, bait],
  )
  expect(outcomes).toMatchObject({
    bridge: ['call', 'on', 'openDropped'],
    node: ['undefined', 'undefined'],
    pathCalls: Array(4).fill({ error: expect.stringContaining('There is no call named') }),
    pathAsKey: { error: 'The arguments of openHistory are not valid.' },
    link: { error: 'The arguments of openLink are not valid.' },
    fetches: ['refused', 'refused', 'refused'],
  })
  expect(JSON.stringify(outcomes)).not.toContain('private')

  const refusal = w.app.evaluate(
    ({ BrowserWindow }) =>
      new Promise((resolve) =>
        BrowserWindow.getAllWindows()[0].webContents.once('will-navigate', (event) => resolve(event.defaultPrevented)),
      ),
  )
  await w.app.evaluate(({ BrowserWindow }, url) => {
    void BrowserWindow.getAllWindows()[0].webContents.executeJavaScript(`location.href = ${JSON.stringify(url)}`)
  }, `${bait}/navigate`)
  expect(await refusal).toBe(true)
  expect(w.app.windows()).toHaveLength(1)
  // The browser reports each refusal.
  expect(w.errors.splice(0).join()).toContain('Content Security Policy')
})

test('another window with the same bridge is not answered', async ({ start }) => {
  const w = await start()
  const answer = await w.app.evaluate(async ({ app, BrowserWindow }) => {
    const preload = `${app.getAppPath()}/out/preload/index.cjs`
    const other = new BrowserWindow({ show: false, webPreferences: { preload } })
    await other.loadURL('data:text/html,stranger')
    return other.webContents.executeJavaScript(`backtrail.call('library')`)
  })
  expect(answer).toEqual({ error: 'The sender is not the window.' })
})
