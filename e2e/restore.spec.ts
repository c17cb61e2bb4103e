import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, cpSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { AS_NODE, ensureRuntime } from '../bin/setup/runtime.js'
import { checkpoint, linesOf, prompt, put, sessionOf } from '../src/main/codecs/claude-code/testing/transcripts.ts'
import { mixed } from '../src/main/restore/testing/scenes.ts'
import { tree, world } from '../src/main/restore/testing/world.ts'
import { isolatedEnv } from '../src/main/testing/environment.ts'
import { hashOf, recordedHashes, rehome } from './support/stores.ts'
import { expect, test } from './support/test.ts'
import { ROOT } from './support/window.ts'

const planned = (w, name) => w.dialog.getByRole('option', { name })
const heading = (w) => w.dialog.getByRole('heading').first()

async function confirm(w) {
  await w.apply.click()
  await expect(heading(w)).toHaveText(/^(Deleted|Replaced|Created) \d+ files?(, \w+ \d+)*$/)
}

/** A project with a.txt and b.txt, and a session whose one checkpoint holds older content for both. */
function smallProject(home, more = {}) {
  const cwd = join(home, 'project')
  for (const name of ['a', 'b']) put(join(cwd, `${name}.txt`), `${name} now\n`)
  const records = [checkpoint('p', { 'a.txt': 'a@v1', 'b.txt': 'b@v1', ...more }), prompt('p', 'Change them')]
  const backups = { 'a@v1': 'a then\n', 'b@v1': 'b then\n' }
  const { path } = sessionOf(records, { home: join(home, '.claude'), cwd, backups })
  return { cwd, path, read: (name) => readFileSync(join(cwd, name), 'utf8') }
}

async function previewAll(w) {
  await w.timeline.waitFor()
  await w.press('Shift+R')
}

test('a zenith version goes back into its .zen file, and zenith sync is suggested', async ({ start, store, home }) => {
  const path = rehome(store('zenith-datadir'), home)
  const poster = join(home, 'shop/poster.zen')
  cpSync(join(path, 'working-files/poster.zen'), poster)
  const w = await start([path])
  await w.pick('poster.zen')
  await w.goTo('r2')
  await previewAll(w)
  await expect(planned(w, /poster\.zen/)).toContainText('replace')
  await confirm(w)
  expect(hashOf(poster)).toBe(recordedHashes('zenith-datadir', '01KWVB', 'r2').undefined)
  await expect(w.dialog).toContainText(`zenith sync ${poster}`)
  await w.button('Done').click()
  await expect(w.step(/working file/).first()).toContainText('text.when added')
})

test('a damaged .zen file is repaired, and one without a doc id only when ticked', async ({ start, store, home }) => {
  const path = rehome(store('zenith-datadir'), home)
  const poster = join(home, 'shop/poster.zen')
  const whole = readFileSync(join(path, 'working-files/poster.zen'), 'utf8')
  put(poster, whole.slice(whole.indexOf('\n') + 1))
  const w = await start([path])
  await w.pick('poster.zen')
  await w.tab('Files')
  await w.button('Restore to here…').click()
  await confirm(w)
  const repaired = readFileSync(poster, 'utf8')
  expect(repaired).toMatch(/^zenith .*doc-id/)
  await w.button('Done').click()

  put(poster, 'zenith version=1 {\n}\n')
  await w.button('Restore to here…').click()
  await expect(w.dialog).toContainText('may be another zenith document')
  await expect(w.button('Nothing to change')).toBeDisabled()
  await planned(w, /poster/)
    .locator('.tick')
    .click()
  await confirm(w)
  await expect(w.dialog).not.toContainText('Not done')
  expect(readFileSync(poster, 'utf8')).toBe(repaired)
})

