// Changes of the agent that someone else took back.
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { numbered } from '../../engine/testing/runs.ts'
import { reviewIn, reviewOf } from '../../recorder/testing/reviews.ts'
import { recordedSession } from '../../recorder/testing/sessions.ts'
import { newEngine } from '../../testing/engine.ts'

const APP = numbered(12)

describe.each([
  ['with', true],
  ['without', false],
])('%s the recorder', (_, isRecorded) => {
  test.each([
    ['exactly leaves the file the agent’s', '', 'agent', APP],
    ['and adds a line leaves that line the user’s', '; echo mine >> app', 'both', `${APP}mine\n`],
  ])('a user who takes an edit back %s', async (_, more, author, reverted) => {
    const session = recordedSession({ app: APP }, { isRecorded })
    await session.prompt('first')
    await session.edit('kept', 'app', 'line 2\n', 'two\n')
    await session.edit('undone', 'app', 'line 5\n', 'five\n')
    await session.say('done')
    session.byHand(`sed -i 's/^five$/line 5/' app${more}`)
    await session.prompt('second')
    await session.edit('later', 'app', 'line 8\n', 'eight\n')
    const { authors, revert } = await reviewOf(session)
    expect(await authors()).toEqual({ app: author })
    expect(await authors('undone')).toEqual({ app: 'agent' })
    await revert()
    expect(session.onDisk('app')).toBe(reverted)
  })
})

test('the example’s rewind leaves every file the agent’s', async () => {
  const engine = newEngine()
  const history = await engine.open('5e1f0c2a', [join(import.meta.dirname, '../../../../resources/example')])
  expect(new Set(Object.values(await reviewIn(engine, history).authors()))).toEqual(new Set(['agent']))
})
