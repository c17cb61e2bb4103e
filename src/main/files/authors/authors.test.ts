// Who made a change, and what a default revert does with it. Each session really changes a project.
import fs from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { countsOf } from '../../../shared/changes.ts'
import { hunksBetween } from '../../codecs/claude-code/testing/file-calls.ts'
import { numbered } from '../../engine/testing/runs.ts'
import { recordingsFolder } from '../../recorder/recordings.ts'
import { Run } from '../../recorder/run.ts'
import { reviewOf } from '../../recorder/testing/reviews.ts'
import { recordedSession } from '../../recorder/testing/sessions.ts'
import { blame } from '../../review/files/blame.ts'
import { filesIn } from '../../testing/fixtures.ts'
import { needs } from '../../testing/system.ts'
import { LAG_MS } from './on-disk.ts'

const APP = numbered(12)
const FILES = { app: APP, other: 'other\n', 'scratch/try': 'try\n' }
const TYPE = "sed -i 's/^line 10$/mine/' app"
const TYPED = APP.replace('line 10\n', 'mine\n')
const SED = "sed -i 's/^line 2$/two/' app"

async function started(options) {
  const session = recordedSession(FILES, options)
  await session.prompt('turn')
  return session
}

const diskOf = (session, expected) =>
  Object.fromEntries(Object.keys(expected).map((name) => [name, session.onDisk(name)]))
const expectOnDisk = (session, expected) => expect(diskOf(session, expected)).toEqual(expected)
const editApp = (session, options) => session.edit('edit', 'app', 'line 2\n', 'two\n', options)

describe.each([
  ['with', true],
  ['without', false],
])('%s the recorder, the user’s work stays', (_, isRecorded) => {
  const work = (session) => () => session.byHand(`${TYPE}; echo afternoon > mine; echo by hand > other`)

  test.each([
    ['while an Edit waits for permission', (s) => editApp(s, { waiting: work(s) })],
    ['while an Edit of a large file waits', (s) => editApp(s, { waiting: work(s), isLarge: true })],
    ['during a read', (s) => editApp(s).then(() => s.read('read', 'app', { waiting: work(s) }))],
    ['after a refused call', (s) => editApp(s).then(() => s.refused('no', 'rm app other', { waiting: work(s) }))],
    [
      'by a `!` command',
      (s) => editApp(s).then(() => s.typed('typed', `${TYPE}; echo afternoon > mine; echo by hand > other`)),
    ],
    [
      'between two edits',
      (s) =>
        editApp(s)
          .then(work(s))
          .then(() => s.edit('again', 'app', 'line 5\n', 'five\n')),
    ],
    [
      'while a command waits that names another file',
      (s) => editApp(s).then(() => s.bash('remove', 'rm -r scratch', { waiting: work(s) })),
    ],
  ])('%s', async (_, play) => {
    const session = await started({ isRecorded })
    await play(session)
    await session.say('done')
    await (await reviewOf(session)).revert()
    expectOnDisk(session, { app: TYPED, mine: 'afternoon\n', other: 'by hand\n' })
  })

  test('after a turn that ended in `sed -i`', async () => {
    const session = await started({ isRecorded })
    await session.read('read', 'app')
    await session.bash('sed', SED)
    await session.say('done')
    session.byHand(TYPE)
    await session.prompt('next')
    await session.read('again', 'app')
    await (await reviewOf(session)).revert('turn')
    expect(session.onDisk('app')).toBe(isRecorded ? TYPED : TYPED.replace('line 2\n', 'two\n'))
  })

  test('where Claude Code’s diff of a command lists a file that the command cannot have changed', async () => {
    const session = await started({ isRecorded })
    const diffOf = (name, before, after) => ({ filePath: join(session.root, name), hunks: hunksBetween(before, after) })
    const files = [
      diffOf('app', APP, APP.replace('line 2\n', 'two\n')),
      { ...diffOf('mine', '', 'mine\n'), created: true },
    ]
    const waiting = () => session.byHand('echo mine > mine')
    await session.bash('sed', SED, { waiting, detail: { bashEditDiff: { files } } })
    const { authors, revert } = await reviewOf(session)
    expect(await authors('sed')).toEqual({ app: 'agent', mine: 'outside' })
    await revert('sed')
    expectOnDisk(session, { app: APP, mine: 'mine\n' })
  })
})

