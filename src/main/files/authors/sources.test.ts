// Authors in the sources whose records differ most from Claude Code's.
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { newThread } from '../../codecs/codex/testing/threads.ts'
import { openCodeProject } from '../../codecs/opencode/testing/sessions.ts'
import { numbered } from '../../engine/testing/runs.ts'
import { reviewIn } from '../../recorder/testing/reviews.ts'
import { recordedSession } from '../../recorder/testing/sessions.ts'
import { newEngine } from '../../testing/engine.ts'

const APP = numbered(12)
const TYPE = "sed -i 's/^line 10$/mine/' app; echo mine > mine"

test.each(['between two steps', 'during a step'])('OpenCode’s snapshots leave a hand edit %s', async (when) => {
  const { session, calls, byHand, onDisk, home } = openCodeProject({ app: APP, old: 'old\n' })
  const agent = session('ses_main')
  agent.prompt('turn')
  agent.step('remove', calls.bash('rm old'))
  if (when === 'between two steps') byHand(TYPE)
  const finish = agent.begin('edit')
  if (when === 'during a step') byHand(TYPE)
  finish(calls.edit('app', 'line 2\n', 'two\n'))
  agent.step('done')
  const engine = newEngine()
  const { authors, revert } = reviewIn(engine, await engine.open('ses_main', [home]))
  expect(await authors()).toEqual({ app: 'both', old: 'agent', mine: 'outside' })
  await revert('turn')
  expect(['app', 'old', 'mine'].map(onDisk)).toEqual([APP.replace('line 10\n', 'mine\n'), 'old\n', 'mine\n'])
})

describe('a Codex command', () => {
  async function started() {
    const { folder, recorder, root, byHand, onDisk, host, state } = recordedSession({ app: APP, old: 'old\n' })
    const thread = newThread({}, { folder, now: Date.now })
    const paused =
      (action) =>
      async (...args) => {
        await setTimeout(3)
        await action(...args)
      }
    const hook = paused((event, call) =>
      recorder.record({ event, call, source: 'codex', session: thread.id, root }, Infinity),
    )
    const write = paused(thread.write)
    const turn_id = thread.prompt('Fix it')
    await hook('prompt')
    const answer = (call_id, status) =>
      write('response_item', { type: 'function_call_output', call_id, output: `${status}\nOutput:\n` })

    /** Returns the function that ends the command. One that `outlasts` its call is answered at once. */
    async function begin(id, cmd, outlasts) {
      const started_at_ms = Date.now()
      await write('response_item', {
        type: 'function_call',
        name: 'exec_command',
        call_id: id,
        arguments: JSON.stringify({ cmd }),
      })
      await hook('before', id)
      if (outlasts) await answer(id, 'Process running with session ID 1')
      return async () => {
        const item = { type: 'CommandExecution', id, command: ['bash', '-lc', cmd], status: 'completed', exit_code: 0 }
        await write('event_msg', { type: 'item_completed', turn_id, item, started_at_ms })
        // The hook is then nearer in time to the call's output than to its item.
        await setTimeout(100)
        await hook('after', id)
        if (!outlasts) await answer(id, 'Process exited with code 0')
      }
    }

    async function review() {
      thread.answer()
      await hook('stop')
      const engine = newEngine(host, undefined, state)
      return reviewIn(engine, await engine.open(thread.id, [join(folder, '.codex')]))
    }
    return { begin, review, byHand, onDisk }
  }

  test('is the author of what changed between its hooks', async () => {
    const { begin, review, byHand } = await started()
    const end = await begin('fix', 'sh fix.sh')
    byHand('echo more >> app')
    await end()
    expect(await (await review()).authors()).toEqual({ app: 'agent' })
  })

  test('that runs across later steps does not take the user’s work', async () => {
    const { begin, review, byHand, onDisk } = await started()
    const endServer = await begin('server', 'npm run dev', true)
    byHand('echo mine > mine')
    const endRemoval = await begin('remove', 'rm old')
    byHand('rm old')
    await endRemoval()
    byHand('echo mine >> app')
    await endServer()
    const { authors, revert } = await review()
    expect(await authors()).toEqual({ old: 'agent', app: 'unclear', mine: 'unclear' })
    await revert()
    expect(['old', 'app', 'mine'].map(onDisk)).toEqual(['old\n', `${APP}mine\n`, 'mine\n'])
  })
})