test('a Claude Code checkpoint goes back in place, and undo keeps later edits', async ({ start, store, home }) => {
  const path = rehome(store('claude-edits'), home)
  const cart = put(join(home, 'shop/cart.js'), 'typed by hand\r\n')
  put(join(home, 'shop/bystander.txt'), 'keep')
  const before = tree(join(home, 'shop'))
  const w = await start([path])
  await w.goTo('a79ac597')
  await previewAll(w)
  await planned(w, /cart\.js/).click()
  await expect(planned(w, /cart\.js/)).toContainText(/cart\.js\s*replace/)
  await expect(w.dialog).toContainText(/nowhere in (the|this) history/)
  await expect(w.dialog.locator('.is-removed')).toContainText('typed by hand')
  expect(tree(join(home, 'shop'))).toEqual(before)
  await confirm(w)
  for (const [file, hash] of Object.entries(recordedHashes('claude-edits', '', 'a79ac597')))
    expect(hashOf(file.replace('/home/dev', home))).toBe(hash)

  appendFileSync(cart, '// after the restore\n')
  const edited = tree(join(home, 'shop'))
  await w.button('Undo…').click()
  await confirm(w)
  expect(tree(join(home, 'shop'))).toEqual(before)
  await w.button('Done').click()

  await w.press('Shift+U')
  await expect(w.panel('Past restores').getByRole('article')).toHaveCount(2)
  await w.button('Redo…').click()
  await confirm(w)
  expect(tree(join(home, 'shop'))).toEqual(edited)
})

test('a lernie step asks for a folder, and fills it', async ({ start, store, folder }) => {
  const target = join(folder, 'restored é')
  mkdirSync(target)
  const w = await start([store('lernie-shop')])
  await w.pick('The discount in the cart total is wrong')
  await w.goTo('001')
  await previewAll(w)
  await w.answerDialogs(target)
  await w.button('Choose a folder…').click()
  await confirm(w)
  const hashes = Object.entries(recordedHashes('lernie-shop', '20261225T161409Z-199cff04', '001'))
  expect(hashes).toHaveLength(5)
  for (const [file, hash] of hashes) expect(hashOf(join(target, file))).toBe(hash)
  expect(statSync(join(target, 'src')).isDirectory()).toBe(true)
})

test('only ticked files are written, and one outside the project starts unticked', async ({ start, home }) => {
  const outside = put(join(home, '.profile'), 'mine\n')
  const { path, read } = smallProject(home, { [outside]: 'a@v1' })
  const w = await start([path])
  await previewAll(w)
  await expect(planned(w, /\.profile/)).toHaveAttribute('aria-checked', 'false')
  await planned(w, /b\.txt/)
    .locator('.tick')
    .click()
  await confirm(w)
  expect([read('a.txt'), read('b.txt'), read('../.profile')]).toEqual(['a then\n', 'b now\n', 'mine\n'])
})

test('a second Undo goes further back, and Redo has its own name', async ({ start, home }) => {
  const { path, read } = smallProject(home)
  const w = await start([path])
  await w.tab('Files')
  await w.button('Restore to here…').click()
  await planned(w, /b\.txt/)
    .locator('.tick')
    .click()
  await confirm(w)
  await w.button('Done').click()
  await w.button('Restore to here…').click()
  await confirm(w)
  await w.button('Done').click()
  for (const [command, opposite, a, b] of [
    ['undoRestore', 'Redo…', 'then', 'now'],
    ['undoRestore', 'Redo…', 'now', 'now'],
    ['redoRestore', 'Undo…', 'then', 'now'],
    ['redoRestore', 'Undo…', 'then', 'then'],
    ['undoRestore', 'Redo…', 'then', 'now'],
    ['undoRestore', 'Redo…', 'now', 'now'],
  ]) {
    await w.menu(command)
    await confirm(w)
    await expect(w.button(opposite)).toBeVisible()
    await w.button('Done').click()
    expect([read('a.txt'), read('b.txt')]).toEqual([`a ${a}\n`, `b ${b}\n`])
  }
  await w.menu('undoRestore')
  await expect(w.page.getByRole('status')).toContainText('There is no restore to undo')
})

