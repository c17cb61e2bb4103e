import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { SESSION } from '../codecs/claude-code/testing/transcripts.ts'
import { filesIn, settle } from '../fork/testing/shop.ts'
import { exists, procStatOf } from '../io/processes.ts'
import { newEngine } from '../testing/engine.ts'
import { needs, slashed } from '../testing/system.ts'
import { invocationOf } from './command.ts'
import { suggestionFor, withRelativePaths } from './suggestion.ts'
import { counterSession } from './testing/counter.ts'

const CHECK = ['sh', 'check.sh']
const scratchFolders = () =>
  fs.readdirSync(tmpdir()).filter((name) => name.startsWith(`backtrail-bisect-${process.pid}-`))

async function opened(session) {
  session.finish()
  const engine = newEngine({ ...session.host, env: { PATH: process.env.PATH } }, undefined, session.state)
  const history = await engine.open(SESSION)
  const retrying = await engine.retrying()
  return {
    ...history,
    bisect: async (command, range = {}, following = {}) =>
      (await retrying.planBisect(history, range)).run(command, following),
  }
}

test.each([false, true])(
  'finds the first bad step, and leaves the project alone (recorded: %s)',
  async (isRecorded) => {
    const session = await counterSession({ isRecorded })
    const before = filesIn(session.root)
    const result = await (await opened(session)).bisect(CHECK)
    expect(result).toMatchObject({ firstBad: 'to-5', lastGood: 'to-4', paths: ['src/count'], isBeforeStep: false })
    expect(result).toMatchObject({ output: 'the count is 5\n', runs: 5, warnings: [] })
    expect(result.tested.filter(({ node }) => node.startsWith('read'))).toEqual([])
    expect([filesIn(session.root), scratchFolders()]).toEqual([before, []])
  },
)

test('refuses with the reason where there is no answer', async () => {
  const { bisect } = await opened(await counterSession())
  await expect(bisect(CHECK, { good: 'to-6' })).rejects.toThrow(/already fails in the first state.*the count is 6/s)
  await expect(bisect(CHECK, { bad: 'to-3' })).rejects.toThrow('does not fail in the last state')
  await expect(bisect(CHECK, { good: 'to-6', bad: 'to-3' })).rejects.toThrow('must come before')
  await expect(bisect(['no-such-program', 'test'])).rejects.toThrow('no-such-program could not be run')
  await expect(bisect(['grep -q 4 src/count && exit 125; sh check.sh'])).rejects.toThrow('cannot be tested')
  expect((await bisect(['grep -q 2 src/count && exit 125; sh check.sh | tail'])).firstBad).toBe('to-5')
  expect(scratchFolders()).toEqual([])
})

test('steps whose files are not known are skipped, and named if the answer depends on them', async () => {
  const unknownFrom = (first, last) => ({
    [first]: (session) => session.bash('make', 'sh -c date > src/made'),
    [last]: (session) => session.bash('remove', 'rm src/made'),
  })
  const early = await opened(await counterSession({ between: unknownFrom(1, 3) }))
  expect((await early.bisect(CHECK)).firstBad).toBe('to-5')
  const around = await opened(await counterSession({ between: unknownFrom(3, 6) }))
  await expect(around.bisect(CHECK)).rejects.toThrow(/not known well enough:\n {2}src\/made/)
})

test('a script’s change is found by the file’s time, and a person’s is not blamed on a step', async () => {
  async function byScript(session) {
    await settle()
    await session.bash('script', 'node tidy.js', { runs: 'echo false >> check.sh' })
  }
  const scripted = await opened(await counterSession({ between: { 2: byScript } }))
  expect(await scripted.bisect(CHECK)).toMatchObject({ firstBad: 'script', paths: ['check.sh'] })

  async function byHand(session) {
    await session.say('paused')
    await settle()
    session.byHand('echo false >> check.sh')
    await session.prompt('again')
  }
  const edited = await opened(await counterSession({ between: { 2: byHand } }))
  expect(await edited.bisect(CHECK)).toMatchObject({ firstBad: 'again', isBeforeStep: true, paths: ['check.sh'] })
})

test('cancelling stops the command with all that it started, and cleans up', async () => {
  needs('signals')
  const session = await counterSession()
  const started = join(session.folder, 'started')
  const controller = new AbortController()
  const running = (await opened(session)).bisect(
    [`sleep 600 & echo $! > ${started}; wait`],
    {},
    { signal: controller.signal },
  )
  const pid = await vi.waitUntil(() => fs.existsSync(started) && Number(fs.readFileSync(started, 'utf8')), 60_000)
  controller.abort()
  await expect(running).rejects.toThrow('Cancelled')
  const isGone = () => !exists(pid) || procStatOf(pid)?.hasEnded
  await vi.waitUntil(isGone, 60_000)
  expect(scratchFolders()).toEqual([])
})

test('the suggestion is the failed command, from where it last passed', async () => {
  const passes = (session) => session.bash('passed', `cd ${slashed(session.root)} && sh check.sh | tail`, { runs: ':' })
  const { files } = await opened(await counterSession({ between: { 2: passes } }))
  expect(await suggestionFor(files, { bad: 'check' })).toMatchObject({ command: 'sh check.sh | tail', good: 'passed' })
  expect(await suggestionFor(files, { bad: 'check', command: 'make' })).toMatchObject({ command: 'make', good: 'ask' })
})

test.each([
  ['cd "/a/shop/" && npm test', 'npm test'],
  ['node /a/shop/t.js --root=/a/shop', 'node ./t.js --root=.'],
  ['cat /a/shop-old/x /b/a/shop/x', 'cat /a/shop-old/x /b/a/shop/x'],
])('%s does not reach the original project', (command, expected) => {
  expect(withRelativePaths(command, '/a/shop')).toBe(expected)
  for (const home of ['~', '$HOME'])
    expect(withRelativePaths(command.replace(/(?<![\w/])\/a(?=\/shop(?![\w-]))/g, home), '/a/shop', '/a')).toBe(
      expected,
    )
})

test('on Windows a line goes to cmd, and a program with arguments does not', () => {
  expect(invocationOf(['npm test | more'], 'win32')).toEqual({ program: 'npm test | more', args: [], shell: true })
  expect(invocationOf(['npm', 'test', 'a b'], 'win32')).toEqual({ program: 'npm', args: ['test', 'a b'], shell: false })
})
