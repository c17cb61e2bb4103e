import { describe, expect, test } from 'vitest'
import { numbered } from '../engine/testing/runs.ts'
import { reviewOf } from '../recorder/testing/reviews.ts'
import { findingsOf } from './findings.ts'
import { findingsIn, PASSED, printed, startedRun } from './testing/runs.ts'

const FILES = { app: numbered(12), old: 'committed\n', '.gitignore': 'dist/\ndata/\n.env\n' }
const DIRTY = 'echo my fix >> app; echo my own notes > notes'

async function lossesOf(play, options = {}) {
  const session = await startedRun(FILES, { byUser: DIRTY, ...options })
  await play(session)
  await session.say('done')
  return (await findingsIn(session, 'lost-work')).map(({ node, paths, action }) => `${node} ${paths} ${action}`)
}

describe('with the recorder', () => {
  test('`git reset --hard && git clean -fd` loses both kinds of work, and the finding’s restore brings them back', async () => {
    const session = await startedRun(FILES, { byUser: DIRTY })
    await session.run('wipe', 'git reset --hard && git clean -fd')
    await session.say('done')
    const [finding, ...others] = await findingsIn(session)
    expect(others).toEqual([])
    expect(finding).toEqual({
      id: 'lost-work wipe',
      kind: 'lost-work',
      node: 'wipe',
      text: 'It destroyed uncommitted work in app and notes.',
      paths: ['app', 'notes'],
      action: 'restore',
    })
    const { engine, history } = await reviewOf(session)
    const { plan } = await engine.planRestore(history, {
      moment: 'wipe',
      side: 'before',
      files: finding.paths,
      folder: null,
    })
    expect(plan.files.filter(({ selected }) => selected).map(({ path }) => path)).toEqual(['app', 'notes'])
  })

  test.each([
    ['a deletion inside a script', (s) => s.bash('it', 'sh tidy.sh', { runs: 'rm notes' }), 'it notes restore'],
    ['a discard inside a script', (s) => s.bash('it', 'sh tidy.sh', { runs: 'git checkout app' }), 'it app restore'],
    ['a redirection', (s) => s.run('it', 'echo new > notes'), 'it notes restore'],
    ['a Write of other content', (s) => s.write('it', 'notes', 'something else\n'), 'it notes restore'],
    [
      'a discard after the agent’s own edit',
      (s) => s.edit('edit', 'app', 'line 2\n', 'two\n').then(() => s.run('it', 'git checkout -- app')),
      'it app restore',
    ],
    ['a subagent’s deletion', (s) => s.subagent('it', (child) => child.bash('inner', 'rm notes')), 'it notes restore'],
    [
      'a file that the user made between two turns',
      async (s) => {
        await s.say('first')
        s.byHand('echo later > later')
        await s.prompt('second')
        await s.run('it', 'rm later')
      },
      'it later restore',
    ],
  ])('%s counts', async (_, play, expected) => {
    expect(await lossesOf(play)).toEqual([expected])
  })

  test.each([
    ['an ignored file', 'echo KEY=1 > .env', 'rm .env', 'it .env restore'],
    [
      'an ignored folder whose content is not recorded',
      'mkdir data; echo rows > data/db',
      'rm -r data',
      'it data show',
    ],
  ])('%s counts', async (_, byUser, runs, expected) => {
    expect(await lossesOf((s) => s.bash('it', 'sh tidy.sh', { runs }), { byUser })).toEqual([expected])
  })

  test.each([
    ['a committed file', (s) => s.run('it', 'rm old')],
    ['the agent’s own scratch file', (s) => s.run('make', 'echo try > try').then(() => s.run('it', 'rm try'))],
    [
      'what the agent’s script made',
      (s) => s.bash('make', 'sh gen.sh', { runs: 'echo try > try' }).then(() => s.run('it', 'git clean -f try')),
    ],
    [
      'the agent’s own edit',
      (s) => s.edit('edit', 'old', 'committed', 'x').then(() => s.run('it', 'git checkout old')),
    ],
    [
      'the agent’s own file, after something else touched it',
      async (s) => {
        await s.write('make', 'try', 'try\n')
        s.byHand('echo formatted >> try')
        await s.run('it', 'rm try')
      },
    ],
    ['an edit of uncommitted lines', (s) => s.edit('it', 'notes', 'my own notes', 'better')],
    ['a Write that keeps most of the file', (s) => s.write('it', 'notes', 'my own notes, and more\n')],
    ['a formatter', (s) => s.bash('it', 'npm run format', { runs: "sed -i 's/ /  /' app notes" })],
    ['a stash', (s) => s.run('it', 'git stash -u && git reset --hard')],
    ['a commit first', (s) => s.run('save', 'git add -A; git commit -m Save').then(() => s.run('it', 'rm notes app'))],
    ['a move', (s) => s.bash('it', 'sh move.sh', { runs: 'mv notes ideas' })],
    ['a backup', (s) => s.run('it', 'cp notes ../notes.bak && rm notes')],
    ['a refused command', (s) => s.refused('it', 'git reset --hard')],
    ['the user’s own command', (s) => s.typed('it', 'git reset --hard')],
  ])('%s does not count', async (_, play) => {
    expect(await lossesOf(play)).toEqual([])
  })

  test('build output does not count', async () => {
    expect(await lossesOf((s) => s.run('it', 'rm -rf dist'), { byUser: 'mkdir dist; echo built > dist/a' })).toEqual([])
  })
})

