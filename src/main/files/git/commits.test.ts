import fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { reviewOf } from '../../recorder/testing/reviews.ts'
import { Commits } from '../authors/committed.ts'
import { gitOf, sessionInGit } from './testing/repositories.ts'

const commitsOf = async (session, folder) => (await gitOf(session, folder)).commits()
const subjectsOf = async (session) => (await commitsOf(session)).map(({ node, subject }) => `${node}: ${subject}`)
const CHANGE = 'echo more >> app'

test.each([
  'git commit -am "Add more"',
  'git commit -qam "Add more"',
  'git add -A && git commit --quiet --message="Add more" -m "And why." > /dev/null',
  `git commit -qam "$(cat <<'END'\nAdd more\n\nAnd why.\nEND\n)"`,
  "git commit -qa -F - <<'END'\nAdd more\nEND",
  'echo Add more > .git/note; git commit -qaF .git/note',
  'for word in more; do git -C . commit -qam "Add $word"; done',
  `sh -c 'git commit -qam "Add more"'`,
  'git config alias.ci commit; git ci -qam "Add more"',
  'sh .git/release.sh',
])('`%s` made a commit', async (command) => {
  const session = await sessionInGit(undefined, `${CHANGE}; echo 'git commit -am "Add more"' > .git/release.sh`)
  await session.run('commit', command)
  expect(await commitsOf(session)).toEqual([
    { hash: session.hashOf(), subject: 'Add more', node: 'commit', branch: 'main' },
  ])
})

test('a merge, a cherry-pick and a revert make commits, and a fast-forward makes none', async () => {
  const branches = ['a', 'b', 'c'].map(
    (name) => `git checkout -qb ${name} main; touch ${name}; git add -A; git commit -qm ${name}`,
  )
  const session = await sessionInGit(undefined, `${branches.join(';')}; git checkout -q main`)
  await session.run('forward', 'git merge -q --ff-only a && git log --oneline')
  await session.run('pick', 'git cherry-pick c > /dev/null')
  await session.run('revert', 'git revert --no-edit HEAD')
  expect(await subjectsOf(session)).toEqual(['pick: c', 'revert: Revert "c"'])
  await session.run('merge', 'git merge -q --no-edit b')
  expect((await commitsOf(session)).at(-1)).toMatchObject({ hash: session.hashOf(), subject: "Merge branch 'b'" })
})

test('an amended commit names the one that replaced it', async () => {
  const session = await sessionInGit()
  await session.run('commit', `${CHANGE}; git commit -qam Draft`)
  const draft = session.hashOf()
  await session.run('amend', `${CHANGE}; git commit -qa --amend --no-edit`)
  expect(await commitsOf(session)).toMatchObject([
    { hash: draft, node: 'commit', amendedBy: session.hashOf() },
    { hash: session.hashOf(), node: 'amend', subject: 'Draft' },
  ])
})

test('a commit that a person made meanwhile is not the run’s', async () => {
  const session = await sessionInGit()
  const byHand = (subject) => () => session.byHand(`git commit -q --allow-empty -m ${subject}`)
  await session.run('test', 'npm test', { runs: ':', during: byHand('test') })
  await session.run('commit', `${CHANGE}; git commit -qam Own`, { waiting: byHand('Waiting'), during: byHand('After') })
  await session.refused('refused', 'git commit -am Refused', { during: byHand('Refused') })
  await session.typed('typed', 'git commit -q --allow-empty -m Typed')
  await session.run('log', 'git log --oneline')
  expect(await subjectsOf(session)).toEqual(['commit: Own'])
})

test('of two commits during a call that states no subject, neither is taken for the run’s', async () => {
  const session = await sessionInGit(undefined, `${CHANGE}; echo Own > .git/note`)
  const waiting = () => session.byHand('git commit -q --allow-empty -m Theirs')
  await session.run('commit', 'git commit -qaF .git/note', { waiting })
  expect(await subjectsOf(session)).toEqual([])
})

test('a subagent’s commit is at the step that started it', async () => {
  const session = await sessionInGit(undefined, CHANGE)
  const child = await session.subagent('task', (agent) => agent.bash('commit', 'git commit -qam Delegated'))
  expect(await commitsOf(session)).toMatchObject([
    { subject: 'Delegated', node: 'task', subagent: expect.stringContaining(child.id) },
  ])
})

