import fs from 'node:fs'
import { join } from 'node:path'
import { linesOf, SESSION, sessionOf } from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { turn, turns } from '../src/main/keep/testing/keepers.ts'
import { expect, test } from './support/test.ts'
import { EXAMPLE } from './support/window.ts'

test('the offer is made once; then the window keeps up, shows the copy, puts it back and forgets it', async ({
  start,
  home,
  folder,
}, info) => {
  const { path } = sessionOf(turns(2), { home: join(home, '.claude') })
  const old = new Date(Date.now() - 28 * 86_400_000)
  fs.utimesSync(path, old, old)
  const log = join(folder, 'state/vault/kept.log')
  const copies = () => (fs.existsSync(log) ? fs.readFileSync(log, 'utf8').split('"copy"').length - 1 : 0)
  const w = await start()
  const offer = w.page.getByRole('region', { name: 'Keep histories' })
  await expect(offer).toContainText(/Within a week, Claude Code will delete 1 history.*about \d+ bytes/)
  await w.pick('question 0')
  await w.page.screenshot({ path: info.outputPath('offer.png') })
  expect(fs.existsSync(join(folder, 'state/vault'))).toBe(false)
  await w.button('Keep my histories').click()
  await expect(w.page.getByRole('status')).toContainText(/kept/i)
  await expect(offer).toBeHidden()
  fs.appendFileSync(path, linesOf(turn(2)).join('').replace('null', '"say-1"'))
  await expect
    .poll(() => fs.readFileSync(log, 'utf8'), { timeout: 60_000 })
    .toContain(String(Date.parse(turn(2)[1].timestamp)))

  const bytes = fs.readFileSync(path)
  fs.rmSync(path)
  await expect(w.library.getByRole('treeitem', { name: /question 0/ })).toContainText('kept')
  await expect(w.page.getByText(/Claude Code no longer has all of it/)).toBeVisible()
  await expect(w.cursor).toContainText('answer 2')
  await w.page.screenshot({ path: info.outputPath('kept.png') })
  await w.button('Put back…').click()
  await expect(w.button('Create 1 file')).toBeEnabled()
  await w.page.screenshot({ path: info.outputPath('put-back.png') })
  await w.button('Create 1 file').click()
  await expect(w.dialog).toContainText(`claude --resume ${SESSION}`)
  expect(fs.readFileSync(path)).toEqual(bytes)
  await w.button('Done').click()
  await expect(w.button('Put back…')).toBeHidden()

  await w.settings('Storage')
  await expect(w.page.getByRole('switch')).toBeChecked()
  await expect(w.page.getByRole('rowheader')).toHaveText([
    'Kept histories',
    'Recordings',
    'Other data',
    'Undo data',
    'Notes',
    'Search index',
    'App cache',
  ])
  await w.page.screenshot({ path: info.outputPath('storage.png') })
  await w.button('Forget…').click()
  await expect(w.dialog).toContainText('the agent’s own copy', { ignoreCase: true })
  await w.page.screenshot({ path: info.outputPath('forget.png') })
  await w.button('Forget permanently').click()
  await expect(w.page.getByText('Nothing is kept yet')).toBeVisible()
  expect([copies(), fs.existsSync(path)]).toEqual([0, true])
  await w.app.close()

  const again = await start()
  await expect(again.title).toHaveText('Settings')
  expect(await again.page.evaluate(() => window.backtrail.call('keepOffer'))).toEqual({ value: null })
})

