// What a call deletes or overwrites comes back, even if it is ignored or outside the project.

import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { sha256 } from '../../io/files.ts'
import { collectGarbage } from '../../keep/garbage-collection.ts'
import { recordedSession } from '../../recorder/testing/sessions.ts'
import { newEngine } from '../../testing/engine.ts'
import { slashed } from '../../testing/system.ts'

const FILES = {
  '.gitignore': 'data/\nnode_modules/\n*.db',
  'data/a.csv': 'swordfish\n',
  'data/deep/b.csv': 'marlin\n',
  app: 'one\n',
}

async function opened(session) {
  const engine = newEngine(session.host, undefined, session.state)
  const history = await engine.open(session.finish(), undefined)
  const scope = (node) => (node ? { of: 'node', node } : { of: 'history' })
  const apply = (restoring) =>
    restoring.apply(restoring.plan.files.filter(({ selected }) => selected).map(({ path }) => path))
  return {
    engine,
    skipped: async () => (await history.files.coverage()).skipped.map(({ path, reason }) => `${path}: ${reason}`),
    changes: async (node) =>
      (await engine.changes(history, scope(node), false)).files.map(({ path, change }) => `${path} ${change}`),
    blindSpots: async () => (await engine.changes(history, scope(), false)).blindSpots.flatMap(({ paths }) => paths),
    log: async (name) =>
      (await engine.log(join(session.root, name), undefined)).entries.map(({ node, change }) => `${node} ${change}`),
    restore: async (moment) => apply(await engine.planRestore(history, { moment, files: [], folder: null })),
    revert: async (node, files = []) =>
      apply(await engine.planRevert(history, { scope: scope(node), files, folder: null })),
  }
}

/** One turn, with a harmless command before and after those given. */
async function afterTurn(files, ...commands) {
  const session = recordedSession({ ...FILES, ...files })
  session.byHand('git init -q && git add app .gitignore')
  await session.prompt('turn')
  await session.bash('first', 'sh -c true')
  for (const [index, command] of commands.entries()) await session.bash(`call${index}`, command)
  await session.bash('last', 'sh -c true')
  await session.say('done')
  return { ...session, ...(await opened(session)) }
}

test.each(['rm -rf data', 'git clean -fdx', 'rm -r data/*', 'find data -name "*.csv" -delete'])(
  'an ignored folder comes back after %s',
  async (command) => {
    const { changes, blindSpots, log, revert, onDisk, recorder } = await afterTurn({}, command)
    await collectGarbage(recorder.vault)
    const deleted = ['data/a.csv deleted', 'data/deep/b.csv deleted']
    for (const node of ['call0', 'turn', undefined]) expect(await changes(node)).toEqual(deleted)
    for (const node of ['first', 'last']) expect(await changes(node)).toEqual([])
    expect(await blindSpots()).toEqual([])
    expect(await log('data/deep/b.csv')).toEqual(['call0 deleted'])
    await revert('turn')
    expect(['data/a.csv', 'data/deep/b.csv'].map(onDisk)).toEqual(['swordfish\n', 'marlin\n'])
  },
)

test('a restore brings back an overwritten file, and leaves its neighbours alone', async () => {
  const { changes, restore, byHand, onDisk } = await afterTurn({}, 'echo ruined > data/a.csv; echo new > data/new')
  expect(await changes()).toEqual(['data/a.csv modified', 'data/new added'])
  byHand('echo mine > data/deep/b.csv')
  await restore('turn')
  expect(['data/a.csv', 'data/new', 'data/deep/b.csv'].map(onDisk)).toEqual(['swordfish\n', null, 'mine\n'])
})

test('what is saved and then left as it was is no change, whatever happens to it unseen', async () => {
  const idle = 'test -e nothing && rm -r data ../notes big.db; true'
  const session = await afterTurn({ '../notes/n': 'n', 'big.db': 'x'.repeat(2e6) }, idle, 'sh -c true', idle)
  for (const node of ['first', 'call0', 'call1', 'call2', 'last', 'turn', undefined])
    expect(await session.changes(node)).toEqual([])
  expect(await session.log('data/a.csv')).toEqual([])
  session.byHand('echo mine > data/a.csv')
  await session.restore('turn')
  expect(session.onDisk('data/a.csv')).toBe('mine\n')
})

test('a file that a person made unseen is not taken for the agent’s once a command names it', async () => {
  const session = recordedSession({ '.gitignore': 'data/' })
  await session.prompt('turn')
  await session.bash('first', 'sh -c true')
  session.byHand('mkdir data && echo mine > data/a && echo mine > data/b')
  await session.bash('second', 'sh -c true')
  await session.bash('edit', 'test -e nothing && rm -r data; echo more >> data/a')
  await session.bash('last', 'sh -c true')
  await session.say('done')
  const { changes, revert } = await opened(session)
  expect(await Promise.all(['first', 'second', 'edit', 'last'].map(changes))).toEqual([[], [], ['data/a modified'], []])
  await revert('turn')
  expect(session.onDisk('data/b')).toBe('mine\n')
  expect(session.onDisk('data/a')).toMatch(/^mine\n/)
})

