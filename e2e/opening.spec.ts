import { appendFileSync, cpSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { prompt, put, reply, sessionOf } from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { CODECS } from '../src/main/codecs/index.ts'
import { installExampleSessions } from './support/stores.ts'
import { expect, test } from './support/test.ts'
import { EXAMPLE } from './support/window.ts'

test('the first run offers a drop target and the example', async ({ start }) => {
  const w = await start()
  await expect(w.title).toHaveText('Drop a folder here')
  await w.button('Open the example').click()
  await expect(w.title).toHaveText('Fix the cart total')
  await w.search.fill('no such title')
  await expect(w.sidebar).toContainText('No history holds that text')
})

test('a folder without a history says what was looked for', async ({ start, home }) => {
  const w = await start()
  put(join(home, 'notes/todo.txt'), 'Nothing here')
  await w.drop(join(home, 'notes'))
  await expect(w.title).toHaveText('No history in ~/notes')
  for (const { name } of CODECS)
    await expect(w.page.getByRole('term').and(w.page.getByText(name, { exact: true }))).toBeVisible()
})

test('a path that does not exist is named', async ({ start, folder }) => {
  const w = await start([join(folder, 'absent')])
  await expect(w.page.getByRole('alert')).toContainText('absent')
})

test('File > Open takes a parent folder that holds several stores', async ({ start, store, folder }) => {
  for (const name of ['claude-edits', 'lernie-shop', 'zenith-bundle']) store(name)
  const w = await start()
  await w.answerDialogs(folder)
  await w.menu('openFolder')
  for (const name of ['Claude Code', 'lernie', 'zenith'])
    await expect(w.library.getByRole('img', { name }).first()).toBeVisible()
})

test('a working folder shows its histories from the default stores, and no others', async ({ start, home }) => {
  installExampleSessions(home)
  mkdirSync(join(home, 'shop'))
  const w = await start()
  await expect(w.library).toContainText('排查日期格式')
  await w.drop(join(home, 'shop'))
  await expect(w.title).toHaveText('Fix the cart total')
  await expect(w.library).toContainText('Add product search')
  await expect(w.library).not.toContainText('排查日期格式')
})

test('a .zen file finds its document, and the version that it equals', async ({ start, store, home }) => {
  const path = store('zenith-datadir')
  cpSync(join(path, 'zenith'), join(home, '.local/share/zenith'), { recursive: true })
  const w = await start([join(path, 'working-files/banner.zen')])
  await expect(w.title).toHaveText('banner.zen')
  await expect(w.step(/working file/).first()).toBeAttached()
})

test('a store that an environment variable names is listed, and kept current', async ({ start, folder }) => {
  const home = join(folder, 'elsewhere')
  sessionOf([prompt('a', 'The first session'), reply('b', 'Done.')], { home })
  const w = await start([], { env: { CLAUDE_CONFIG_DIR: home } })
  await expect(w.library).toContainText('The first session')
  sessionOf([prompt('c', 'A later session')], { home, cwd: '/home/dev/blog', id: crypto.randomUUID() })
  await expect(w.library).toContainText('A later session')
})

test('the library filters by text, source and status', async ({ example: w }) => {
  const histories = w.library.locator('.history-row')
  await w.search.fill('POSTER')
  await expect(histories).toHaveCount(1)
  await w.button('Clear the search').click()
  await w.filter('Source', 'basis')
  await expect(histories).toHaveCount(2)
  await expect(w.sidebar).toContainText('14 hidden')
  await w.button('Show all').click()
  await w.filter('Status', 'failed')
  await expect(histories).toHaveCount(1)
  await expect(w.library).toContainText('Fix the cart total')
})

test('a malformed line is named, and hides nothing else', async ({ start, home }) => {
  const records = [prompt('a', 'Before the damage'), '{"type": "assistant", oops', reply('b', 'After the damage')]
  const { path, project } = sessionOf(records, { home: join(home, '.claude') })
  writeFileSync(join(project, `${crypto.randomUUID()}.jsonl`), Buffer.from([0xff, 0xfe, 0, 1, 10]))
  const w = await start([path])
  await expect(w.step(/After the damage/)).toBeVisible()
  await w.page.getByRole('region', { name: 'Damage' }).getByRole('button', { name: 'Show' }).click()
  await expect(w.panel('Problems')).toContainText('555555555555.jsonl:2')
})

test('an empty history says so, and fills', async ({ start, home }) => {
  const { path } = sessionOf([], { home: join(home, '.claude') })
  const w = await start([path])
  await expect(w.page.getByText('This history is empty')).toBeVisible()
  appendFileSync(path, `${JSON.stringify(prompt('a', 'At last', { parentUuid: null }))}\n`)
  await expect(w.step(/At last/)).toBeVisible()
})

test('when the engine dies the window says so, starts it again and keeps its place', async ({ example: w }) => {
  await w.goTo('95418bdd')
  await w.app.evaluate(({ app }) =>
    process.kill(app.getAppMetrics().find(({ name }) => name === 'Backtrail engine').pid, 'SIGKILL'),
  )
  // A call that was under way has an alert of its own.
  await expect(w.page.getByRole('alert').filter({ hasText: 'was started again' })).toBeVisible()
  await expect(async () => {
    await w.press('Shift+ArrowLeft')
    await expect(w.cursor).toContainText('The total ignores quantity', { timeout: 1000 })
  }).toPass()
  await expect(w.panel('Step').getByRole('alert')).toHaveCount(0)
})

test('opened places are remembered, until they are forgotten', async ({ start }) => {
  const first = await start([EXAMPLE])
  await expect(first.title).toHaveText('Fix the cart total')
  await first.app.close()

  const second = await start()
  await expect(second.library).toContainText('poster.zen')
  await second.settings('Opened folders')
  await second.button('Forget example').click()
  await expect(second.sidebar).toContainText('No histories yet')
})
