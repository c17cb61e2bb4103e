// "Try again from here" and "Find the step that broke this".

import fs from 'node:fs'
import { join } from 'node:path'
import { counterSession } from '../src/main/bisect/testing/counter.ts'
import { put } from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { BEFORE_SECOND, continueIn, filesIn, shopSession, TOKEN } from '../src/main/fork/testing/shop.ts'
import { needs } from '../src/main/testing/system.ts'
import { capture } from './support/screenshots.ts'
import { expect, test } from './support/test.ts'

const TRY_AGAIN = 'Try again from here…'

/** Answers the system's question about a command, and keeps what it showed. */
const answerQuestion = (w, response) =>
  w.app.evaluate(({ dialog }, answer) => {
    dialog.showMessageBox = async (_window, { detail }) => {
      globalThis.asked = detail
      return { response: answer }
    }
  }, response)

/** Points at the row again if it moves away from the pointer while the rows above it load. */
const clickOnHover = (row, text) =>
  expect(async () => {
    await row.hover()
    // Playwright takes a transparent element for a visible one.
    expect(await row.getByText(text).evaluate((button) => button.checkVisibility({ opacityProperty: true }))).toBe(true)
    await row.getByText(text).click({ timeout: 2000 })
  }).toPass({ timeout: 20_000 })

test('a turn’s line counts stay beside its text', async ({ start, folder }, info) => {
  const session = await shopSession({ folder })
  session.finish()
  fs.rmSync(session.root, { recursive: true })
  const w = await start()
  await w.pick('Fix the total')
  await w.tab('Conversation')
  const turn = w.page.getByRole('article').filter({ hasText: 'Fix the total' })
  const counts = turn.getByRole('button', { name: /^at least/ })
  await expect(counts).toBeVisible()
  await turn.hover()
  await capture(w, info, 'counts')
  const body = await turn.locator('.turn-body').boundingBox()
  expect((await counts.boundingBox()).x).toBeGreaterThanOrEqual(body.x + body.width)
})

