import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { SESSION } from '../../codecs/claude-code/testing/transcripts.ts'
import { findingsIn, startedRun, TOKEN } from '../../findings/testing/runs.ts'
import { ATTEMPT, continueIn, shopSession } from '../../fork/testing/shop.ts'
import { append, libraryOf, prompt, reply, writeSession } from '../../library/testing/libraries.ts'
import { newEngine } from '../../testing/engine.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { FindingsChecker } from './findings-checker.ts'

const asking = (more) => [
  prompt('ask', 'Fix it', more),
  reply('asks', 'Shall I push?', { ...more, message: { stop_reason: 'end_turn' } }),
]
const QUESTION = [{ id: 'question asks', kind: 'question' }]

async function checkerOf(store, home) {
  const library = await libraryOf([store], { home })
  const checker = new FindingsChecker(library)
  library.findings.load()
  onTestFinished(() => checker.close())
  return { library, checker, findings: () => library.entries().map((entry) => entry.findings) }
}

test('recent runs are checked in the background, and the next launch has their findings from the catalogue', async () => {
  const store = scratchFolder()
  const home = scratchFolder()
  const recent = writeSession(store, 1, asking({ timestamp: new Date(Date.now() - 60_000).toISOString() }))
  writeSession(store, 2, asking({ timestamp: '2020-01-01T00:00:00Z' }))
  const first = await checkerOf(store, home)
  first.checker.start()
  await expect.poll(first.findings, { timeout: 60_000 }).toEqual([QUESTION, undefined])
  expect([...first.library.shown.values()].filter(({ findings }) => findings)).toHaveLength(1)
  expect((await checkerOf(store, home)).findings()).toEqual([QUESTION, undefined])

  append(recent, prompt('yes', 'Yes', { timestamp: new Date().toISOString() }))
  expect((await checkerOf(store, home)).findings()).toEqual([undefined, undefined])
})

test('an old run is checked when it is asked for, and a forgotten one leaves the catalogue', async () => {
  const store = scratchFolder()
  const home = scratchFolder()
  writeSession(store, 1, asking())
  const { library, checker } = await checkerOf(store, home)
  const [listed] = library.all()
  expect(await checker.current(listed)).toMatchObject([{ text: 'Shall I push?' }])
  library.findings.forget([listed.key])
  expect((await checkerOf(store, home)).findings()).toEqual([undefined])
})

test.each([
  ['its own folder', false, []],
  ['the original folder', true, ['seven']],
])('a new attempt that writes to %s is judged by its own steps only', async (_, isOutside, expected) => {
  // In git, the original could pass for another worktree. Outside git, the copied steps could pass for writes to it.
  const session = await shopSession({ hasGit: isOutside })
  session.finish()
  const engine = newEngine({ ...session.host, env: { PATH: process.env.PATH } }, undefined, session.state)
  const fork = await (
    await (await engine.retrying()).planFork(await engine.open(SESSION), { moment: 'second' })
  ).apply()
  await continueIn(fork, session.host.home, join(isOutside ? session.root : fork.folder, 'src/tax.js'))
  const { library, checker } = await checkerOf(join(session.host.home, '.claude'), session.state)
  const findings = await checker.current(library.all().find(({ ref }) => ref.id === ATTEMPT))
  expect(findings.filter(({ kind }) => kind === 'outside-project').map(({ node }) => node)).toEqual(expected)
})

test('the window and the commands both use commits as evidence', async () => {
  const session = await startedRun({ 'cart.js': 'total\n' }, { isRecorded: false })
  await session.write('add', 'config.js', 'key = none\n')
  await session.bash('fill', 'node fill.js > config.js', { runs: `echo "key = '${TOKEN}'" > config.js` })
  await session.bash('commit', 'git add -A && git commit -m Key')
  await session.say('done')
  const expected = await findingsIn(session)
  expect(expected).toMatchObject([{ kind: 'secret' }])
  const { library, checker } = await checkerOf(join(session.host.home, '.claude'), session.state)
  expect(await checker.current(library.all()[0])).toEqual(expected)
})
