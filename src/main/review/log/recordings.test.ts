// The log of a file, with the changes that only the recorder saw.
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { recordingsFolder } from '../../recorder/recordings.ts'
import { recordedSession } from '../../recorder/testing/sessions.ts'
import { newEngine } from '../../testing/engine.ts'
import { filesIn } from '../../testing/fixtures.ts'

const FILES = { 'notes/plan.md': 'plan\n', app: 'one\n', 'go.sh': 'echo more >> app' }

/** Each call starts a new engine, as each command does, so only the stored digests are shared. */
async function logOf(session, name) {
  const engine = newEngine(session.host, undefined, session.state)
  const { entries } = await engine.log(join(session.root, name), undefined)
  return { engine, entries, lines: entries.map(({ node, change, unsure }) => `${node} ${unsure ? 'perhaps' : change}`) }
}

const linesOf = async (session, name) => (await logOf(session, name)).lines

/** Each step is a node and its command. */
async function afterSteps(...steps) {
  const session = recordedSession(FILES)
  await session.prompt('ask')
  for (const [node, command] of steps) await session.bash(node, command)
  await session.say('done')
  session.finish()
  return session
}

test('a file that went with its folder is listed as deleted, and no other file is listed', async () => {
  const session = await afterSteps(['wipe', 'rm -rf notes'])
  expect(await linesOf(session, 'notes/plan.md')).toEqual(['wipe deleted'])
  expect(await linesOf(session, 'app')).toEqual([])
})

test('a change by a script that names no file is listed, with its diff', async () => {
  const session = await afterSteps(['idle', 'sh -c true'], ['script', 'sh go.sh'])
  const { engine, entries, lines } = await logOf(session, 'app')
  expect(lines).toEqual(['script modified'])
  const { diff } = await engine.changesInLog()(entries[0])
  expect(diff.lines).toContainEqual(expect.objectContaining({ text: 'more' }))
})

test('a command that names a file and leaves it as it was is not listed', async () => {
  const session = await afterSteps(['idle', 'sed -i s/absent/x/ app'])
  expect(await linesOf(session, 'app')).toEqual([])
})

test('an edit by hand between two turns is not listed', async () => {
  const session = recordedSession(FILES)
  await session.prompt('ask')
  await session.bash('first', 'sh go.sh')
  await session.say('done')
  session.byHand('echo mine >> app && echo mine >> notes/plan.md')
  await session.prompt('again')
  await session.bash('idle', 'sh -c true')
  await session.bash('second', 'sh go.sh')
  session.finish()
  expect(await linesOf(session, 'app')).toEqual(['second modified', 'first modified'])
  expect(await linesOf(session, 'notes/plan.md')).toEqual([])
})

test('a stored digest follows a recording that appears, grows and is deleted while the transcript stays the same', async () => {
  const session = await afterSteps(['first', 'sh go.sh'], ['second', 'sh go.sh'])
  const [path] = filesIn(recordingsFolder(session.recorder.vault))
  const whole = fs.readFileSync(path, 'utf8')
  fs.rmSync(dirname(path), { recursive: true })
  expect(await linesOf(session, 'app')).toEqual([])

  fs.mkdirSync(dirname(path))
  fs.writeFileSync(path, whole.slice(0, whole.lastIndexOf('\n', whole.indexOf('use-second'))))
  expect(await linesOf(session, 'app')).toEqual(['first modified'])

  fs.writeFileSync(path, whole)
  expect(await linesOf(session, 'app')).toEqual(['second modified', 'first modified'])

  fs.rmSync(path)
  expect(await linesOf(session, 'app')).toEqual([])
})
