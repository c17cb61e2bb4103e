import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { expect, test } from 'vitest'
import { checkpoint, prompt, put, SESSION, sessionOf } from '../codecs/claude-code/testing/transcripts.ts'
import { newUser } from '../testing/command.ts'
import { filesIn, fingerprint, unpack } from '../testing/fixtures.ts'
import { slashed } from '../testing/system.ts'

const SHOP_AGENT = '20261225T161409Z-199cff04'

/** Sets up a project whose files have changed since the checkpoint `p`. */
function scene(tracked = {}, more = {}) {
  const user = newUser()
  const project = join(user.folder, 'shop')
  put(join(project, 'cart.js'), 'edited by hand\n')
  put(join(project, 'added.js'), 'added later\n')
  put(join(project, 'bystander.txt'), 'never tracked\n')
  const backups = { 'cart.js': 'cart@v1', 'src/gone.js': 'gone@v1', 'added.js': null, ...tracked }
  const { home } = sessionOf([checkpoint('p', backups), prompt('p', 'Fix the total', more)], {
    cwd: project,
    home: join(user.home, '.claude'),
    backups: { 'cart@v1': 'original\r\n', 'gone@v1': 'deleted since\n' },
  })
  const files = () =>
    Object.fromEntries(filesIn(project).map((p) => [slashed(relative(project, p)), readFileSync(p, 'utf8')]))
  return { ...user, project, store: home, files, before: files() }
}

const RESTORED = { 'cart.js': 'original\r\n', 'src/gone.js': 'deleted since\n', 'bystander.txt': 'never tracked\n' }

test('--dry-run prints the plan and writes nothing', async () => {
  const { run, json, project, state, files, before } = scene()
  expect(await run('restore', SESSION, 'p', '--dry-run', '--yes')).toMatchObject({
    code: 0,
    out: `“Fix the total” before “Fix the total”
  delete    ${project}/added.js  recorded
    The content on disk is found nowhere in the history. Undo brings it back.
    - added later
  replace   ${project}/cart.js  recorded
    The content on disk is found nowhere in the history. Undo brings it back.
    - edited by hand
    + original
  create    ${project}/src/gone.js  recorded
This was a dry run. Nothing was written.
`,
  })
  const plan = await json('restore', SESSION, 'p', 'cart.js', '--dry-run')
  expect(plan.files).toMatchObject([{ path: 'cart.js', target: join(project, 'cart.js'), action: 'replace' }])
  expect(files()).toEqual(before)
  expect(existsSync(join(state, 'journal'))).toBe(false)
})

test.each([
  ['.', ['src/gone.js']],
  ['./gone.js', ['src/gone.js']],
  ['kept.js', ['src/kept.js']],
  ['../cart.js', ['cart.js']],
  ['cart.js', ['cart.js']],
])('in a folder of the project, %s means %j', async (name, paths) => {
  const { inShell, project } = scene(name === 'kept.js' ? { 'src/kept.js': 'gone@v1' } : {})
  put(join(project, 'src/kept.js'), '')
  const { out } = await inShell('cd shop/src && exec "$@"', 'restore', SESSION, 'p', name, '--dry-run', '--json')
  expect(JSON.parse(out).files.map(({ path }) => path)).toEqual(paths)
})

test('without a terminal it needs --yes, even if a pipe says yes', async () => {
  const { inShell, files, before } = scene()
  const result = await inShell('echo y | "$@"', 'restore', SESSION, 'p')
  expect(result).toMatchObject({ code: 1, err: expect.stringContaining('add --yes') })
  expect(files()).toEqual(before)
})

test('on a terminal it asks, and only a yes applies', async () => {
  const { onTerminal, files, before } = scene()
  const declined = await onTerminal('\n', 'restore', SESSION, 'p')
  expect(declined).toMatchObject({ code: 1, out: expect.stringContaining('Change 3 files? [y/N]') })
  expect(files()).toEqual(before)
  expect((await onTerminal('y\n', 'restore', SESSION, 'p')).code).toBe(0)
  expect(files()).toEqual(RESTORED)
})

