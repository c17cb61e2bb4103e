// Other authors' files and blind spots, in Changes, in a plan and in its result.

import { rmSync } from 'node:fs'
import { recordedSession } from '../src/main/recorder/testing/sessions.ts'
import { expect, test } from './support/test.ts'

const GIT = 'git -c user.name=Dev -c user.email=dev@example.com'
const NO_HOOKS = { hooks: [] }

const listed = (w) => w.page.getByRole('listbox', { name: 'Changed files' }).getByRole('option')
const planned = (w, name) => w.dialog.getByRole('option', { name })
const blindSpots = (place) => place.getByRole('list', { name: 'Blind spots' }).getByRole('listitem')

async function capture(w, info, name) {
  for (const [theme, width, height] of [
    ['dark', 1400, 860],
    ['light', 1024, 640],
  ]) {
    await w.theme(theme)
    await w.resize(width, height)
    await w.page.screenshot({ path: info.outputPath(`${name}-${theme}.png`) })
  }
}

/** One turn with a script, an edit by hand, a merge, and the loss of an ignored folder. */
async function mixedTurn(folder) {
  const files = {
    '.gitignore': 'cache/\n',
    'cache/index': 'cached\n',
    'src/cart.js': 'export const total = 0\n',
    'notes.md': 'old\n',
    'docs/plan.md': '# Plan\n',
    'fix.sh': 'echo "export const total = 1" > src/cart.js\n',
    'wipe.sh': 'rm -rf cache docs\n',
  }
  const session = recordedSession(files, { folder })
  session.byHand(`git init -q -b main && git add . && ${GIT} commit -qm first && git checkout -qb tax`)
  session.byHand(
    `echo "export const tax = 2" > src/tax.js && git add . && ${GIT} commit -qm tax && git checkout -q main`,
  )
  await session.prompt('ask', 'Fix the total and merge the tax branch')
  await session.bash('fix', 'sh fix.sh')
  session.byHand('echo mine > notes.md')
  await session.bash('merge', 'git merge -q tax')
  await session.bash('wipe', 'sh wipe.sh')
  await session.say('done')
  return session
}

test('other authors’ files are listed apart, and reverted only when ticked', async ({ start, folder }, info) => {
  const session = await mixedTurn(folder)
  const w = await start([session.finish()])
  await expect(w.page.locator('.facts')).toContainText('at least 2 files +1 −2')
  await w.tab('Changes')
  await expect(listed(w)).toHaveText([/plan.md/, /cart.js/, /notes.md.*not the agent/, /tax.js.*git/])
  await expect(listed(w).nth(2)).toHaveAttribute('aria-description', 'By others, or unclear')
  await expect(w.page.getByRole('article', { name: 'src/tax.js' })).toContainText('from existing commits')
  await capture(w, info, 'changes')

  await w.button('Revert all…').click()
  await expect(w.dialog.getByRole('option', { checked: false })).toHaveText([/notes.md.*outside/, /tax.js.*commits/])
  await expect(w.dialog).toContainText(/1 call may have .*sh wipe.sh/)
  await planned(w, /tax.js/)
    .locator('.tick')
    .click()
  await capture(w, info, 'plan')
  await w.apply.click()
  await expect(w.dialog.getByRole('list', { name: 'Not put back' }).getByRole('listitem')).toHaveText([
    /cache/,
    /notes.md/,
  ])
  expect(['docs/plan.md', 'notes.md', 'src/tax.js'].map(session.onDisk)).toEqual(['# Plan\n', 'mine\n', null])
})

test('a blocked file is listed apart, and the result says that it was not done', async ({ start, folder }, info) => {
  const session = await mixedTurn(folder)
  session.byHand('echo mine > docs')
  const w = await start([session.finish()])
  await w.tab(/Changes/)
  await w.button('Revert all…').click()
  await planned(w, /plan.md.*blocked/).click()
  await capture(w, info, 'blocked')
  await w.apply.click()
  await expect(w.dialog.getByRole('list', { name: 'Not done' })).toContainText('docs/plan.md')
  await expect(w.dialog.getByRole('list', { name: 'Not put back' })).not.toContainText('docs/plan.md')
  await capture(w, info, 'not-done')
  expect(session.onDisk('docs')).toBe('mine\n')
})

test('blind spots show without any file, fold, and lead to their steps', async ({ start, folder }, info) => {
  const session = recordedSession(
    { 'test.sh': 'true\n', 'generate.sh': 'for n in $(seq 40); do echo $n > page$n.html; done\n' },
    { folder },
  )
  await session.prompt('check', 'Run the tests')
  for (let run = 0; run < 20; run++) await session.bash(`test${run}`, 'sh test.sh', NO_HOOKS)
  await session.prompt('build', 'Generate the pages')
  await session.bash('generate', 'sh generate.sh', NO_HOOKS)
  const path = session.finish()
  rmSync(session.state, { recursive: true })
  const w = await start([path])
  await expect(w.page.locator('.facts')).toContainText('effect on files unknown')
  await w.tab('Changes')
  await expect(blindSpots(w.page)).toHaveText([/sh test.sh \(20 times\)/, /sh generate.sh/])
  await w.button('More for these changes').click()
  await expect(w.page.getByRole('menu')).not.toContainText('Save as a patch…')
  await w.button('More for these changes').click()
  await capture(w, info, 'blind-spots')

  await w.button('Revert all…').click()
  await expect(blindSpots(w.dialog)).toHaveCount(2)
  await expect(w.dialog.getByRole('option')).toHaveCount(5)
  await expect(w.dialog).toContainText('No file can be put back')
  await expect(w.button('Revert')).toBeDisabled()
  await capture(w, info, 'unknown')
  await w.dialog.getByRole('button', { name: /^Show \d+ more unknown files/ }).click()
  await expect(w.dialog.getByRole('treeitem').nth(5)).toBeAttached()
  await w.button('Cancel').click()

  await blindSpots(w.page)
    .getByRole('button', { name: /sh test.sh/ })
    .click()
  await expect(w.cursor).toContainText('sh test.sh')
  await capture(w, info, 'step')
})