test('a commit that a subagent printed is known without the repository', async () => {
  const session = await sessionInGit(undefined, CHANGE)
  await session.subagent('task', (agent) => agent.bash('commit', 'git commit -am Loud', { recordsOutput: true }))
  session.byHand('rm -rf .git')
  expect(await subjectsOf(session)).toEqual(['task: Loud'])
})

test('a damaged reflog and a lost object leave the printed commits, and the files', async () => {
  const session = await sessionInGit()
  await session.edit('edit', 'app', 'one', 'two')
  await session.run('commit', 'git commit -am Loud')
  const hash = session.hashOf()
  session.byHand(
    `printf 'junk\\0\\n' >> .git/logs/HEAD; rm -f .git/objects/${hash.slice(0, 2)}/*; echo junk > .git/objects/pack/a.idx`,
  )
  const { files } = (await reviewOf(session)).history
  expect(await (await files.git()).commits()).toMatchObject([{ hash, subject: 'Loud' }])
  expect((await files.changes('start', 'end')).files).toMatchObject([{ path: 'app', change: 'modified' }])
})

test('a commit in a worktree is found after the worktree is removed', async () => {
  const session = await sessionInGit()
  await session.run('commit', `git worktree add -qb fix ../fix && cd ../fix && ${CHANGE} && git commit -qam Fix`)
  const expected = [{ hash: session.hashOf('fix'), subject: 'Fix', node: 'commit', branch: 'fix' }]
  expect(await commitsOf(session)).toEqual(expected)
  session.byHand('git worktree remove ../fix')
  expect(await commitsOf(session)).toEqual(expected)
})

test('a moved project has the commits that calls printed, and all of them once its folder is known', async () => {
  const session = await sessionInGit()
  await session.run('loud', `${CHANGE}; git commit -am Loud`)
  await session.run('quiet', `${CHANGE}; git commit -qam Quiet`)
  const hashes = [session.hashOf('HEAD~'), session.hashOf()]
  session.byHand('git gc -q')
  const moved = join(session.folder, 'moved')
  fs.renameSync(session.root, moved)
  expect(await commitsOf(session)).toEqual([
    { hash: hashes[0].slice(0, 7), subject: 'Loud', node: 'loud', branch: 'main' },
  ])
  expect(await (await gitOf(session)).headAt('end')).toBeNull()
  const git = await gitOf(session, moved)
  expect((await git.commits()).map(({ hash }) => hash)).toEqual(hashes)
  expect(await git.headAt(['quiet', 'before'])).toEqual({ commit: hashes[0], branch: 'main' })
})

test('each moment has its commit and branch, although several fall within one second', async () => {
  const session = await sessionInGit()
  const heads = [{ commit: session.hashOf(), branch: 'main' }]
  const steps = [
    ['git checkout -qb fix', 'fix'],
    [`${CHANGE}; git commit -qam One`, 'fix'],
    [`${CHANGE}; git commit -qam Two && git checkout -q main`, 'main'],
    ['git switch -q --detach fix', null],
    ['git switch -q fix && git reset -q --hard HEAD~', 'fix'],
    ['git branch -m better', 'better'],
  ]
  for (const [index, [command, branch]] of steps.entries()) {
    await session.run(`step${index}`, command)
    heads.push({ commit: session.hashOf(), branch })
  }
  await session.say('done')
  session.byHand('sleep 0.02; git commit -q --allow-empty -m Later')
  const git = await gitOf(session)
  const at = (side) => Promise.all(steps.map((_, index) => git.headAt([`step${index}`, side])))
  expect(await at('before')).toEqual(heads.slice(0, -1))
  expect(await at('after')).toEqual(heads.slice(1))
  expect([await git.headAt('start'), await git.headAt('end')]).toEqual([heads[0], heads.at(-1)])
})

test('the commit of a moment is unknown once the reflog has expired', async () => {
  const session = await sessionInGit(undefined, CHANGE)
  await session.run('commit', 'git commit -am Loud')
  session.byHand('git reflog expire --expire=all --all; git gc -q')
  const git = await gitOf(session)
  expect(await git.headAt('start')).toBeNull()
  expect(await git.commits()).toMatchObject([{ hash: session.hashOf(), node: 'commit' }])
})

test('git had the content of its commits, and no other', async () => {
  const session = await sessionInGit(undefined, `${CHANGE}; git commit -qam Second`)
  const had = (text) => new Commits(session.root).hold(join(session.root, 'app'), Buffer.from(text))
  expect(await Promise.all(['one\n', 'one\r\nmore\r\n', 'draft\n'].map(had))).toEqual([true, true, false])
})
