// Sessions during which the clock is set back. Step N runs a script that writes "vN" to the file `app`.
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { bashCall } from '../../codecs/claude-code/testing/file-calls.ts'
import {
  linesOf,
  prompt,
  put,
  reply,
  SESSION,
  sessionOf,
  toolCall,
} from '../../codecs/claude-code/testing/transcripts.ts'
import { newEngine } from '../../testing/engine.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { RUN } from '../recordings.ts'
import { recordedSession } from '../testing/sessions.ts'

const SUBAGENT = 'child'

/** The clock advances by a second at each record, snapshot and write. `by` is 'hooks' or 'run'. */
function timedSession(by) {
  const { root, host, state, recorder } = recordedSession({ app: 'v0' })
  const records = { [SESSION]: [], [SUBAGENT]: [] }
  let now = Date.UTC(2001, 0, 1, 12, 0, 0, 500)
  let version = 0

  function tick() {
    now += 1000
    return now
  }
  const note = (record, actor = SESSION) =>
    records[actor].push({ ...record, timestamp: new Date(tick()).toISOString() })
  const snapshot = (entry, more) => recorder.record({ root, ...entry }, Infinity, () => ({ time: tick(), ...more }))
  const hook = (event, call, session = SESSION) =>
    by === 'hooks' && snapshot({ event, call, session, source: 'claude-code' })
  const watch = (event, changed) => by === 'run' && snapshot({ event, session: 'run', source: RUN }, { changed })

  const session = {
    wait(seconds) {
      now += 1000 * seconds
    },
    async prompt(node) {
      if (records[SESSION].length === 0) await watch('start')
      note(prompt(node, node))
      await hook('prompt')
    },
    async step(actor = SESSION) {
      version++
      const [call, result] = bashCall(`step${version}`, 'sh next.sh')
      note(call, actor)
      await hook('before', `use-step${version}`, actor)
      put(join(root, 'app'), `v${version}`)
      const changedAt = tick()
      await watch('settled', [changedAt, changedAt])
      await hook('after', `use-step${version}`, actor)
      note(result, actor)
    },
    async reply(node) {
      note(reply(node, 'Done.', { stop_reason: 'end_turn' }))
      await hook('stop')
    },
    async spawn(work) {
      const [call, result] = toolCall('spawn', 'Agent', { prompt: 'Work' })
      note(call)
      await hook('before', 'use-spawn')
      await work(() => note(prompt('task', 'Work'), SUBAGENT))
      await hook('after', 'use-spawn')
      note(result)
    },
    async open() {
      await watch('end')
      const { project } = sessionOf(records[SESSION], { cwd: root, home: join(host.home, '.claude') })
      if (records[SUBAGENT].length > 0) {
        const base = join(project, SESSION, 'subagents', `agent-${SUBAGENT}`)
        put(`${base}.jsonl`, linesOf(records[SUBAGENT], root).join(''))
        put(`${base}.meta.json`, JSON.stringify({ toolUseId: 'use-spawn' }))
      }
      const engine = newEngine(host, undefined, state)
      return { engine, history: await engine.open(SESSION, undefined) }
    },
  }
  return session
}

/** The text of `app` after each node, or null where it is unknown or is that of another moment. */
async function textsAfter({ files }, nodes) {
  const texts = {}
  for (const node of nodes) {
    const [file] = (await files.at([node, 'after'], 'app'))?.files ?? []
    texts[node] = file && (!file.doubt || file.doubt.reason.includes('by its time')) ? String(await file.read()) : null
  }
  return texts
}

async function throughBundle(engine) {
  const path = join(scratchFolder(), 'sent.backtrail')
  const keeping = await engine.keeping()
  const bundle = await keeping.prepareBundle(SESSION, undefined)
  await bundle.saveAs(path)
  return newEngine().open(SESSION, [path])
}

const TRUTH = { ask: 'v0', step1: 'v1', step2: 'v2', done: 'v2', again: 'v2', step3: 'v3', step4: 'v4', end: 'v4' }
const NODES = Object.keys(TRUTH)