test('notes are searched and handed on in a bundle, a link opens its step, and the window reopens there', async ({
  start,
  folder,
}, info) => {
  const w = await start([EXAMPLE])
  await expect(w.cursor).toContainText('API Error: 429')
  const type = async (key, text, save) => {
    await w.press(key)
    await w.dialog.getByRole('textbox').fill(text)
    await w.press(save)
    await expect(w.dialog).toBeHidden()
  }
  await w.press('s')
  await expect(w.page.getByRole('status')).toContainText('Starred, and kept')
  await type('F2', 'The <b>rounding</b> bug', 'Enter')
  await expect(w.title).toHaveText('The <b>rounding</b> bug')
  await type('n', 'Ask about the quota.\nIt ran out twice.', 'ControlOrMeta+Enter')
  await w.press('Shift+E')
  await expect(w.cursor).not.toContainText('API Error')
  const step = await w.cursor.locator('.label').textContent()
  await type('k', 'the zebra edit', 'Enter')
  await expect(w.cursor.getByRole('img', { name: 'Bookmarked' })).toBeVisible()
  await w.press('l')
  await expect.poll(w.clipboard).toMatch(/^backtrail:\/\/claude-code\/5e1f/)
  const link = await w.clipboard()
  await w.press('Shift+ArrowLeft', 'ControlOrMeta+Shift+F')
  await w.page.keyboard.type('zebra')
  await w.sidebar.getByRole('option', { name: /bookmark/ }).click()
  await expect(w.cursor).toContainText(step)
  await w.page.screenshot({ path: info.outputPath('notes.png') })

  const bundle = join(folder, 'sent.backtrail')
  await w.answerDialogs(bundle)
  await w.press('ControlOrMeta+E')
  await w.page.getByRole('radio', { name: /Bundle/ }).click()
  await expect(w.dialog).toContainText(/2 histories and your notes.*not masked.*found 0 secrets/)
  await w.page.screenshot({ path: info.outputPath('bundle.png') })
  await w.dialog.getByRole('button', { name: 'Export…' }).click()
  await w.button('Done').click()
  await w.tab('Stderr')
  await w.app.close()

  const again = await start()
  await expect(again.cursor).toContainText(step)
  await expect(again.panel('Stderr')).toBeVisible()
  await again.app.close()

  const colleague = await start([link], { env: { BACKTRAIL_HOME: join(folder, 'colleague') } })
  await expect(colleague.page.getByRole('alert')).toContainText('not in the library')
  await colleague.drop(bundle)
  await expect(await colleague.notes()).toContainText(/quota.*zebra/s)
  await expect(colleague.cursor).toContainText('API Error: 429')
  await colleague.app.close()
  const linked = await start([link], { env: { BACKTRAIL_HOME: join(folder, 'colleague') } })
  await expect(linked.cursor).toContainText(step)
})

test('an export honours the selected range', async ({ example: w, folder }) => {
  await w.press('i')
  const step = await w.timeline.getAttribute('aria-valuenow')
  await w.answerDialogs(join(folder, 'range.md'))
  await w.press('ControlOrMeta+E')
  await expect(w.page.getByRole('checkbox', { name: /selected range/ })).toBeChecked()
  await w.page.getByRole('radio', { name: /Markdown/ }).click()
  await w.dialog.getByRole('button', { name: 'Export…' }).click()
  await w.button('Done').click()
  const text = fs.readFileSync(join(folder, 'range.md'), 'utf8')
  expect(text).toMatch(new RegExp(`Range.*Only steps? ${step}(–\\d+)? of one branch`))
  expect([text.includes('API Error: 429'), text.includes('Child history'), text.includes('### 3.')]).toEqual([
    true,
    false,
    false,
  ])
})

test('the offer counts children and places opened later, as the keep does', async ({ start, home, store }) => {
  sessionOf(turns(1), { home: join(home, '.claude') })
  const w = await start()
  const offer = w.page.getByRole('region', { name: 'Keep histories' })
  await expect(offer).toContainText('for 1 history.')
  await w.drop(store('claude-subagents'))
  await w.timeline.waitFor()
  await expect(offer).toBeHidden()
  await w.button('Home').click()
  await expect(offer).toContainText(/for \d+ histories, including \d+ subagents/)
  await expect(w.button('Keep my histories')).toBeEnabled()
  const [, offered] = (await offer.textContent()).match(/for (\d+) histories/)
  await w.button('Keep my histories').click()
  const status = w.page.getByRole('status')
  await expect(status).toContainText(/kept/i)
  // Keeping in the background may have copied some of them first.
  const counts = (await status.textContent()).match(/\d+(?= histor)/g)
  expect(counts.reduce((sum, count) => sum + Number(count), 0)).toBe(Number(offered))
})
