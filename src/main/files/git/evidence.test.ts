// Without the recorder, git's version of a file is exact only where the history confirms it.
import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { numbered } from '../../engine/testing/runs.ts'
import { reviewOf } from '../../recorder/testing/reviews.ts'
import { applyTicked } from '../../restore/testing/world.ts'
import { sessionInGit } from './testing/repositories.ts'

const APP = numbered(20)
const SED = "sed -i 's/^line 2$/two/' app"
const AFTER = APP.replace('line 2\n', 'two\n')

/** The file's text where it is known without doubt, and otherwise null. */
async function exactAt(session, point, path = 'app') {
  const snapshot = await (await reviewOf(session)).history.files.at(point, path)
  const [file] = snapshot?.files ?? []
  return file && !file.doubt && !file.isReplayConfirmedBy ? (await file.read()).toString() : null
}

async function afterCommands(commands, byHand) {
  const session = await sessionInGit({ app: APP }, byHand)
  await session.run('sed', SED)
  for (const [index, command] of commands.entries()) await session.run(`git${index}`, command)
  return { session, last: [`git${commands.length - 1}`, 'after'] }
}

test.each([
  [['git commit -qam Two']],
  [['git add -A && git commit -m Two && git status']],
  [['git add . 2>&1; git commit -qm "-a message"']],
  [['git commit -qm Two app']],
  [['git add app', 'git diff --cached', 'git commit -qm Two']],
])('the version that %j committed is exact', async (commands) => {
  const { session, last } = await afterCommands(commands)
  expect(await exactAt(session, last)).toBe(AFTER)
  expect(await exactAt(session, ['sed', 'after'])).toBe(AFTER)
  expect(await exactAt(session, ['sed', 'before'])).toBeNull()
})

const HOOK = `printf '#!/bin/sh\\necho formatted >> app\\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`
test.each([
  ['staged in part', ["sed -i 's/^line 19$/late/' app", "printf 'y\\nn\\n' | git add -p app && git commit -qm Two"]],
  ['changed after it was staged', ['git add app', 'echo more >> app', 'git commit -qm Two']],
  ['changed in the same call, before the commit', ['git add app && echo more >> app && git commit -qm Two']],
  ['changed in the same call, after the commit', ['git commit -qam Two && echo more >> app']],
  [
    'staged by a person',
    ['git add -A sub && git commit -qm Two'],
    'mkdir sub; touch sub/a; echo x >> app; git add app',
  ],
  ['rewritten by a hook', ['git commit -qam Two'], HOOK],
  [
    'passed through a filter',
    ['git commit -qam Two'],
    "git config filter.up.clean 'tr a-z A-Z'; echo 'app filter=up' > .git/info/attributes",
  ],
])('a file that was %s is not taken from the commit', async (_, commands, byHand) => {
  const { session, last } = await afterCommands(commands, byHand)
  expect(await (await (await reviewOf(session)).history.files.git()).commits()).toHaveLength(1)
  expect(await exactAt(session, last)).toBeNull()
})

test.each([
  [':', APP],
  ['git update-index --assume-unchanged app; echo local >> app', null],
  ['git update-index --skip-worktree app; echo local >> app', null],
])('a commit of all tracked files shows an unchanged one too, after `%s`', async (byHand, expected) => {
  const session = await sessionInGit({ app: APP }, byHand)
  await session.run('commit', 'touch new; git add -A && git commit -qm New')
  await session.run('remove', 'rm app')
  expect(await exactAt(session, ['remove', 'before'])).toBe(expected)
  await (await reviewOf(session)).revert('remove')
  expect(session.onDisk('app')).toBe(expected)
})

test('with autocrlf, the committed text gets the line endings on disk', async () => {
  const session = await sessionInGit(
    { app: 'one\r\n' },
    'git config core.autocrlf true; git add --renormalize .; git commit -qm LF',
  )
  await session.run('commit', "sed -i 's/one/two/' app && git commit -qam Two")
  await session.run('later', "sed -i 's/two/three/' app")
  await (await reviewOf(session)).restore('commit')
  expect(session.onDisk('app')).toBe('two\r\n')
})

test('a file that a script made is known from its commit on, and not before', async () => {
  const session = await sessionInGit()
  await session.run('script', 'sh generate.sh', { runs: 'echo made > out' })
  await session.run('commit', 'git add -A && git commit -qm Out')
  expect(await exactAt(session, 'end', 'out')).toBe('made\n')
  expect((await (await reviewOf(session)).history.files.at('start')).files).toEqual([])
})

test('edits that lead from the checked-out version to a committed one confirm both, unless the folder held other work', async () => {
  for (const [byHand, expected] of [
    [':', APP],
    ['echo draft >> app', null],
  ]) {
    const session = await sessionInGit({ app: APP }, byHand)
    await session.edit('edit', 'app', 'line 2\n', 'two\n', { isLarge: true })
    await session.run('test', 'npm test', { runs: ':' })
    await session.run('commit', 'git commit -qam Two')
    expect(await exactAt(session, ['edit', 'before'])).toBe(expected)
  }
})

test('a revert offers a deleted file as committed, and writes it only by name', async () => {
  const session = await sessionInGit({ app: APP, 'docs/guide': 'guide\n' })
  await session.run('remove', 'rm app; rm -r docs')
  const { engine, history, revert } = await reviewOf(session)
  const plan = await revert('remove')
  const offer = {
    action: 'create',
    origin: 'committed',
    selected: false,
    warnings: [expect.stringMatching(/^As committed in \w{7}\./)],
  }
  expect(plan.files).toMatchObject([
    { path: 'app', ...offer },
    { path: 'docs/guide', ...offer },
  ])
  expect([plan.unknown, session.onDisk('app')]).toEqual([[], null])

  const named = (...files) => engine.planRevert(history, { scope: { of: 'history' }, files, folder: null })
  expect((await named('docs')).plan.files).toMatchObject([{ selected: false }])
  await applyTicked(await named('app', 'docs/guide'))
  expect(['app', 'docs/guide'].map(session.onDisk)).toEqual([APP, 'guide\n'])
  await applyTicked(await engine.planUndo())
  expect(session.onDisk('app')).toBeNull()
})

test('a restore offers git’s version before a command, and not after it', async () => {
  const session = await sessionInGit({ app: APP })
  await session.run('sed', SED)
  const { restore } = await reviewOf(session)
  expect((await restore('turn')).files).toMatchObject([{ path: 'app', origin: 'committed', selected: false }])
  expect(await restore('sed')).toMatchObject({ files: [], unknown: [{ path: 'app' }] })
  expect(session.onDisk('app')).toBe(AFTER)
})

test('uncommitted work that git destroyed stays unknown, and a pointer of LFS is never offered', async () => {
  const session = await sessionInGit(
    { app: APP, big: 'version https://git-lfs.github.com/spec/v1\n' },
    'echo draft >> app',
  )
  await session.run('discard', 'git checkout -- app; rm big')
  const { plan } = await (await reviewOf(session)).plan()
  expect(plan.files).toEqual([])
  expect(plan.unknown.map(({ path }) => path)).toEqual(['big', 'app'])
  expect(fs.existsSync(join(session.root, 'big'))).toBe(false)
})