test('a plan folds its unchanged files', async ({ start, home }, info) => {
  const same = Array.from({ length: 8 }, (_, index) => `same${index}.txt`)
  const { path, cwd } = smallProject(home, Object.fromEntries(same.map((name) => [name, 'a@v1'])))
  for (const name of same) put(join(cwd, name), 'a then\n')
  const w = await start([path])
  await w.tab('Files')
  await w.button('Restore to here…').click()
  await expect(w.dialog.getByRole('option')).toHaveText([/a\.txt/, /b\.txt/])
  await expect(w.dialog).toContainText('2 of 2 changes selected')
  await w.page.screenshot({ path: info.outputPath('folded.png') })
  await w.button('Show 8 unchanged files').click()
  await expect(w.dialog.getByRole('treeitem')).toHaveCount(10)
  await confirm(w)
  await w.button('Done').click()
  await w.button('Restore to here…').click()
  await expect(w.dialog).toContainText('No file would change')
})

test('a file that changed since the preview stops the restore', async ({ start, home }) => {
  const { path, cwd, read } = smallProject(home)
  const w = await start([path])
  await previewAll(w)
  await planned(w, /b\.txt/).waitFor()
  writeFileSync(join(cwd, 'b.txt'), 'b just saved\n')
  await w.button('Replace 2 files').click()
  await expect(w.dialog.getByRole('alert')).toContainText(/b\.txt.*changed/)
  expect([read('a.txt'), read('b.txt')]).toEqual(['a now\n', 'b just saved\n'])
  await w.button('Preview again').click()
  await confirm(w)
  expect([read('a.txt'), read('b.txt')]).toEqual(['a then\n', 'b then\n'])
})

test('a running history warns before a restore in place', async ({ start, home }) => {
  const { path, cwd } = smallProject(home)
  const w = await start([path])
  await w.timeline.waitFor()
  appendFileSync(path, linesOf([prompt('q', 'And more', { parentUuid: 'p' })], cwd).join(''))
  await expect(w.library.getByRole('img', { name: 'running' })).toBeVisible()
  await previewAll(w)
  await expect(w.dialog).toContainText('This history is still running')
})

test('verify links a damaged object to its node, which cannot be restored', async ({ start, store, folder }) => {
  const w = await start([store('zenith-damaged')])
  await w.pick('hash-mismatch.zen')
  await w.historyMenu('Verify this history')
  await expect(w.panel('Problems')).toContainText(/Verified every record and object: \d+ problem/)
  await w.press('Shift+ArrowLeft')
  await expect(w.timeline).toHaveAttribute('aria-valuenow', '1')
  await w.button('Go to its step').first().click()
  await expect(w.timeline).not.toHaveAttribute('aria-valuenow', '1')
  await previewAll(w)
  await w.answerDialogs(folder)
  await w.button('Choose a folder…').click()
  await expect(w.dialog).toContainText(/hash/i)
  await expect(w.apply).toBeDisabled()
  expect(existsSync(join(folder, 'hash-mismatch.zen'))).toBe(false)
})

for (const choice of ['Roll back…', 'Finish…']) {
  test(`after a crash the next start offers: ${choice}`, async ({ start, folder }) => {
    const crashed = world(folder)
    const whole = world(join(folder, 'whole'))
    for (const one of [crashed, whole]) mixed.setUp(one)
    const before = crashed.tree()
    await whole.restore(mixed.files)
    const child = spawn(ensureRuntime(), [join(ROOT, 'src/main/restore/testing/child.ts'), 'paused', folder], {
      env: { ...isolatedEnv(folder), ...AS_NODE },
    })
    for await (const said of child.stderr) if (String(said).includes('paused')) break
    child.kill('SIGKILL')
    await once(child, 'exit')
    child.stdin.end()
    expect(crashed.tree()).not.toEqual(before)

    const w = await start()
    await expect(w.dialog.getByRole('alert')).toContainText('A restore was interrupted')
    await w.button(choice).click()
    await confirm(w)
    expect(crashed.tree()).toEqual(choice === 'Roll back…' ? before : whole.tree())
  })
}