test('a restore is undone, the undo keeps a later edit, and prune forgets them', async () => {
  const { run, json, project, store, files, before } = scene()
  const storeBefore = fingerprint(store)
  expect((await run('restore', SESSION, 'p', '--yes')).out).toContain('Changed 3 files.')
  expect(files()).toEqual(RESTORED)
  writeFileSync(join(project, 'cart.js'), 'edited after the restore\n')

  expect((await run('undo')).code).toBe(1)
  expect((await json('undo', '--yes')).files).toHaveLength(3)
  expect(files()).toEqual(before)
  expect(existsSync(join(project, 'src'))).toBe(false)
  expect(await json('undo', '--list')).toMatchObject([
    { id: '2', state: 'done', undoes: '1' },
    { id: '1', state: 'undone', files: 3 },
  ])
  await run('undo', '2', '--yes')
  expect(files()).toEqual({ ...RESTORED, 'cart.js': 'edited after the restore\n' })

  expect((await json('prune', '--older-than', '1')).restores).toBe(0)
  expect((await run('prune', '--older-than', '0')).out).toMatch(/^Removed 3 restores/)
  expect(await run('undo', '--yes')).toMatchObject({ code: 1, err: 'backtrail: There is no restore to undo.\n' })
  expect(fingerprint(store)).toEqual(storeBefore)
})

test('one missing backup refuses the whole restore, and the other files can still be named', async () => {
  const { run, files, before } = scene({ 'lost.js': 'lost@v1' })
  const refused = await run('restore', SESSION, 'p', '--yes')
  expect(refused).toMatchObject({ code: 1, err: expect.stringMatching(/Nothing was written. lost.js: .*lost@v1/) })
  expect(files()).toEqual(before)
  expect((await run('restore', SESSION, 'p', 'src', '--yes')).code).toBe(0)
  expect(files()).toEqual({ ...before, 'src/gone.js': 'deleted since\n' })
})

test('a file outside the project is restored only when it is named', async () => {
  const outside = join(newUser().folder, 'notes.txt')
  const { run } = scene({ [outside]: 'gone@v1' })
  expect((await run('restore', SESSION, 'p', '--yes')).out).toContain(`skipped   ${outside}`)
  await run('restore', SESSION, 'p', '.', '--yes')
  expect(existsSync(outside)).toBe(false)
  await run('restore', SESSION, 'p', outside, '--yes')
  expect(readFileSync(outside, 'utf8')).toBe('deleted since\n')
})

test('it never writes into a store', async () => {
  const { run, store } = scene()
  const before = fingerprint(store)
  const result = await run('restore', SESSION, 'p', '--to', join(store, 'projects'), '--yes')
  expect(result).toMatchObject({ code: 1, err: expect.stringContaining('contains histories') })
  expect(fingerprint(store)).toEqual(before)
})

test('a history that is still running warns', async () => {
  // The time is in the future, so that the history still counts as recent on a slow machine.
  const { json } = scene({}, { timestamp: new Date(Date.now() + 15_000).toISOString() })
  expect((await json('restore', SESSION, 'p', '--dry-run')).warnings[0]).toContain('still running')
})

test('lernie needs a folder, and its own files are counted but left out', async () => {
  const { run, folder } = newUser()
  const root = unpack('lernie-shop')
  const restore = (...args) => run('restore', SHOP_AGENT, '003', '--in', root, '--yes', ...args)
  expect(await restore()).toMatchObject({ code: 1, err: expect.stringContaining('--to DIR') })
  const { out } = await restore('--to', 'out')
  expect(out).toContain('skipped   26 files that the agent keeps for its own use')
  expect(out).not.toContain('soul.md')
  expect(readdirSync(join(folder, 'out'))).toEqual(['README.md', 'package.json', 'src', 'test'])
  await restore('--to', 'out', 'soul.md')
  expect(readdirSync(join(folder, 'out'))).toContain('soul.md')
})

test('a zenith version is restored by revspec, but never over another document', async () => {
  const { run, folder } = newUser()
  const root = unpack('zenith-datadir')
  const restore = (id) => run('restore', id, '@latest:first-draft', '--in', root, '--to', 'my art', '--yes')
  const target = join(folder, 'my art', 'poster.zen')
  mkdirSync(join(folder, 'my art'))
  writeFileSync(target, 'zenith version=1 doc-id="01KX371A180GZFSAYZA2AJ2JB6" {\n}\n')
  expect(await restore('01KWVB')).toMatchObject({ code: 1, err: expect.stringContaining('Nothing was written') })

  writeFileSync(target, '')
  expect((await restore('01KWVB')).out).toContain(`Next, run: zenith sync '${target}'`)
  expect(readFileSync(target)).toEqual((await run('cat', '01KWVB', 'v4', '--in', root)).bytes)

  const whole = readFileSync(target, 'utf8')
  writeFileSync(target, whole.slice(whole.indexOf('\n') + 1))
  expect((await restore('01KWVB')).code).toBe(0)
  expect(readFileSync(target, 'utf8')).toBe(whole)
})