test('a file outside the project comes back when the revert names it, and a scratch file is not listed', async () => {
  const session = await afterTurn({ '../notes.txt': 'precious\n' }, 'rm ../notes.txt; echo > ../scratch.log')
  const path = join(session.root, '../notes.txt')
  await collectGarbage(session.recorder.vault)
  expect(await session.changes('turn')).toEqual([`${path} deleted`])
  expect(await session.log('../notes.txt')).toEqual(['call0 deleted'])
  await session.revert('turn')
  expect(session.onDisk('../notes.txt')).toBe(null)
  await session.revert('turn', [path])
  expect(session.onDisk('../notes.txt')).toBe('precious\n')
})

test('an ignored file that was moved out of the project comes back', async () => {
  const { changes, revert, onDisk, root } = await afterTurn({}, 'mv data/deep ..')
  expect((await changes('call0')).join()).toContain(join(root, '../deep/b.csv'))
  await revert('turn')
  expect(onDisk('data/deep/b.csv')).toBe('marlin\n')
})

test('a revert does not delete what a move brought from a folder that was skipped', async () => {
  const { revert, onDisk } = await afterTurn({ 'node_modules/a.js': 'patched' }, 'mv node_modules data/kept')
  await revert('turn')
  expect([onDisk('node_modules/a.js'), onDisk('data/kept/a.js')]).toContain('patched')
})

test('a file that is too large for every snapshot comes back', async () => {
  const files = { 'dev.db': 'a'.repeat(2e6), video: 'b'.repeat(11e6) }
  const { changes, revert, onDisk } = await afterTurn(files, 'echo > dev.db; rm video')
  expect(await changes('turn')).toEqual(['dev.db modified', 'video deleted'])
  await revert('turn')
  expect(Object.keys(files).map((name) => sha256(onDisk(name)))).toEqual(
    Object.values(files).map((text) => sha256(text)),
  )
})

test('a call without a hook after it is covered by the next snapshot', async () => {
  const session = recordedSession(FILES)
  await session.prompt('turn')
  await session.bash('cut', 'rm data/a.csv', { hooks: ['before'] })
  await session.say('done')
  expect(await (await opened(session)).changes('turn')).toEqual(['data/a.csv deleted'])
  expect(fs.readdirSync(join(session.recorder.vault.folder, 'scans/calls'))).toEqual([])
})

test('what can be rebuilt, credentials, agents’ folders and what is too large are skipped, and named', async () => {
  const never = ['node_modules/x/index.js', '../home/.ssh/key', '../home/.claude/settings.json', 'data/auth.json']
  const session = recordedSession({ ...FILES, ...Object.fromEntries(never.map((name) => [name, name])) })
  session.byHand('truncate -s 101000000 data/huge')
  await session.prompt('turn')
  await session.bash('wipe', 'test -e nothing && rm -rf node_modules data ~/.ssh/key ~/.claude ~; true')
  expect(never.filter((name) => session.recorder.vault.objects.has(sha256(name)))).toEqual([])
  expect(session.recorder.vault.objects.has(sha256('marlin\n'))).toBe(true)
  const home = slashed(session.host.home)
  expect(slashed(await (await opened(session)).skipped()).sort()).toEqual([
    `${home}/.claude: Other worktrees and the agents’ own folders are not recorded.`,
    `${home}/.ssh/key: This path may contain credentials, so it is not recorded.`,
    expect.stringContaining(`${home}: This path contains the home folder`),
    'data/auth.json: This path may contain credentials, so it is not recorded.',
    expect.stringContaining('data/huge: The recorder reached its limit'),
    'node_modules: Files that can be rebuilt are not recorded.',
  ])
})

test('only what was deleted without being saved is a blind spot', async () => {
  const files = { 'data/node_modules/a': 'a', '../lib/.git/HEAD': 'b', '../lib/c': 'c' }
  const { blindSpots, root } = await afterTurn(files, 'rm data/a.csv', 'rm -rf data ../lib .git')
  expect((await blindSpots()).sort()).toEqual(['.git', join(root, '../lib/.git'), 'data/node_modules'])
})

test('a huge folder leaves room for the other targets, and its unsaved files are no change', async () => {
  const session = recordedSession({ ...FILES, '../notes.txt': 'precious\n' })
  session.byHand('cd data && seq 10100 | xargs touch')
  await session.prompt('turn')
  await session.bash('wipe', 'test -e nothing && rm -r data; rm ../notes.txt')
  const { changes, skipped } = await opened(session)
  expect(await changes('wipe')).toEqual([`${join(session.root, '../notes.txt')} deleted`])
  expect(await skipped()).toEqual([expect.stringMatching(/^data: The recorder reached its limit/)])
})

test('a project whose root was removed comes back', async () => {
  const session = recordedSession(FILES)
  await session.prompt('turn')
  await session.bash('wipe', 'cd .. && rm -rf project')
  await session.say('done')
  fs.mkdirSync(session.root)
  await (await opened(session)).revert('turn')
  expect(Object.keys(FILES).map(session.onDisk)).toEqual(Object.values(FILES))
})
