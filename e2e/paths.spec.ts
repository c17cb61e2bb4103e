// The menu of a file path, the editor, copy buttons, file lists and folded context.
import fs from 'node:fs'
import { join } from 'node:path'
import { put } from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { newRun, numbered } from '../src/main/engine/testing/runs.ts'
import { needs } from '../src/main/testing/system.ts'
import { expect, test } from './support/test.ts'

const RIGHT = { button: 'right' }
const file = (w, name) => w.page.getByRole('article', { name, exact: true })
const row = (place, name) => place.getByRole('treeitem', { name })

function shop(folder) {
  const run = newRun({ 'src/cart.js': numbered(120), '.gitignore': '.env\n', '.env': 'A=1\n' }, { folder })
  run.prompt('ask', 'Fix the total in `src/cart.js:60`')
  run.edit('top', 'src/cart.js', 'line 10\n', 'ten\n')
  run.edit('secret', '.env', '1', '2')
  run.command('test', 'cat src/cart.js | wc -l')
  run.prompt('more', 'Add the pages')
  for (let page = 1; page <= 9; page++)
    run.write(`page${page}`, `${page < 4 ? 'docs' : 'web/pages'}/p${page}.md`, 'new\n')
  run.edit('low', 'src/cart.js', 'line 100\n', 'hundred\n')
  return { run, path: run.finish().path }
}

/** Installs two editors that only log their arguments, so that the user has to choose one. */
function installEditors(folder) {
  needs('executable shell scripts')
  const log = join(folder, 'editor.log')
  for (const name of ['code', 'subl', 'my-editor'])
    fs.chmodSync(put(join(folder, 'bin', name), `#!/bin/sh\necho ${name} "$@" > '${log}'\n`), 0o755)
  const logged = () => (fs.existsSync(log) ? fs.readFileSync(log, 'utf8').trim() : '')
  return {
    env: { PATH: `${join(folder, 'bin')}:${process.env.PATH}` },
    opened: (line) => expect.poll(logged).toBe(line),
  }
}

test('every path opens in the chosen editor, at its line', async ({ start, folder }) => {
  const { run, path } = shop(folder)
  const cart = join(run.cwd, 'src/cart.js')
  const { env, opened } = installEditors(folder)
  run.byHand('src/cart.js', 'line 1\n', 'line 1\nmine\n')
  const w = await start([path], { env })
  async function openFrom(place) {
    await place.click(RIGHT)
    await w.choose('Open in editor')
  }
  await openFrom(file(w, 'src/cart.js').locator('.is-added'))
  await w.dialog.getByRole('combobox', { name: 'Editor' }).selectOption('VS Code')
  await opened(`code --goto ${cart}:101`)
  await expect(w.dialog).toBeHidden()

  await w.tab('Conversation')
  await openFrom(w.panel('Conversation').locator('code', { hasText: 'cart.js:60' }))
  await opened(`code --goto ${cart}:60`)
  await w
    .panel('Conversation')
    .getByRole('button', { name: /^Write docs\/p1/ })
    .focus()
  await w.press('Shift+F10')
  await w.choose('Copy path')
  await expect.poll(w.clipboard).toBe(join(run.cwd, 'docs/p1.md'))

  await w.settings('General')
  await w.app.evaluate(({ dialog, shell }) => {
    dialog.showMessageBox = async () => ({ response: 1 })
    shell.showItemInFolder = (shown) => Object.assign(globalThis, { shown })
  })
  await w.page.getByRole('combobox', { name: 'Editor' }).selectOption('Custom command')
  const command = w.page.getByRole('textbox', { name: 'Editor command' })
  await command.fill('xdg-open {file}')
  await w.button('Save').click()
  await expect(w.page.getByRole('alert')).toContainText('could run the file')
  await command.fill('my-editor +{line} {file}')
  await w.button('Save').click()
  await expect(w.button('Saved')).toBeDisabled()

  await w.search.fill('wc')
  await openFrom(w.page.getByRole('listbox', { name: 'Search results' }).getByRole('option').first())
  await opened(`my-editor +1 ${cart}`)
  await w.page.getByRole('listbox', { name: 'Search results' }).getByRole('option').first().click(RIGHT)
  await w.choose('History')
  await w.page.getByRole('listbox', { name: 'Changes to the file' }).getByRole('option').first().click(RIGHT)
  await w.choose('Reveal')
  await expect.poll(() => w.app.evaluate(() => globalThis.shown)).toBe(cart)
})

