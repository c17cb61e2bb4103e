import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { REFRESH_MS } from '../../../files/source.ts'
import { hostIn } from '../../../library/testing/libraries.ts'
import { Recorder } from '../../../recorder/recorder.ts'
import { newEngine } from '../../../testing/engine.ts'
import { scratchFolder } from '../../../testing/environment.ts'
import { openIn } from '../../../testing/fixtures.ts'
import { statesAt } from '../../../testing/states.ts'
import { opencode } from '../index.ts'
import { openCodeProject } from '../testing/sessions.ts'

const SESSION = 'ses_main'

test('a patch that edits and moves a file keeps its earlier versions', async () => {
  const { session, calls, home } = openCodeProject({ other: '' }, { hasSnapshots: false })
  const agent = session(SESSION)
  agent.prompt('ask')
  agent.step('make', calls.write('a', 'one\nend\n'))
  agent.step('change', calls.edit('a', 'one', 'two'))
  agent.step('move', calls.editAndMove('a', 'two', 'three', 'b'))
  const history = await openIn(opencode, home, SESSION)
  expect((await statesAt(history, 'make')).a).toMatch(/^~?one\nend\n$/)
  expect((await statesAt(history, 'change')).a).toMatch(/^~?two\nend\n$/)
  expect(await statesAt(history, 'move')).toEqual({ a: null, b: expect.stringMatching(/^~?three\nend\n$/) })
})

test('a working subagent’s new edit is seen while its parent stays unchanged', async () => {
  vi.useFakeTimers({ toFake: ['performance'] })
  onTestFinished(() => vi.useRealTimers())
  const { session, calls, home } = openCodeProject({ a: 'one\n' })
  const agent = session(SESSION)
  agent.prompt('ask')
  agent.leaveRunning('spawn', calls.task('ses_child', 'running'))
  const child = session('ses_child', SESSION)
  child.prompt('task')
  const engine = newEngine()
  const history = await engine.open(SESSION, [home])
  const changedPaths = async () => (await history.files.changes('start', 'end')).files.map(({ path }) => path)
  expect(await changedPaths()).toEqual([])

  child.step('work', calls.write('made', 'new\n'))
  vi.advanceTimersByTime(REFRESH_MS)
  expect(await changedPaths()).toEqual(['made'])
})

test('undone work stays out of the changes once the recorder has a snapshot of the session', async () => {
  const { session, calls, home, root, byHand, undoFrom } = openCodeProject({ a: 'one\n', b: 'one\n' })
  const host = hostIn()
  const state = join(scratchFolder(), 'state')
  const agent = session(SESSION)
  agent.prompt('m1')
  agent.step('m2', calls.edit('a', 'one', 'kept'))
  agent.prompt('m3')
  agent.step('m4', calls.edit('b', 'one', 'undone'))
  await new Recorder(host, state).record({ event: 'stop', source: 'opencode', session: SESSION, root }, Infinity)
  byHand('echo one > b')
  undoFrom(SESSION, 'm3')

  const engine = newEngine(host, undefined, state)
  const history = await engine.open(SESSION, [home])
  expect((await history.files.coverage()).snapshots).toBe(1)
  const { files } = await engine.changes(history, { of: 'history' }, false)
  expect(files.map(({ path }) => path)).toEqual(['a'])
})