/** The clock is set back by `seconds` just before the node `at`. */
async function twoTurns(by, seconds, at) {
  const session = timedSession(by)
  for (const node of NODES) {
    if (node === at) session.wait(-seconds)
    if (node.startsWith('step')) await session.step()
    else if (node === 'ask' || node === 'again') await session.prompt(node)
    else await session.reply(node)
  }
  return session.open()
}

const SET_BACKS = [3, 6, 9, 14, 300].flatMap((seconds) => ['step2', 'again', 'step4', 'end'].map((at) => [seconds, at]))

describe('with hooks', () => {
  test.each(SET_BACKS)('every node has its own bytes after a set-back of %i s before %s', async (seconds, at) => {
    const { history } = await twoTurns('hooks', seconds, at)
    expect(await textsAfter(history, NODES)).toEqual(TRUTH)
  })

  test('the turn after a set-back shows its own change', async () => {
    const { engine, history } = await twoTurns('hooks', 300, 'again')
    const { patch } = await engine.changes(history, { of: 'node', node: 'again' }, false)
    expect(String(patch)).toMatch(/-v2\n.*\+v4\n/s)
  })

  test.each([
    ['outlasts the subagent', 0],
    ['is made up for while the subagent works', 400],
  ])('a subagent’s recording that starts after a set-back that %s keeps its place', async (_, duration) => {
    const session = timedSession('hooks')
    await session.prompt('ask')
    await session.step()
    await session.spawn(async (begin) => {
      session.wait(-300)
      begin()
      await session.step(SUBAGENT)
      session.wait(duration)
      await session.step(SUBAGENT)
    })
    await session.step()
    await session.reply('end')
    const { engine, history } = await session.open()
    const truth = { ask: 'v0', step1: 'v1', spawn: 'v3', step4: 'v4', end: 'v4' }
    expect(await textsAfter(history, Object.keys(truth))).toEqual(truth)
    const subagent = await engine.open(SUBAGENT, undefined)
    expect(await textsAfter(subagent, ['step2', 'step3'])).toEqual({ step2: 'v2', step3: 'v3' })
  })

  test('a bundle keeps the order of the snapshots', async () => {
    const { engine } = await twoTurns('hooks', 300, 'again')
    expect(await textsAfter(await throughBundle(engine), NODES)).toEqual(TRUTH)
  })
})

describe('with record run', () => {
  const wrongIn = (texts) => Object.entries(texts).filter(([node, text]) => text !== null && text !== TRUTH[node])

  test('every node has its own bytes while the clock runs on', async () => {
    const { history } = await twoTurns('run', 0)
    expect(await textsAfter(history, NODES)).toEqual(TRUTH)
  })

  // A set-back that is shorter than the pause between two snapshots leaves no trace in the recording.
  const SHOWN = SET_BACKS.filter(([seconds, at]) => seconds > (at === 'again' ? 6 : 3))

  test.each(SHOWN)('no node has another’s bytes after a set-back of %i s before %s', async (seconds, at) => {
    const { history } = await twoTurns('run', seconds, at)
    expect(wrongIn(await textsAfter(history, NODES))).toEqual([])
  })

  test('the nodes long before and after a set-back keep their snapshots', async () => {
    const session = timedSession('run')
    await session.prompt('ask')
    await session.step()
    session.wait(600)
    await session.step()
    session.wait(-60)
    await session.step()
    session.wait(600)
    await session.step()
    const { history } = await session.open()
    expect(await textsAfter(history, ['ask', 'step4'])).toEqual({ ask: 'v0', step4: 'v4' })
  })

  test.each([
    [9, 'again'],
    [14, 'step4'],
    [300, 'again'],
    [300, 'end'],
  ])('a bundle gives the same answers after a set-back of %i s before %s', async (seconds, at) => {
    const { engine, history } = await twoTurns('run', seconds, at)
    expect(await textsAfter(await throughBundle(engine), NODES)).toEqual(await textsAfter(history, NODES))
  })
})