test('a moved project is asked for once, even across a restart, and a missing file leads to its history', async ({
  start,
  folder,
}) => {
  const { run, path } = shop(folder)
  const { env, opened } = installEditors(folder)
  const moved = join(folder, 'moved')
  fs.renameSync(run.cwd, moved)
  const first = await start([path], { env })
  await first.answerDialogs(moved)
  await file(first, 'src/cart.js').locator('header').click(RIGHT)
  await first.choose('Open in editor')
  await expect(first.dialog).toContainText('no longer exists')
  await first.button('Choose a folder…').click()
  await first.dialog.getByRole('combobox', { name: 'Editor' }).selectOption('Sublime Text')
  await opened(`subl ${moved}/src/cart.js:100`)
  await first.app.close()

  fs.rmSync(join(moved, 'docs/p2.md'))
  const w = await start([path], { env })
  await w.tab('Files')
  await row(w.panel('Files'), /^p1/).click(RIGHT)
  await w.choose('Open in editor')
  await opened(`subl ${moved}/docs/p1.md:1`)
  await row(w.panel('Files'), /^p2/).click(RIGHT)
  await w.choose('Open in editor')
  await w.button('Show its history').click()
  await expect(w.title).toHaveText('p2.md')
  await expect(w.dialog).toBeHidden()
})

test('Files, Changes and a plan have folders and a filter, and ignored files are folded', async ({ start, folder }) => {
  const { run, path } = shop(folder)
  const w = await start([path])
  const filterIn = (place) => place.getByRole('searchbox', { name: 'Filter the files' })
  await w.tab('Files')
  const files = w.panel('Files')
  await expect(row(files, /^Ignored files/)).toHaveAttribute('aria-expanded', 'false')
  await expect(files.getByRole('tree')).not.toContainText(/\.env|recorded|derived/)
  await filterIn(files).fill('ENV')
  await expect(files.getByRole('treeitem')).toHaveText([/Ignored files/, /\.env/])

  await w.tab('Changes')
  const changes = w.panel('Changes')
  await row(changes, 'web/pages').click()
  await expect(row(changes, /p5/)).toBeHidden()
  await filterIn(changes).fill('docs')
  await expect(changes.getByRole('article')).toHaveCount(3)

  await w.button('Revert all…').click()
  await w.button('None').click()
  await row(w.dialog, /^docs$/)
    .locator('.tick')
    .click()
  await filterIn(w.dialog).fill('cart')
  await expect(w.dialog).toContainText('The filter hides 3 selected changes')
  await row(w.dialog, /cart/).click()
  await w.dialog.getByRole('button', { name: '6 unchanged lines' }).first().click()
  await expect(w.dialog.getByText('line 1', { exact: true })).toBeVisible()
  await w.button('Delete 3 files').click()
  await w.button('Done').click()
  expect(['docs/p1.md', 'web/pages/p4.md'].map(run.onDisk)).toEqual([null, 'new\n'])
})

test('context expands, a hunk leads to its step, and the step shows that it was reverted', async ({
  start,
  folder,
}) => {
  const w = await start([shop(folder).path])
  const cart = file(w, 'src/cart.js')
  await w.tab('Changes')
  await cart.getByRole('button', { name: '83 unchanged lines' }).click()
  await expect(cart.locator('.line', { hasText: 'line 33' })).toHaveText('3333line 33')
  await cart.getByRole('button', { name: 'Show all' }).click()
  await cart.getByRole('button', { name: '17 unchanged lines' }).click()
  await expect(cart.getByRole('button', { name: /unchanged/ })).toHaveText([/6 unchanged/])

  await cart.getByRole('button', { name: /Fix the total/ }).click()
  await w.choose(/^Step: Edit src\/cart/)
  await expect(cart.locator('.is-added')).toContainText('ten')
  await cart.getByRole('button', { name: 'Expand' }).first().click()
  await expect(cart.getByText('line 1', { exact: true })).toBeVisible()
  await cart.locator('header').click(RIGHT)
  await w.choose('Revert file…')
  await w.apply.click()
  await w.button('Done').click()
  await expect(cart.locator('header')).toContainText('reverted')
})

test('a prompt and a command have a copy button, which shows on hover', async ({ start, folder }) => {
  const w = await start([shop(folder).path])
  for (const [step, place, name, text] of [
    [/Fix the total/, '.prose', 'Copy the message', 'Fix the total in `src/cart.js:60`'],
    [/wc -l/, '.code', 'Copy the command', 'cat src/cart.js | wc -l'],
  ]) {
    await w.step(step).click()
    await expect(w.button(name)).toHaveCSS('opacity', '0')
    await w.panel('Step').locator(place).hover()
    await expect(w.button(name)).toHaveCSS('opacity', '1')
    await w.button(name).click()
    await expect.poll(w.clipboard).toBe(text)
  }
})