test('a prompt is tried again, compared with the first attempt, and removed', async ({ start, folder, home }, info) => {
  needs('executable shell scripts')
  const session = await shopSession({ folder })
  session.finish()
  session.byHand('echo KEY=2 > .env')
  const terminal = put(join(folder, 'terminal'), `#!/bin/sh\ncat "$3" > ${folder}/line; rm -r "$(dirname "$3")"\n`)
  fs.chmodSync(terminal, 0o755)
  const w = await start([], { env: { TERMINAL: terminal } })
  await w.pick('Fix the total')
  await clickOnHover(w.step('Add the tax'), 'Try again')
  await expect(w.dialog.getByRole('listitem')).toContainText('.env')
  await capture(w, info, 'plan')
  const branch = w.dialog.getByRole('textbox', { name: 'New branch' })
  await branch.fill('main')
  await expect(w.dialog.getByRole('alert')).toContainText('already exists')
  await expect(w.button('Create worktree')).toBeDisabled()
  await branch.fill('seven')
  await w.button('Create worktree').click()

  const prompt = w.dialog.getByRole('textbox', { name: 'First prompt' })
  await expect(prompt).toHaveValue(/^The project is now in \S+-retry\..*\n\nAdd the tax\nof 5 percent$/)
  expect(filesIn(`${session.root}-retry`)).toEqual({ ...BEFORE_SECOND, '.env': undefined })
  await capture(w, info, 'ready')
  await prompt.fill('Make it 7')
  await w.button('Remove…').click()
  await w.button('Keep editing').click()
  await w.button('Copy command').click()
  await expect.poll(w.clipboard).toMatch(/-retry && claude --resume \S+ --fork-session 'Make it 7'$/)
  await w.button('Open in terminal').click()
  await expect(w.dialog.getByRole('status')).toHaveText('Opened a terminal.')
  expect(fs.readFileSync(join(folder, 'line'), 'utf8')).toContain(await w.clipboard())
  await prompt.fill(`Make it 7, with ${TOKEN}`)
  await w.button('Copy summary').click()
  await expect.poll(w.clipboard).toMatch(/## User.*Make it 7/s)
  expect(await w.clipboard()).not.toContain(TOKEN)
  await w.button('Close').click()

  const [fork] = (await w.page.evaluate(() => window.backtrail.call('forks'))).value
  await continueIn(fork, home)
  const attempt = w.library.getByRole('treeitem').filter({ has: w.page.getByRole('img', { name: 'new attempt' }) })
  await expect(attempt).toHaveAttribute('aria-level', '3')
  await attempt.click()
  await expect(w.step('Add a tax of 7')).toContainText('new attempt')
  await expect(w.page.getByRole('tab', { name: 'Changes' })).toHaveText('Changes 1')
  await capture(w, info, 'attempt')
  await w.historyMenu('Compare with the first attempt…')
  await w.dialog.getByRole('treeitem', { name: 'tax.js' }).click()
  await expect(w.dialog.getByRole('region', { name: 'Diff' })).toContainText(/tax = 5.*tax = 7/s)
  await capture(w, info, 'compare')
  await w.button('Close').click()

  await w.settings('Forks')
  await capture(w, info, 'settings')
  await w.button('Remove…').click()
  await expect(w.dialog).toContainText('src/tax.js')
  await capture(w, info, 'remove')
  await w.button('Delete the folder and this work').click()
  await expect(w.page.getByText('There are no forks')).toBeVisible()
  expect([fs.existsSync(fork.folder), session.git('branch')]).toEqual([false, '* main'])
})

test('a moved project is located, and a step or a turn is tried again in a chosen folder', async ({
  start,
  folder,
}) => {
  const session = await shopSession({ folder })
  session.finish()
  fs.renameSync(session.root, join(folder, 'moved'))
  const w = await start()
  await w.pick('Fix the total')
  await w.step('Edit src/tax.js').click()
  await expect(w.cursor).toContainText('Edit src/tax.js')
  await w.stepMenu(TRY_AGAIN)
  await w.answerDialogs(join(folder, 'moved'))
  await w.button('Locate the project…').click()
  await expect(w.dialog).toContainText('moved-retry')
  await w.answerDialogs(folder)
  await w.button('Choose another folder…').click()
  await expect(w.dialog).toContainText('project-retry')
  await w.button('Create worktree').click()
  await expect(w.dialog).toContainText('The fork is ready')
  expect(filesIn(`${session.root}-retry`)).toEqual({ ...BEFORE_SECOND, 'src/tax.js': 'tax = 5\n' })
  await w.button('Close').click()

  await w.tab('Conversation')
  await clickOnHover(w.page.getByRole('article').filter({ hasText: 'Round it' }), TRY_AGAIN)
  await expect(w.dialog).toContainText('Try again from before “Round it”')
})

test('the prompt is offered for pasting where the agent’s command cannot carry it', async ({
  start,
  store,
  folder,
}) => {
  const w = await start([store('gemini-garden')])
  await w.graph.getByRole('option').last().click()
  await w.stepMenu(TRY_AGAIN)
  await w.answerDialogs(join(folder, 'new'))
  await w.button('Choose a folder…').click()
  await w.button('Create folder').click()
  await w.dialog.getByRole('textbox', { name: 'First prompt' }).fill('Water the roses')
  await w.button('Copy prompt').click()
  await expect.poll(w.clipboard).toBe('Water the roses')
  await w.button('Copy command').click()
  await expect.poll(w.clipboard).toMatch(/new && gemini --session-file \S+$/)
})

test('a failed command leads to the first bad step and its revert', async ({ start, folder }, info) => {
  const session = await counterSession({ folder })
  session.finish()
  const w = await start()
  await w.pick('Count to eight')
  await w.step('check.sh').click()
  await w.button('Find the step that broke this…').click()
  const command = w.dialog.getByRole('textbox', { name: 'Command' })
  await expect(command).toHaveValue('sh check.sh | tail')
  await expect(w.dialog).toContainText('node_modules/')
  await capture(w, info, 'confirm')

  const ran = join(folder, 'ran')
  await command.fill(`touch ${ran}; test ! -s ${ran} || sleep 600; echo > ${ran}`)
  await answerQuestion(w, 0)
  await w.button('Run…').click()
  await expect.poll(() => w.app.evaluate(() => globalThis.asked)).toContain('sleep 600')
  await expect(w.button('Run…')).toBeEnabled()
  expect(fs.existsSync(ran)).toBe(false)
  await answerQuestion(w, 1)
  await w.button('Run…').click()
  await expect(w.dialog.getByRole('status')).toContainText('Testing after')
  await capture(w, info, 'running')
  await w.button('Cancel').click()
  await expect(w.dialog.getByRole('alert')).toContainText('Cancelled')

  await command.fill('sh check.sh | tail')
  await w.button('Run…').click()
  await expect(w.dialog.getByRole('heading', { level: 2 })).toHaveText('The first bad step: “Edit src/count”')
  await expect(w.dialog.getByRole('article', { name: 'src/count' })).toContainText(/4.*5/s)
  await expect(w.dialog).toContainText('the count is 5')
  await capture(w, info, 'found')
  await w.dialog.getByRole('button', { name: 'Revert…' }).click()
  await expect(w.dialog.getByRole('heading', { level: 2 })).toContainText('without the step “Edit src/count”')
})