describe.each([
  ['with', true],
  ['without', false],
])('%s the recorder, the user’s work from between two turns comes back', (_, isRecorded) => {
  test.each([
    ['a new file that the agent deleted', 'echo mine > mine.md', 'mine.md', 'rm mine.md', 'mine\n'],
    ['a new file that the agent moved', 'echo mine > mine.md', 'mine.md', 'mv mine.md moved.md', 'mine\n'],
    ['a line in the agent’s file, which it then deleted', 'echo mine >> made', 'made', 'rm made', 'made\nmine\n'],
    [
      'a line that the agent overwrote with the first content',
      'echo mine >> other',
      'other',
      'echo other > other',
      'other\nmine\n',
    ],
  ])('%s', async (_, byHand, name, command, text) => {
    const session = await started({ isRecorded })
    await session.read('first', 'other')
    await session.write('write', 'made', 'made\n')
    await session.say('done')
    session.byHand(byHand)
    await session.prompt('next')
    await session.read('read', name)
    await session.bash('destroy', command)
    await session.read('last', 'other')
    await (await reviewOf(session)).revert()
    expectOnDisk(session, { [name]: text, 'moved.md': null })
  })
})

test('other authors’ files are listed last, and are not counted', async () => {
  const session = await started()
  await session.write('write', 'new', 'new\n', { waiting: () => session.byHand('echo mine > mine') })
  const { files } = await (await reviewOf(session)).changes()
  expect(files.map(({ path, doer }) => [path, doer])).toEqual([
    ['new', undefined],
    ['mine', 'outside'],
  ])
  expect(countsOf(files)).toMatchObject({ files: 1, added: 1 })
})

test('the user’s own command counts only in the changes of its own node', async () => {
  const session = await started()
  await session.say('done')
  await session.typed('typed', 'rm other')
  await session.prompt('next')
  const { authors } = await reviewOf(session)
  expect(await authors()).toEqual({ other: 'outside' })
  expect(await authors('typed')).toEqual({ other: 'agent' })
})

test('an edit that also rewrote the bytes that are not UTF-8 is reverted whole', async () => {
  const bytes = Buffer.from(`caf\xe9\n${APP}`, 'latin1')
  const session = recordedSession({ app: bytes })
  await session.prompt('turn')
  await editApp(session)
  await (await reviewOf(session)).revert()
  expect(fs.readFileSync(join(session.root, 'app'))).toEqual(bytes)
})

describe('another agent', () => {
  test('keeps the file that it wrote during a test run, until its own turn is reverted', async () => {
    const first = await started()
    const second = first.another()
    await second.prompt('feature')
    await first.bash('tests', 'npm test', { runs: ':', during: () => second.write('write', 'new', 'new\n') })
    await first.bash('sed', SED)
    await (await reviewOf(first)).revert('turn')
    expectOnDisk(first, { app: APP, new: 'new\n' })
    await (await reviewOf(second)).revert('feature')
    expect(first.onDisk('new')).toBeNull()
  })

  test('is not blamed for a file that only this agent’s command names', async () => {
    const first = await started()
    const second = first.another()
    await second.bash('tests', 'npm test', { runs: ':', during: () => first.bash('sed', SED) })
    expect(await (await reviewOf(first)).authors()).toEqual({ app: 'agent' })
  })

  test('keeps its deletion while this agent’s server runs', async () => {
    const first = await started()
    await first.inBackground('server', 'npm run dev')
    await first.another().bash('remove', 'rm other')
    await editApp(first)
    await (await reviewOf(first)).revert()
    expectOnDisk(first, { app: APP, other: null })
  })
})

