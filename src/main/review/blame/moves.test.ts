import { join } from 'node:path'
import { expect, test } from 'vitest'
import { GIT_INIT } from '../../files/git/testing/repositories.ts'
import { recordedSession } from '../../recorder/testing/sessions.ts'
import { newEngine } from '../../testing/engine.ts'

const APP = 'function total(items) {\n  let sum = 0\n  return sum\n}\n'

async function started(files) {
  const session = recordedSession(files, { isRecorded: false })
  session.byHand(GIT_INIT)
  await session.prompt('turn')
  return session
}

async function blamed(session) {
  session.finish()
  const engine = newEngine(session.host, undefined, session.state)
  const { lines, steps } = await engine.blame(join(session.root, 'app.js'), undefined)
  return lines.flatMap(({ text, step }) => (step === null ? [] : `${steps[step].node}: ${text.trim()}`))
}

test('lines follow two moves, although another file has taken the name in between', async () => {
  const session = await started({ 'first.js': APP, 'other.js': 'other\n' })
  await session.edit('edit', 'first.js', 'sum = 0', 'sum = 10')
  await session.bash('one', 'mv first.js second.js')
  await session.bash('two', 'mv second.js app.js')
  await session.bash('three', 'mv other.js second.js')
  expect(await blamed(session)).toEqual(['edit: let sum = 10'])
})

test('a command that wrote over a file gets no credit for what git had under its old name', async () => {
  const session = await started({ 'old.js': APP })
  await session.bash('cat', `cat > old.js <<'END'\n${APP.replace('sum = 0', 'sum = 10')}END`)
  await session.bash('move', 'mv old.js app.js')
  expect(await blamed(session)).toEqual(['cat: let sum = 10'])
})
