// Texts that stall a parser, an engine that dies at the worst time, and a writer that never pauses.
import { appendFileSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { setImmediate, setTimeout } from 'node:timers/promises'
import {
  checkpoint,
  linesOf,
  prompt,
  put,
  reply,
  sessionOf,
} from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { needs } from '../src/main/testing/system.ts'
import { expect, test } from './support/test.ts'

const said = (id, text) => reply(id, [{ type: 'text', text }])

test('Markdown that would stall a parser shows as text, and the rest as Markdown', async ({ start, home }) => {
  const texts = [
    `${'|a'.repeat(2000)}|\n${'|-'.repeat(2000)}|\n${'b\n'.repeat(3900)}`,
    `${'['.repeat(7900)}middle${']'.repeat(7900)}`,
    `${'- '.repeat(7900)}last`,
    'All **done**',
  ]
  const { path } = sessionOf([prompt('p', 'Go'), ...texts.map((text, id) => said(`r${id}`, text))], {
    home: join(home, '.claude'),
  })
  const w = await start([path])
  await w.tab('Conversation')
  const conversation = w.panel('Conversation')
  await expect(conversation.locator('.markdown strong')).toHaveText('done')
  for (const text of ['|a|a|a', '[middle]', '- - - -']) await expect(conversation).toContainText(text)
  await expect(conversation.locator('table')).toHaveCount(0)
})

test('when the engine dies in a restore, the window offers at once to roll back or finish', async ({ start, home }) => {
  const cwd = join(home, 'project')
  const names = Array.from({ length: 600 }, (_, index) => `${index}.txt`)
  for (const name of names) put(join(cwd, name), 'now')
  const records = [
    checkpoint('p', Object.fromEntries(names.map((name) => [name, 'old@v1']))),
    prompt('p', 'Change them'),
  ]
  const w = await start([sessionOf(records, { home: join(home, '.claude'), cwd, backups: { 'old@v1': 'then' } }).path])
  await w.timeline.waitFor()
  const engine = await w.app.evaluate(
    ({ app }) => app.getAppMetrics().find(({ name }) => name === 'Backtrail engine').pid,
  )
  await w.press('Shift+R')
  const clicked = w.dialog.getByRole('button', { name: 'Replace 600 files' }).click()
  while (!readdirSync(cwd).some((name) => name.endsWith('.tmp'))) await setImmediate()
  process.kill(engine, 'SIGKILL')
  await clicked
  await expect(w.dialog).toContainText('A restore was interrupted')
  await expect(w.button('Roll back…')).toBeVisible()
  await w.button('Finish…').click()
  await w.dialog.getByRole('button', { name: /\d+ files$/ }).click()
  await expect(w.dialog.getByRole('heading').first()).toHaveText(/^Replaced/)
  expect(readdirSync(cwd).map((name) => readFileSync(join(cwd, name), 'utf8'))).toEqual(names.map(() => 'then'))
})

test('a slow page that follows a fast writer reaches its end, and obeys a key meanwhile', async ({ start, home }) => {
  const records = Array.from({ length: 800 }, (_, index) => prompt(`p${index}`, `Line ${index}.`))
  const { path } = sessionOf(records.slice(0, 1), { home: join(home, '.claude') })
  const w = await start([path])
  await expect(w.cursor).toContainText('Line 0.')
  await (await w.page.context().newCDPSession(w.page)).send('Emulation.setCPUThrottlingRate', { rate: 4 })
  async function write(from, to) {
    for (const line of linesOf(records).slice(from, to)) await setTimeout(5, appendFileSync(path, line))
  }
  await write(1, 500)
  await expect(w.cursor).toContainText('Line 499.')
  const writing = write(500, 800)
  await w.press('Shift+ArrowLeft')
  await expect(w.cursor).toContainText('Line 0.')
  await writing
})

test('a launch from the desktop finds the store that the shell names', async ({ start, home }) => {
  needs('executable shell scripts')
  const { home: store } = sessionOf([prompt('p', 'Kept elsewhere')], { home: join(home, 'my claude') })
  put(join(home, '.profile'), `echo Welcome\nexport CLAUDE_CONFIG_DIR='${store}'\n`)
  const w = await start([], { env: { SHELL: '/bin/sh' } })
  await expect(w.library).toContainText('Kept elsewhere')
})

test('on a slow page the details catch up with a drag, and a long history reopens from memory', async ({
  start,
  home,
}) => {
  const records = Array.from({ length: 2000 }, (_, index) => prompt(`p${index}`, `Line ${index}.`))
  const { path } = sessionOf(records, { home: join(home, '.claude') })
  const first = await start([path])
  await expect(first.cursor).toContainText('Line 1999.')
  await (await first.page.context().newCDPSession(first.page)).send('Emulation.setCPUThrottlingRate', { rate: 6 })
  const { x, y, width, height } = await first.timeline.boundingBox()
  await first.page.mouse.move(x + width - 2, y + height / 2)
  await first.page.mouse.down()
  await first.page.mouse.move(x - 5, y + height / 2, { steps: 12 })
  // The button is still down.
  for (const pane of [first.cursor, first.panel('Step')]) await expect(pane).toContainText('Line 0.')
  await first.page.mouse.up()
  await first.press('Shift+ArrowRight')
  await expect(first.cursor).toContainText('Line 1999.')
  const graphs = new DatabaseSync(join(home, '../state/catalogue/graphs.sqlite'), { timeout: 10_000 })
  await expect.poll(() => graphs.prepare('SELECT count(*) AS count FROM graphs').get().count).toBe(1)
  graphs.close()
  await first.app.close()

  const again = await start([path])
  await expect(again.panel('Step')).toContainText('Line 1999.')
  await again.goTo('p700')
  await expect(again.panel('Step')).toContainText('Line 700.')
  await expect(again.page.getByText('is still loading')).toBeHidden()
})
