import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { sessionInGit } from '../../files/git/testing/repositories.ts'
import { reviewOf } from '../../recorder/testing/reviews.ts'
import { newUser } from '../../testing/command.ts'
import { changeSetOf } from '../changes/change-set.ts'
import { gitStatusOf } from './status.ts'

const FILES = { a: 'one\n', b: 'one\n', notes: 'notes\n', '.gitignore': 'out\n' }

/** Edits `a` and `b` on the branch `fix`, and commits `a` quietly, together with a person's change to `notes`. */
async function worked(options) {
  const session = await sessionInGit(FILES, 'echo mine >> notes', options)
  await session.run('branch', 'git checkout -qb fix')
  await session.edit('editA', 'a', 'one', 'two')
  await session.edit('editB', 'b', 'one', 'two')
  await session.write('ignored', 'out', 'built\n')
  await session.run('commit', 'git commit -qm "Change a" a notes')
  await session.say('done')
  return session
}

async function statusOf(session) {
  const { files } = (await reviewOf(session)).history
  return gitStatusOf(files, (await changeSetOf(files, { of: 'history' })).pairs, session.host)
}

test('a run has its branch, its commits, and the files that are still uncommitted', async () => {
  const session = await worked()
  expect(await statusOf(session)).toMatchObject({
    branch: 'fix',
    commits: [{ subject: 'Change a' }],
    uncommitted: ['b'],
  })
  session.byHand('sleep 0.02; echo later >> a')
  expect((await statusOf(session)).uncommitted).toEqual(['b'])
  session.byHand('echo later >> b; git commit -qam Later; git checkout -qb other; echo again >> b')
  expect(await statusOf(session)).toMatchObject({ branch: 'fix', commits: [{ subject: 'Change a' }], uncommitted: [] })
})

test('a commit’s changes are git’s, and a revert of them leaves what a person had changed', async () => {
  const session = await worked()
  const { engine, history } = await reviewOf(session)
  const scope = await engine.scopeNamed(history, session.hashOf().slice(0, 9))
  const { files, patch } = await engine.changes(history, scope, false)
  expect(files).toMatchObject([
    { path: 'a', added: 1, removed: 1, doer: undefined },
    { path: 'notes', doer: 'unclear' },
  ])
  expect(patch.toString()).not.toContain('mine')
  const { plan } = await engine.planRevert(history, { scope, files: [], folder: null })
  expect(plan.files).toMatchObject([
    { path: 'a', selected: true },
    { path: 'notes', selected: false },
  ])
})

test('a plan says that the change is committed, and that the project is on another branch', async () => {
  const session = await worked()
  const warnings = async (node) => (await (await reviewOf(session)).plan(node)).plan.warnings
  expect(await warnings('editB')).toEqual([])
  expect(await warnings()).toEqual([expect.stringContaining('The change to a is already committed.')])
  session.byHand('sleep 0.02; git checkout -q main')
  const moved = ['The project is now on the branch main. This work was done on fix.']
  expect(await warnings()).toEqual(moved)
  const { engine, history } = await reviewOf(session)
  expect((await engine.planRestore(history, { moment: 'editA', files: [], folder: null })).plan.warnings).toEqual(moved)
})

test('search finds a quiet commit by any abbreviation, also after a rebase, and not a person’s commit', async () => {
  const session = await worked()
  const original = session.hashOf()
  session.byHand(
    'git stash -q; git checkout -q main; git commit -q --allow-empty -m Theirs; git rebase -q main fix; git gc -q',
  )
  const { engine } = await reviewOf(session)
  const found = async (query) => (await engine.search(query, undefined, {})).matched.flatMap(({ hits }) => hits)
  for (const query of [original.slice(0, 7), original.slice(0, 11).toUpperCase(), original])
    expect(await found(query)).toMatchObject([{ node: 'commit', snippet: `Commit ${original.slice(0, 7)}: Change a` }])
  expect(await found(session.hashOf().slice(0, 8))).toMatchObject([
    { node: 'commit', snippet: expect.stringContaining('rewritten as') },
  ])
  expect(await found(session.hashOf('main'))).toEqual([])
  expect(await found(original.slice(0, 6))).toEqual([])
})

test('a kept history and its bundle have their commits when the repository is gone, until it is forgotten', async () => {
  const user = newUser()
  const session = await worked({ folder: user.folder })
  const commits = [{ hash: session.hashOf(), subject: 'Change a', node: 'commit', branch: 'fix' }]
  const transcript = session.finish()
  expect((await user.run('show', session.id, '--brief')).out).toMatch(/ · fix · 1 commit · [\s\S]*\[◆ \w{7} Change a\]/)
  expect((await user.run('keep', session.id)).code).toBe(0)
  fs.rmSync(session.root, { recursive: true })
  fs.rmSync(transcript)
  expect(await user.json('show', session.id, '--brief')).toMatchObject({ kept: true, branch: 'fix', commits })
  expect(await user.json('search', commits[0].hash.slice(0, 12))).toMatchObject([
    { history: session.id, node: 'commit' },
  ])
  expect((await user.json('changes', session.id, commits[0].hash)).files.map(({ path }) => path)).toContain('a')

  const bundle = join(user.folder, 'run.backtrail')
  expect((await user.run('export', session.id, '--format', 'bundle', '-o', bundle)).code).toBe(0)
  expect(await newUser().json('show', bundle, '--brief')).toMatchObject({ commits })
  await user.run('forget', session.id, '--yes')
  expect(fs.readdirSync(join(user.state, 'commits'))).toEqual([])
})

test('a long hash finds a printed commit without its repository, and a moved project’s from inside it', async () => {
  const user = newUser()
  const session = await sessionInGit(FILES, ':', { folder: user.folder })
  await session.run('loud', 'echo two > a; git commit -am Loud')
  await session.run('quiet', 'echo two > b; git commit -qam Quiet')
  const [loud, quiet] = ['HEAD~', 'HEAD'].map(session.hashOf)
  session.finish()
  fs.renameSync(session.root, join(user.folder, 'moved'))
  expect(await user.json('search', loud)).toMatchObject([{ node: 'loud' }])
  const { out } = await user.inShell('cd moved && "$@"', 'search', quiet, '--json')
  expect(JSON.parse(out)).toMatchObject([{ node: 'quiet' }])
})