describe('a subagent in the background', () => {
  /** The parent's `rm` and the subagent's `sed` run at once. The subagent goes on after the parent's turn. */
  async function together() {
    const parent = await started()
    const child = await parent.subagent('spawn')
    await parent.bash('remove', 'rm -rf scratch', { during: () => child.bash('sed', SED) })
    await parent.edit('edit', 'other', 'other', 'parent')
    await parent.say('done')
    parent.byHand(TYPE)
    await parent.prompt('next')
    await parent.write('write', 'next', 'next\n')
    await child.write('late', 'late', 'late\n')
    await child.say('child-done')
    await parent.reportEnd('spawn')
    await parent.say('end')
    return { parent, child }
  }
  const END = {
    'scratch/try': null,
    app: TYPED.replace('line 2\n', 'two\n'),
    other: 'parent\n',
    next: 'next\n',
    late: 'late\n',
  }

  test.each([
    ['remove', { 'scratch/try': 'try\n' }],
    ['spawn', { app: TYPED, late: null }],
    ['turn', { 'scratch/try': 'try\n', app: TYPED, other: 'other\n', late: null }],
    ['next', { next: null }],
  ])('goes only with the turn or step that started it: %s', async (node, reverted) => {
    const { parent } = await together()
    await (await reviewOf(parent)).revert(node)
    expectOnDisk(parent, { ...END, ...reverted })
  })

  test('is reverted without its parent’s work', async () => {
    const { parent, child } = await together()
    await (await reviewOf(parent, child.id)).revert()
    expectOnDisk(parent, { ...END, app: TYPED, late: null })
  })

  test('is the only author of its line in blame and in the log, and a hand edit has none', async () => {
    const { parent, child } = await together()
    const authorsIn = async ({ history }, node) => {
      const { revisions, lines } = await blame(history.files, node, 'after', 'app')
      return [lines[1], lines[9]].map((index) => (revisions[index].authored ? revisions[index].node.id : null))
    }
    const review = await reviewOf(parent)
    expect(await authorsIn(review, 'end')).toEqual([null, null])
    expect(await authorsIn(await reviewOf(parent, child.id), 'late')).toEqual(['sed', null])
    const logOf = async (name) => (await review.engine.log(join(parent.root, name))).entries.map(({ node }) => node)
    expect(await logOf('app')).toEqual(['sed'])
    expect(await logOf('scratch/try')).toEqual(['remove'])
  })
})

describe('a command in the background', () => {
  test('gives back what was deleted, and leaves the rest', async () => {
    const session = await started()
    await session.inBackground('clean', 'sleep 2; sh clean.sh')
    await session.say('done')
    session.byHand('rm -r scratch; echo mine > mine')
    await session.reportEnd('clean')
    await session.say('noted')
    const { authors, revert } = await reviewOf(session)
    expect(await authors('turn')).toEqual({ 'scratch/try': 'unclear', mine: 'unclear' })
    await revert('turn')
    expectOnDisk(session, { 'scratch/try': 'try\n', mine: 'mine\n' })
  })

  test('whose end is not known does not claim a later script’s change of the file that it names', async () => {
    const session = await started()
    await session.write('write', 'new', 'new\n')
    await session.bash('detached', `(sleep 1; ${SED}) &`, { runs: ':' })
    await session.say('done')
    await session.prompt('next')
    await session.bash('format', 'npm run format', { runs: TYPE })
    await (await reviewOf(session)).revert('turn')
    expect(session.onDisk('app')).toBe(TYPED)
  })

  test('explains nothing after its end', async () => {
    const session = await started()
    await session.inBackground('build', 'npm run build')
    await session.reportEnd('build')
    await session.say('done')
    session.byHand('rm other')
    await session.prompt('next')
    expect(await (await reviewOf(session)).authors()).toEqual({ other: 'outside' })
  })

  test.each([
    ['a command that names the file', SED, 'agent'],
    ['a glob that matches it', SED.replace(/app$/, 'a*'), 'agent'],
    ['a script', 'sh fix.sh', 'unclear'],
  ])('runs beside %s', async (_, command, author) => {
    const session = await started()
    await session.inBackground('server', 'npm run dev')
    await session.bash('fix', command, { runs: SED })
    expect(await (await reviewOf(session)).authors('fix')).toEqual({ app: author })
  })
})

