// Who needs the user, with real processes that wait, work and die.
import { randomUUID } from 'node:crypto'
import { appendFileSync } from 'node:fs'
import { QUESTION } from '../src/main/codecs/claude-code/testing/reading.ts'
import { startProcess } from '../src/main/codecs/claude-code/testing/running.ts'
import { linesOf, prompt, reply, sessionOf, toolCall } from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { listenForNotifications } from './support/notifications.ts'
import { installExampleSessions } from './support/stores.ts'
import { expect, test } from './support/test.ts'

const ago = (minutes, records) =>
  records.flat().map((record) => ({ ...record, timestamp: new Date(Date.now() - minutes * 60_000).toISOString() }))
const section = (w, name) => w.page.getByRole('region', { name, exact: true })

test('a quiet agent stays running, says when it waits, and shows as dead once it is killed', async ({
  start,
  home,
}, info) => {
  const store = installExampleSessions(home)
  const [asking, answered] = toolCall('question', 'AskUserQuestion', QUESTION)
  const records = ago(30, [
    prompt('ask', 'Build the <b>site</b>'),
    toolCall('build', 'Bash', { command: 'make all' }),
    asking,
    answered,
    toolCall('ship', 'Bash', { command: 'make ship' })[0],
  ])
  const { path } = sessionOf(records.slice(0, 2), { home: store, cwd: '/home/dev/site' })
  const append = (from, to) => appendFileSync(path, linesOf(records, '/home/dev/site').slice(from, to).join(''))
  sessionOf(
    ago(5.2, [prompt('other', 'A run that keeps no record'), toolCall('wait', 'Bash', { command: 'sleep 900' })[0]]),
    { home: store, id: randomUUID() },
  )
  const agent = startProcess(store)
  agent.is('busy')
  const w = await start()
  const shown = await listenForNotifications(w)
  await expect(section(w, 'Running')).toContainText(/Build the <b>site.*Bash make all/)
  await expect(section(w, 'Needs you')).toContainText('No activity for 5 minutes. It stopped during `sleep 900`')
  await expect(w.page.getByRole('main')).not.toContainText('killed')

  append(2, 4)
  agent.is('waiting', { waitingFor: 'input needed' })
  await expect(section(w, 'Needs you').getByRole('listitem').first()).toContainText(
    /Waiting for you \(input needed\).*Which database/,
  )
  await expect.poll(shown).toContainEqual(expect.stringMatching(/^Waiting for you: site \| Build the ‹b›site/))
  await w.page.screenshot({ path: info.outputPath('home.png') })
  await w.app.evaluate(() => globalThis.shown[0].emit('click'))
  await expect(section(w, 'Waiting for you')).toBeVisible()
  await expect(w.panel('Step')).toContainText(/waiting for you.*SQLite/)

  append(4, 6)
  agent.is('busy')
  await expect(w.cursor).toContainText(/make ship.*running/)
  await expect(w.panel('Step')).not.toContainText('no result')
  await w.page.screenshot({ path: info.outputPath('running.png') })
  await w.press('h')
  agent.child.kill('SIGKILL')
  await expect(section(w, 'Needs you')).toContainText('Its process was killed or closed. It stopped during `make ship`')
  await expect.poll(shown).toContainEqual(expect.stringMatching(/^Stopped: site/))
})

test('a run shows its reply, files and cost, opens on its changes, and needs the user only until it is seen', async ({
  start,
  home,
}) => {
  const store = installExampleSessions(home)
  const failure = reply('error', 'Overloaded', {}, { isApiErrorMessage: true })
  sessionOf(ago(90, [prompt('ask', 'The one that failed'), failure]), { home: store })
  const w = await start()
  const card = w.page.getByRole('button', { name: /Add product search/ })
  await expect(card).toContainText(/\d files? \+\d+.*\$0\.\d+shop\S+/)
  const counts = await card.locator('.counts').textContent()
  await card.click()
  await expect(w.panel('Changes').getByRole('article').first()).toBeVisible()
  await expect(w.page.locator('.history-header .counts')).toHaveText(counts)
  await w.button('Home').click()
  await section(w, 'Needs you')
    .getByRole('button', { name: /The one that failed/ })
    .click()
  await expect(w.title).toHaveText('The one that failed')
  await w.button('Home').click()
  await w.app.close()

  const again = await start()
  await expect(section(again, 'Recent')).toContainText('The one that failed')
})

test('a notification that cannot be shown becomes a badge, until the window has the focus', async ({ start }) => {
  const w = await start()
  await w.app.evaluate(({ app, BrowserWindow, Notification }) => {
    globalThis.badges = []
    app.setBadgeCount = (count) => globalThis.badges.push(count)
    BrowserWindow.getAllWindows()[0].isFocused = () => false
    Notification.isSupported = () => true
    Notification.prototype.show = function () {
      this.emit('failed')
    }
  })
  for (const id of ['one', 'two'])
    await w.page.evaluate((id) => window.backtrail.call('notify', 'Finished', '', { source: 'claude-code', id }), id)
  await w.app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].emit('focus'))
  expect(await w.app.evaluate(() => globalThis.badges)).toEqual([1, 2, 0])
})

test('finishing and failing raise a notification each, until they are turned off', async ({ start, home }) => {
  const store = installExampleSessions(home)
  const w = await start()
  const shown = await listenForNotifications(w)
  async function run(title, end) {
    const id = randomUUID()
    const records = ago(0, [prompt(`ask ${title}`, title), end])
    const agent = startProcess(store, id)
    agent.is('busy')
    const { path } = sessionOf(records.slice(0, 1), { home: store, id })
    await expect(section(w, 'Running')).toContainText(title)
    appendFileSync(path, linesOf(records)[1])
    agent.is('idle')
    await expect(section(w, 'Running')).toBeHidden()
    agent.child.kill()
  }
  await run('One', reply('done', 'Done.', { stop_reason: 'end_turn' }))
  await run('Two', reply('error', 'Overloaded', {}, { isApiErrorMessage: true }))
  await w.settings('General')
  await w.page.getByRole('switch', { name: /^Notify me/ }).click()
  await w.button('Back').click()
  await run('Three', reply('done', 'Done.', { stop_reason: 'end_turn' }))
  expect(await shown()).toEqual(['Finished: shop | One', 'Failed: shop | Two'])
})
