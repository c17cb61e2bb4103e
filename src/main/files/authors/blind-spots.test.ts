// `changes` and every plan name the calls whose effects are not fully known, and the files that they may have changed.
import fs from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { BLIND_SPOT_REASONS, describeBlindSpots } from '../../../shared/blind-spots.ts'
import { reviewOf } from '../../recorder/testing/reviews.ts'
import { recordedSession } from '../../recorder/testing/sessions.ts'
import { LAG_MS } from './on-disk.ts'

const FILES = {
  '.gitignore': 'uploads/\n.cache/\n',
  'uploads/users.db': 'rows\n',
  'app.js': 'one\n',
  'notes.md': 'notes\n',
  'scratch/try.js': 'try\n',
  '../clean.sh': 'rm -rf uploads notes.md',
  '../fix.sh': 'echo more >> notes.md',
}

async function after(commands, isRecorded) {
  const session = recordedSession(FILES, { isRecorded, savesTargets: false })
  session.byHand('git init -q && git add -A && git -c user.name=Dev -c user.email=dev@example.com commit -qm First')
  await setTimeout(2 * LAG_MS)
  await session.prompt('turn')
  await session.edit('edit', 'app.js', 'one', 'two')
  for (const [index, command] of commands.entries())
    await session.bash(`step${index}`, command, { runs: command.startsWith('npm') ? ':' : command })
  await session.say('done')
  return { session, ...(await reviewOf(session)) }
}

const kindOf = (reason) => Object.keys(BLIND_SPOT_REASONS).find((kind) => BLIND_SPOT_REASONS[kind] === reason)
const told = ({ blindSpots }) => blindSpots.map(({ reason, paths }) => [kindOf(reason), ...paths].join(' '))

test.each([
  ['ls && cat app.js', [], []],
  ['rm -rf scratch', ['named scratch'], ['scratch/try.js']],
  ['git rm -rq scratch', ['named scratch'], ['scratch/try.js']],
  ['rm *.md', ['named *.md'], ['notes.md']],
  ['sed -i s/try/x/ scratch/*.js', ['named scratch/*.js'], ['scratch/try.js']],
  ['rm -rf .git', ['named .git'], []],
  ['sh ../fix.sh', ['anywhere'], ['notes.md']],
  ['chmod +x notes.md', ['mode notes.md'], ['notes.md']],
])('without the recorder, `%s` is named with the files that it could match', async (command, spots, files) => {
  const { changes, revert, session } = await after([command], false)
  const list = await changes('turn')
  expect(told(list)).toEqual(spots)
  const plan = await revert('turn')
  expect(told(plan)).toEqual(spots)
  // A file that git tracks is offered as committed, and not selected. Any other is listed as unknown.
  const offered = plan.files.filter(({ origin }) => origin === 'committed')
  expect([...plan.unknown, ...offered].map(({ path }) => path)).toEqual(files)
  expect(offered.filter(({ selected }) => selected)).toEqual([])
  expect(session.onDisk('app.js')).toBe('one\n')
})

test.each([
  ['rm -rf scratch *.md', []],
  ['sh ../fix.sh', []],
  ['chmod +x notes.md', []],
  ['rm -rf uploads', ['lost uploads']],
  ['sh ../clean.sh', ['lost uploads']],
  ['rm -rf .git', ['lost .git']],
  ['rm -rf .git/hooks', ['git .git/hooks']],
  ['rm uploads/*.db', ['ignored uploads/*.db']],
  ['rm ../*.sh', [expect.stringMatching(/^outside .*\*\.sh$/)]],
])('with snapshots alone, `%s` has the blind spots %j', async (command, spots) => {
  const { changes, revert, session } = await after([command], true)
  expect(told(await changes('turn'))).toEqual(spots)
  expect(told(await revert('turn'))).toEqual(spots)
  expect(['app.js', 'notes.md', 'scratch/try.js'].map(session.onDisk)).toEqual(['one\n', 'notes\n', 'try\n'])
})

test('twenty test runs are one blind spot', async () => {
  const { blindSpots } = await (await after(Array(20).fill('npm test'), false)).changes()
  expect(blindSpots).toMatchObject([{ node: 'step0', nodes: { length: 20 } }])
  expect(describeBlindSpots(blindSpots)).toEqual([expect.stringContaining('(20 times)')])
})

test('a file that was changed before the script, or after the history, is not named', async () => {
  const { session, plan } = await after(['npm test'], false)
  await setTimeout(1100)
  fs.writeFileSync(`${session.root}/later.md`, 'later\n')
  expect((await plan()).plan.unknown).toEqual([])
})

test('a script is named on a reverted file only where it may have changed that file unseen', async () => {
  const session = recordedSession({ early: 'one\n', late: 'one\n', seen: 'one\n' }, { isRecorded: false })
  await session.prompt('turn')
  await session.edit('early', 'early', 'one', 'two')
  await session.read('read', 'seen')
  await setTimeout(2 * LAG_MS)
  await session.bash('format', 'sh format.sh', { runs: 'echo formatted >> late' })
  await session.edit('late', 'late', 'one', 'two')
  await session.edit('seen', 'seen', 'one', 'two')
  const { files } = await (await reviewOf(session)).revert()
  const warned = files.filter(({ warnings }) => warnings.join().includes('may also have changed this file'))
  expect(warned).toMatchObject([{ path: 'late', selected: true }])
})
