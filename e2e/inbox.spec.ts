// Home as an inbox: what is unread, and where an agent waits.

import { join } from 'node:path'
import { newThread } from '../src/main/codecs/codex/testing/threads.ts'
import { TOKEN } from '../src/main/findings/testing/runs.ts'
import { startAgent } from '../src/main/library/testing/agents.ts'
import { append, chat, prompt, reply, writeSession } from '../src/main/library/testing/libraries.ts'
import { listenForNotifications } from './support/notifications.ts'
import { expect, test } from './support/test.ts'

const at = (time) => ({ timestamp: new Date(time).toISOString() })
const section = (w, name) => w.page.getByRole('region', { name, exact: true })
const countOn = (w) => w.button('Home').locator('.count')

test('a finished run is unread until it is opened, also across a restart, but not at the first launch', async ({
  start,
  home,
}, info) => {
  const root = join(home, '.claude')
  writeSession(root, 1, chat('From before', at(Date.now() - 60_000)))
  const w = await start()
  await expect(section(w, 'Recent')).toContainText('From before')
  await expect(countOn(w)).toBeHidden()
  await w.app.close()

  const cart = writeSession(root, 2, chat('Fix the cart', at(Date.now())))
  writeSession(root, 3, chat('Write the post', at(Date.now())))
  writeSession(root, 4, chat('Tidy the docs', at(Date.now())))
  const again = await start()
  await expect(countOn(again)).toHaveText('3')
  await again.page.screenshot({ path: info.outputPath('unread.png') })
  const unread = (name) => section(again, 'Unread').getByRole('button', { name })
  await unread(/Tidy the docs/).click({ button: 'right' })
  await again.choose('Mark as read')
  await unread(/Fix the cart/).click()
  await expect(again.title).toHaveText('Fix the cart')
  await expect(countOn(again)).toHaveText('1')
  await again.button('Home').click()
  await again.app.close()

  const last = await start()
  await expect(section(last, 'Unread').getByRole('listitem')).toHaveText([/Write the post/])
  append(cart, prompt('more', 'And the tax', at(Date.now())), reply('done', 'Taxed.', at(Date.now())))
  await expect(section(last, 'Unread').getByRole('listitem')).toHaveText([/Fix the cart/, /Write the post/])
  await last.button('Mark all as read').click()
  await expect(countOn(last)).toBeHidden()
  await expect(last.page.getByRole('main')).toContainText('Nothing needs you.')
})

test('a notification masks a secret in the command that waits for approval', async ({ start, home }) => {
  const thread = newThread({}, { now: Date.now, folder: home })
  const agent = await startAgent('codex', thread.cwd)
  await agent.holdOpen(thread.path)
  thread.prompt('Deploy the shop')
  const w = await start()
  const shown = await listenForNotifications(w)
  await expect(section(w, 'Running')).toContainText('Deploy the shop')
  const input = `await tools.exec_command({ cmd: "login ${TOKEN}" })`
  thread.write('response_item', { type: 'custom_tool_call', call_id: 'call', name: 'exec', input })
  await expect.poll(shown).toEqual([expect.stringContaining('exec login [masked secret 1]')])
  await agent.kill()
})

test('Codex waiting for approval says where, and notifies', async ({ start, home }, info) => {
  const thread = newThread({}, { now: Date.now, folder: home })
  const agent = await startAgent('codex', thread.cwd, { pane: '%4' })
  await agent.holdOpen(thread.path)
  thread.prompt('Deploy the shop')
  const w = await start()
  const shown = await listenForNotifications(w)
  await expect(section(w, 'Running')).toContainText('Deploy the shop')

  const input = 'await tools.exec_command({ cmd: "make deploy" })'
  thread.write('response_item', { type: 'custom_tool_call', call_id: 'call', name: 'exec', input })
  const card = section(w, 'Needs you').getByRole('button')
  await expect(card).toContainText(/Waiting for you \(approval\): exec make deploy.*~\/project.*tmux pane %4/)
  await expect(countOn(w)).toHaveText('1')
  await expect
    .poll(shown)
    .toEqual(['Waiting for you: project | Deploy the shop\nexec make deploy\n~/project, tmux pane %4'])
  await w.page.screenshot({ path: info.outputPath('waiting.png') })
  await card.click()
  await expect(section(w, 'Waiting for you')).toContainText('in ~/project, tmux pane %4: exec make deploy')
  await expect(w.panel('Step')).toContainText('make deploy')
  await w.page.screenshot({ path: info.outputPath('notice.png') })

  await agent.startCommand()
  await expect(section(w, 'Waiting for you')).toBeHidden()
  await agent.kill()
  await expect(section(w, 'Why it stopped')).toContainText('Its process was killed or closed')
})