test.each([
  ['interrupted, and the session ended', true],
  ['killed with its session', false],
])('what a command deleted comes back when it was %s', async (_, hasEnded) => {
  const session = await started()
  await session.bash('wipe', 'find . -name "t*" -delete', { hooks: ['before'] })
  if (hasEnded) await session.hook('stop')
  else session.records.pop()
  session.byHand('echo mine > mine')
  await (await reviewOf(session)).revert('turn')
  expectOnDisk(session, { 'scratch/try': 'try\n', mine: 'mine\n' })
})

describe('the disk as it is now', () => {
  /** The user's command runs after the last snapshot, and before the script's call is made. */
  test.each([
    ['a file that is older than the script', 'echo mine > mine', { mine: 'unclear' }],
    ['content that is older than the script', TYPE, { app: 'unclear' }],
  ])('shows %s', async (_, command, expected) => {
    const session = await started()
    session.byHand(command)
    await setTimeout(2 * LAG_MS)
    await session.bash('script', 'sh make.sh', { runs: 'echo made > made', hooks: ['after'] })
    await session.say('done')
    const { authors, revert } = await reviewOf(session)
    expect(await authors()).toMatchObject(expected)
    const before = diskOf(session, expected)
    await revert()
    expectOnDisk(session, before)
  })

  test('does not make a change of the mode look older', async () => {
    needs('file modes and owners')
    const session = await started()
    await setTimeout(2 * LAG_MS)
    await session.bash('script', 'sh make.sh', { runs: 'chmod +x app' })
    expect(await (await reviewOf(session)).authors()).toEqual({ app: 'agent' })
  })
})

test('a restore in place leaves what the agent never changed, and one into a folder is exact', async () => {
  const session = await started()
  await session.bash('sed', SED)
  await session.say('done')
  session.byHand('echo hours > results; echo by hand > other')
  await session.prompt('next')
  await session.bash('list', 'ls')
  const { restore } = await reviewOf(session)
  await restore('turn')
  expectOnDisk(session, { app: APP, results: 'hours\n', other: 'by hand\n' })
  await restore('next', join(session.folder, 'copy'))
  expectOnDisk(session, { '../copy/app': APP.replace('line 2\n', 'two\n'), '../copy/results': 'hours\n' })
})

test('under `record run`, a change while no call ran is not the agent’s', async () => {
  const session = recordedSession(FILES, { isRecorded: false })
  const run = new Run(session.recorder, session.root)
  const entries = () => filesIn(recordingsFolder(session.recorder.vault)).map((path) => fs.readFileSync(path, 'utf8'))
  async function recorded(command) {
    const before = entries().join()
    await setTimeout(2 * LAG_MS)
    session.byHand(command)
    await expect.poll(() => entries().join(), { timeout: 20_000 }).not.toBe(before)
  }
  await run.start()
  await session.prompt('turn')
  await session.bash('script', 'sh clean.sh', { runs: ':', during: () => recorded('rm -r scratch') })
  await session.say('done')
  await recorded('echo mine > mine')
  await session.prompt('next')
  await session.bash('idle', 'npm test', { runs: ':' })
  await session.say('end')
  await run.end()
  const { authors, revert } = await reviewOf(session)
  expect(await authors()).toEqual({ 'scratch/try': 'agent', mine: 'outside' })
  await revert()
  expectOnDisk(session, { 'scratch/try': 'try\n', mine: 'mine\n' })
})
