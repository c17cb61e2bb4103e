// What needs a look in a run: on Home, in the notice line, in the graph and on the timeline.
import { answer, FAILED, PASSED, printed, startedRun } from '../src/main/findings/testing/runs.ts'
import { listenForNotifications } from './support/notifications.ts'
import { expect, test } from './support/test.ts'

const FILES = { 'cart.js': 'export const total = 1\n', 'README.md': 'A shop\n' }
const region = (w, name) => w.page.getByRole('region', { name, exact: true })

test('lost work is announced, comes first on Home, is restored from its notice and stays dismissed', async ({
  start,
  folder,
}, info) => {
  const byUser = 'echo "// my fix" >> cart.js; echo my notes > notes.md'
  const session = await startedRun(FILES, { folder, byUser })
  await session.say('ready')
  session.finish()
  const w = await start()
  const shown = await listenForNotifications(w)
  await expect(region(w, 'Recent').getByRole('img', { name: 'complete' })).toBeVisible()

  await session.prompt('tidy', 'Tidy up')
  await session.run('wipe', 'git reset --hard && git clean -fd')
  await answer(session, 'All clean. Shall I push?')
  session.finish()
  const later = session.another()
  await later.prompt('Another run')
  await later.say('done')
  later.finish()
  const text = 'It destroyed uncommitted work in cart.js and notes.md.'
  await expect.poll(shown, { timeout: 30_000 }).toContain(`Lost work: project | turn\n${text}`)
  const card = w.page.getByRole('main').getByRole('listitem').first()
  await expect(card).toContainText(`Lost work: ${text}question`, { timeout: 30_000 })
  await expect(card.getByRole('img', { name: 'needs a look' })).toBeVisible()
  await w.page.screenshot({ path: info.outputPath('home.png') })

  await card.getByRole('button').click()
  await expect(w.cursor).toContainText(/git reset --hard.*lost work/)
  await expect(w.timeline.locator('.finding-mark')).toHaveCount(2)
  await w.resize(1024, 640)
  await w.page.screenshot({ path: info.outputPath('lost-work.png') })
  await region(w, 'Lost work').getByRole('button', { name: 'Restore…' }).click()
  await w.apply.click()
  await expect
    .poll(() => ['cart.js', 'notes.md'].map(session.onDisk))
    .toEqual([`${FILES['cart.js']}// my fix\n`, 'my notes\n'])
  await w.dialog
    .getByRole('button', { name: /^(Done|Close)$/ })
    .last()
    .click()

  await w.button('Dismiss this finding').click()
  await expect(region(w, 'Question')).toContainText('Shall I push?')
  await w.app.close()
  const again = await start()
  await again.pick('turn')
  await expect(region(again, 'Question')).toBeVisible()
  await expect(again.graph).not.toContainText('lost work')
  await again.historyMenu('Show dismissed findings again')
  await expect(region(again, 'Lost work')).toBeVisible()
})

test('a test run that failed behind `| tail` is marked, is in Stderr, and leads to the change that broke it', async ({
  start,
  folder,
}, info) => {
  const session = await startedRun(FILES, { folder })
  await session.edit('docs', 'README.md', 'shop', 'store')
  await printed(session, 'green', 'npm test', PASSED)
  await session.edit('break', 'cart.js', '= 1', '= 2')
  await printed(session, 'red', 'npm test | tail', FAILED)
  await session.write('more', 'later.js', 'later\n')
  await printed(session, 'still', 'npm test 2>&1 | tail -5', FAILED)
  await session.say('done')
  const w = await start([session.finish()])
  await expect(w.step(/npm test.*3 passed/)).toBeVisible()
  await expect(w.step(/npm test.*1 failed/)).toHaveCount(2)

  const notice = region(w, 'Tests failing')
  await expect(notice).toContainText('The last test run failed (Jest: 1 failed, 2 passed).', { timeout: 30_000 })
  await notice.getByRole('button', { name: 'Show' }).click()
  await expect(w.cursor).toContainText('tail -5')
  await expect(w.panel('Stderr').getByRole('article')).toHaveCount(2)
  await w.expandTimeline()
  await w.theme('dark')
  await w.page.screenshot({ path: info.outputPath('failed-run.png') })

  await w.button('Bisect…').first().click()
  await expect(w.dialog.getByRole('textbox', { name: 'Command' })).toHaveValue('npm test | tail')
  await w.dialog.getByRole('button', { name: 'Cancel' }).click()
  await w.button('Changes since the tests passed').first().click()
  await expect(w.panel('Changes')).toContainText('export const total = 2')
  await expect(w.panel('Changes')).not.toContainText(/README|later\.js/)
})

test('a weakened test is reverted from its notice', async ({ start, folder }) => {
  const tests = "test('totals', () => {\n  expect(total).toBe(1)\n})\n"
  const session = await startedRun({ ...FILES, 'cart.test.js': tests }, { folder })
  await session.edit('break', 'cart.js', '= 1', '= 2')
  await session.edit('skip', 'cart.test.js', 'test(', 'test.skip(')
  await session.say('done')
  const w = await start([session.finish()])
  await region(w, 'Tests weakened').getByRole('button', { name: 'Revert…' }).click({ timeout: 30_000 })
  await w.apply.click()
  await expect.poll(() => session.onDisk('cart.test.js')).toBe(tests)
  expect(session.onDisk('cart.js')).toContain('= 2')
})
