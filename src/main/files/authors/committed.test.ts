// Content that git brings from existing commits is not the agent's. Uncommitted work that git destroys is its loss.
import { expect, test } from 'vitest'
import { numbered } from '../../engine/testing/runs.ts'
import { reviewOf } from '../../recorder/testing/reviews.ts'
import { recordedSession } from '../../recorder/testing/sessions.ts'

const APP = numbered(12)
const THEIRS = APP.replace('line 10\n', 'theirs\n')
const SED = "sed -i 's/^line 2$/two/' app"

/** The branch `theirs` changes `app` and adds `invoice`. `main` has one commit of its own since. */
async function started(byHand = ':') {
  const session = recordedSession({ app: APP, notes: 'notes\n' })
  session.byHand(`set -e; git init -qb main; git config user.name Dev; git config user.email dev@example.com
    git add -A; git commit -qm First; git checkout -qb theirs
    sed -i 's/^line 10$/theirs/' app; echo invoice > invoice; git add -A; git commit -qm Theirs
    git checkout -q main; echo readme > readme; git add -A; git commit -qm Readme; ${byHand}`)
  await session.prompt('turn')
  return session
}

test.each([
  'git merge --no-edit theirs',
  'git pull --no-rebase --no-edit . theirs',
  'git rebase theirs',
  'git checkout theirs',
  'git checkout -f theirs',
  'git switch theirs',
  'git reset --hard theirs',
  'git cherry-pick theirs',
])('what `%s` brought stays, and a later edit of the same file goes', async (command) => {
  const session = await started()
  await session.bash('git', command)
  await session.edit('edit', 'app', 'line 2\n', 'two\n')
  const { authors, revert } = await reviewOf(session)
  expect(await authors('git')).toMatchObject({ app: 'git', invoice: 'git' })
  expect(await authors()).toMatchObject({ app: 'both' })
  await revert()
  expect([session.onDisk('app'), session.onDisk('invoice')]).toEqual([THEIRS, 'invoice\n'])
})

test('an edit that was committed before a merge of the same file goes alone', async () => {
  const session = await started()
  await session.bash('sed', SED)
  await session.bash('git', 'git commit -qam Two && git merge --no-edit theirs')
  await (await reviewOf(session)).revert()
  expect(session.onDisk('app')).toBe(THEIRS)
})

test.each([
  [SED, 'unclear'],
  ['npm test --if-present || true', 'git'],
])('a merge in one call with `%s` is not reverted', async (command, author) => {
  const session = await started()
  const merge = 'git merge --no-edit theirs'
  await session.bash('git', `${merge} && ${command}`, { runs: command === SED ? `${merge} && ${SED}` : merge })
  const { authors, revert } = await reviewOf(session)
  expect(await authors()).toEqual({ app: author, invoice: 'git' })
  await revert()
  expect(session.onDisk('app')).toContain('theirs')
})

test.each([
  'git checkout -f theirs',
  'git reset --hard HEAD~1',
  'git reset --hard',
  'git checkout -- notes',
  'git checkout .',
  'git restore notes',
  'git stash',
])('uncommitted work that `%s` took away comes back', async (command) => {
  const session = await started('echo afternoon >> notes')
  await session.bash('git', command)
  const app = session.onDisk('app')
  const readme = session.onDisk('readme')
  const { authors, revert } = await reviewOf(session)
  expect(await authors()).toMatchObject({ notes: 'agent' })
  await revert()
  expect(['notes', 'app', 'readme'].map(session.onDisk)).toEqual(['notes\nafternoon\n', app, readme])
})

test('a file that `git clean` deleted beside a checkout comes back', async () => {
  const session = await started('echo draft > draft')
  await session.bash('git', 'git checkout theirs && git clean -fd')
  await (await reviewOf(session)).revert()
  expect(['draft', 'app', 'readme'].map(session.onDisk)).toEqual(['draft\n', THEIRS, null])
})
