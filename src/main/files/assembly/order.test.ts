import { describe, expect, test } from 'vitest'
import { RISK } from '../events.ts'
import { inDiskOrder } from './order.ts'

/** `batches` is like "P@1 a@2": each word is a record and its time. A record in capitals is a prompt. */
function transcript(id, batches, more = {}) {
  const parsed = batches.split(' ').map((word) => {
    const [record, time] = word.split('@')
    const isPrompt = record === record.toUpperCase()
    return { by: { record, label: record, actor: id }, startsStep: true, isPrompt, time: time && Number(time) }
  })
  return { id, batches: parsed, spawns: [], ...more }
}

const spawn = (child, from, to, riskIfMissing = RISK.named) => ({ child, label: 'task', from, to, riskIfMissing })
const root = (batches, ...spawns) => transcript('root', batches, { spawns })
const child = (batches, ...spawns) => transcript('child', batches, { parent: 'root', spawns })
const orderOf = (transcripts) =>
  inDiskOrder(transcripts)
    .map(({ batch }) => batch.by.record || 'missing')
    .join(' ')

const CALLER = 'P@10 call@20 result@30 next@40 Q@50'

test.each([
  ['one transcript keeps its order although its times go back', [root('P@30 a@10 b@20')], 'P a b'],
  [
    'a subagent with early times is held after its call',
    [root(CALLER, spawn('child', 1, 2)), child('T@1 x@2')],
    'P call T x result next Q',
  ],
  [
    'a subagent with late times is held before its result',
    [root(CALLER, spawn('child', 1, 2)), child('T@45 x@60')],
    'P call T x result next Q',
  ],
  [
    'a subagent without times is held within its call',
    [root(CALLER, spawn('child', 1, 2)), child('T x')],
    'P call T x result next Q',
  ],
  [
    'a subagent in the background is merged by time',
    [root(CALLER, spawn('child', 1)), child('T@25 x@45')],
    'P call T result next x Q',
  ],
  [
    'a resumed subagent goes on after its call has returned',
    [root(CALLER, spawn('child', 1, 2)), child('T@21 x@22 U@41 y@42')],
    'P call T x result next U y Q',
  ],
  [
    'a second prompt during the call does not resume a subagent',
    [root(CALLER, spawn('child', 1, 2)), child('T@21 U@22 x@45')],
    'P call T U x result next Q',
  ],
  [
    'two subagents of one step are interleaved by time',
    [
      root(CALLER, spawn('child', 1, 2), spawn('other', 1, 2)),
      child('T@21 x@24'),
      transcript('other', 'U@22 y@23', { parent: 'root' }),
    ],
    'P call T U y x result next Q',
  ],
  [
    'a subagent’s own subagent is held within both calls',
    [
      root(CALLER, spawn('child', 1, 2)),
      transcript('inner', 'U@99', { parent: 'child' }),
      child('T@21 x@22 y@23', spawn('inner', 1, 2)),
    ],
    'P call T x U y result next Q',
  ],
  ['a fork is merged by time', [root('P@10 a@30'), transcript('fork', 'F@5 x@20 y@40')], 'F P x a y'],
  [
    'a transcript whose parent is not there is merged by time',
    [root('P@10 a@30'), transcript('orphan', 'x@20', { parent: 'gone' })],
    'P x a',
  ],
  [
    'transcripts whose parents form a cycle are each merged once',
    [root('P@10 a@40'), transcript('one', 'x@20', { parent: 'two' }), transcript('two', 'y@30', { parent: 'one' })],
    'P x y a',
  ],
  [
    'a root that names its own subagent as its parent is merged once',
    [transcript('root', 'P@10 a@30', { parent: 'child' }), child('x@20')],
    'P x a',
  ],
  ['no transcript gives no batch', [], ''],
])('%s', (_, transcripts, order) => {
  expect(orderOf(transcripts)).toBe(order)
})

test('times never go back', () => {
  const ordered = inDiskOrder([root('P@10 call@20 result@5', spawn('child', 1, 2)), child('T@1 x@25')])
  expect(ordered.map(({ time }) => time)).toEqual([10, 20, 20, 25, 25])
})

describe('a missing subagent', () => {
  test.each([
    ['ends before the result of a call that waited', spawn('gone', 1, 2), 'P call missing result next Q'],
    ['in the background ends before the next prompt', spawn('gone', 1), 'P call result next missing Q'],
    ['in the last turn ends with the transcript', spawn(undefined, 4), 'P call result next Q missing'],
    ['that cannot write is left out', spawn('gone', 1, 2, RISK.none), 'P call result next Q'],
  ])('%s', (_, call, order) => {
    expect(orderOf([root(CALLER, call)])).toBe(order)
  })

  test('counts as a command that may have changed any file since its call', () => {
    const { batch } = inDiskOrder([root(CALLER, spawn('gone', 1))])[4]
    expect(batch).toMatchObject({
      by: { isCommand: true },
      events: [{ type: 'possible-write', path: '', risk: RISK.named }],
      run: { overlaps: 2 },
    })
  })
})