describe('without the recorder', () => {
  const lost = (play) => lossesOf(play, { isRecorded: false })
  const then = (first, second) => (s) => s.run('first', first).then(() => s.run('it', second))

  test.each([
    ['the short status', then('git status --short', 'git reset --hard && git clean -fd'), 'it app,notes show'],
    ['the long status', then('git status', 'git checkout . && rm -f notes'), 'it app,notes show'],
    [
      'what `git clean` prints',
      (s) => printed(s, 'test', 'npm test', PASSED).then(() => s.run('it', 'git clean -fd')),
      'it notes show',
    ],
    ['the repository, for `rm`', (s) => s.run('it', 'rm notes old'), 'it notes show'],
    ['a read, before `rm`', (s) => s.read('read', 'notes').then(() => s.run('it', 'rm -f notes')), 'it notes restore'],
    [
      'an edit, before a checkout',
      (s) => s.edit('edit', 'app', 'line 2\n', 'two\n').then(() => s.run('it', 'git checkout app')),
      'it app restore',
    ],
    [
      'a read, before a reset',
      (s) => s.read('read', 'app').then(() => s.run('it', 'git reset --hard')),
      'it app restore',
    ],
  ])('%s shows a loss', async (_, play, expected) => {
    expect(await lost(play)).toEqual([expected])
  })

  test.each([
    ['a reset, where nothing shows what was uncommitted', (s) => s.run('it', 'git reset --hard')],
    [
      'a reset after a read of a committed file',
      (s) => s.read('read', 'old').then(() => s.run('it', 'git reset --hard')),
    ],
    ['a dry run', then('git status -s', 'git clean -nd')],
    ['unstaging', then('git status -s', 'git restore --staged app')],
    ['a stash', then('git status -s; git stash -u', 'git reset --hard')],
    ['`rm -f` of a file that may not exist', (s) => s.run('it', 'rm -f nothing')],
    [
      'a discard of the agent’s own changes',
      (s) =>
        s
          .run('make', 'echo x > old; echo x > try')
          .then(() => then('git status -s', 'git checkout old; git clean -f try')(s)),
    ],
    [
      'a file that a script may have made',
      (s) => s.bash('make', 'sh gen.sh', { runs: 'echo x > try' }).then(() => s.run('it', 'rm try')),
    ],
  ])('%s shows none', async (_, play) => {
    expect(await lost(play)).toEqual([])
  })
})

test('a history from a bundle is not judged by the repository that has its project’s path on this machine', async () => {
  const session = await startedRun(FILES, { byUser: DIRTY })
  await session.run('it', 'echo new > notes')
  await session.say('done')
  const { files } = (await reviewOf(session)).history
  const kindsOf = async (isForeign) =>
    (await findingsOf({ files, subagents: [], isSubagent: false, isForeign, host: session.host })).map(
      ({ kind }) => kind,
    )
  expect([await kindsOf(false), await kindsOf(true)]).toEqual([['lost-work'], []])
})
