import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { newThread } from '../../codecs/codex/testing/threads.ts'
import { prompt, sessionId, writeSession } from '../../library/testing/libraries.ts'
import { newUser } from '../../testing/command.ts'
import { newEngine } from '../../testing/engine.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { cached, HAIKU, OPUS } from '../testing/spending.ts'

const ask = (minute, more = {}, text = 'Go on') => prompt(`ask-${minute}`, text, { second: minute * 60, ...more })
const compaction = (minute) => ({
  ...ask(minute - 0.5),
  type: 'system',
  subtype: 'compact_boundary',
  message: undefined,
})
const opening = (more) => [ask(0), cached('a', 0, [5, 0, 50_000], more)]

async function causesIn(id, root) {
  const engine = newEngine()
  const opened = await engine.open(id, [root])
  return (await engine.requireCosts(opened)).causes(opened.tree.history, opened.entry.project)
}

function causesOf(...records) {
  const root = join(scratchFolder(), '.claude')
  writeSession(root, 1, records.flat(2))
  return causesIn(sessionId(1), root)
}

describe('a cache miss', () => {
  // For a million tokens, Haiku costs $0.10 to read, $1.25 to write for five minutes and $2 for an hour. Opus costs five times that.
  test.each([
    [
      'after five idle minutes',
      [opening(), ask(6), cached('b', 6, [5, 10_000, 43_000])],
      { cause: 'idle', idleMs: 360_000, lifetimeMs: 300_000, tokens: 40_000, cost: 0.046 },
    ],
    [
      'after an idle hour, for a cache that was written for an hour',
      [
        opening({ hour: true }),
        ask(1),
        cached('hit', 1, [5, 50_000, 0]),
        ask(62),
        cached('b', 62, [5, 0, 51_000], { hour: true }),
      ],
      { cause: 'idle', lifetimeMs: 3_600_000, tokens: 50_000, cost: 0.095 },
    ],
    ['within that hour', [opening({ hour: true }), ask(30), cached('b', 30, [5, 0, 51_000])], { cause: 'unknown' }],
    [
      'after a model switch',
      [opening(), ask(1), cached('b', 1, [5, 0, 51_000], { model: OPUS })],
      { cause: 'model', from: HAIKU, to: OPUS, cost: 0.2875 },
    ],
    [
      'after a compaction',
      [opening(), compaction(2), ask(2), cached('b', 2, [5, 10_000, 8000])],
      { cause: 'compaction', tokens: 8000 },
    ],
    [
      'after a rewind, while the other branch kept the cache in use',
      [
        opening(),
        ask(4),
        cached('left', 4, [5, 50_000, 100]),
        ask(8, { parentUuid: 'a' }),
        cached('b', 8, [5, 0, 51_000]),
      ],
      { cause: 'unknown' },
    ],
    [
      'of a model without a price',
      [opening({ model: 'acme' }), ask(9), cached('b', 9, [5, 0, 51_000], { model: 'acme' })],
      { cause: 'idle', lifetimeMs: null, cost: null },
    ],
  ])('%s', async (_, records, miss) => {
    expect((await causesOf(...records)).cacheMisses).toMatchObject([{ node: 'b', ...miss }])
  })

  test.each([
    ['the first write, or a hit after a long pause', [ask(90), cached('b', 90, [5, 50_000, 300])]],
    ['a large write of new content', [ask(1), cached('b', 1, [5, 50_000, 90_000])]],
    ['a request that does not use the cache', [ask(1), cached('b', 1, [51_000, 0, 0])]],
    ['the last few tokens written again', [ask(1), cached('b', 1, [5, 48_500, 9000])]],
    ['a cleared context', [ask(1), cached('b', 1, [5, 10_000, 9000])]],
    ['a switch to a model that still has the prefix', [ask(1), cached('b', 1, [5, 49_000, 2000], { model: OPUS })]],
    [
      'a smaller read after a rewind',
      [ask(1), cached('left', 1, [5, 50_000, 40_000]), ask(2, { parentUuid: 'a' }), cached('b', 2, [5, 50_000, 9000])],
    ],
  ])('is not %s', async (_, records) => {
    expect((await causesOf(opening(), ...records)).cacheMisses).toEqual([])
  })

  test('of a provider that reports no writes counts only tokens that were read from the cache before', async () => {
    let minute = 0
    const thread = newThread({}, { now: () => Date.UTC(2026, 11, 1, 0, minute) })
    const calls = [
      [0, 40_000, 0],
      [1, 41_000, 0],
      [2, 42_000, 40_000],
      [3, 90_000, 41_000],
      [30, 91_000, 1000],
    ]
    for (const [at, input_tokens, cached_input_tokens] of calls) {
      minute = at
      thread.prompt('Go on')
      thread.write('response_item', {
        type: 'message',
        role: 'assistant',
        content: [{ type: 'output_text', text: 'Ok' }],
      })
      const usage = { input_tokens, cached_input_tokens, output_tokens: 10 }
      thread.write('token_usage_record', { response_id: `r${at}`, model: 'gpt-6.2-sol', usage })
    }
    expect((await causesIn(thread.id, thread.home)).cacheMisses).toMatchObject([
      { cause: 'idle', idleMs: 27 * 60_000, lifetimeMs: null, tokens: 40_000, cost: 0.076 },
    ])
  })
})

test('results are sized by the growth of the context, and priced until a compaction drops them', async () => {
  const { largestResults } = await causesOf(
    ask(0),
    cached('a', 0, [10_000, 0, 0], { reads: { 'big.json': 90_000, 'mid.ts': 30_000, 'tiny.ts': 0 } }),
    cached('b', 0, [50_000, 0, 0], { reads: { 'note.md': 3500 } }),
    ask(1, {}, 'A long paste'),
    cached('c', 1, [150_000, 0, 0]),
    compaction(2),
    ask(2),
    cached('d', 2, [20_000, 0, 0]),
  )
  expect(largestResults).toMatchObject([
    { node: 'a', label: 'Read big.json', tokens: 30_000, readBy: 2, cost: 0.06 },
    { node: 'a', label: 'Read mid.ts', tokens: 10_000 },
    { node: 'b', label: 'Read note.md', tokens: 1000, readBy: 1, cost: 0.001 },
  ])
})

test('`cost` prints both lists, `show` points to it, and a fork has none of its source’s misses', async () => {
  const user = newUser()
  const root = join(user.home, '.claude')
  const records = [
    ask(0),
    cached('a', 0, [0, 0, 50_000], { reads: { 'big.json': 70_000 } }),
    cached('b', 0, [0, 50_000, 20_000]),
    ask(12),
    cached('c', 12, [0, 0, 71_000]),
  ].flat()
  writeSession(root, 1, records)
  const { out } = await user.run('cost', sessionId(1))
  expect(out).toMatch(/20K tokens +\$0\.034 {2}a {2}Read big\.json {2}read by 2 calls/)
  expect(out).toMatch(
    /1 cache miss cost \$0\.08\d\n +70K tokens +\$0\.08\d {2}c {2}Idle for 12 min, past the cache’s 5 minutes/,
  )
  expect((await user.run('show', sessionId(1), '--brief')).out).toContain(`\`backtrail cost ${sessionId(1)}\` says why`)
  writeSession(root, 2, [...records, ask(13), ...cached('d', 13, [0, 71_000, 100])])
  expect(await user.json('cost', sessionId(2))).toMatchObject({ cacheMisses: [], largestResults: [{ readBy: 1 }] })
})
