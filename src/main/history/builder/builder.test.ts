import fc from 'fast-check'
import { expect, test } from 'vitest'
import { propertyRuns } from '../../testing/codec-suite.ts'
import { callOf } from '../patch.ts'
import { Builder } from './builder.ts'

const SETTING = { project: '/home/dev/shop', branchMark: 'rewound' }

const fact = (kind, id, parts = [], more = {}) => ({ kind, id, time: null, label: id, parts, ...more })
const usage = (output) => ({ input: 10, output, cacheRead: 0, cacheWrite: 0 })
const run = (id, command = 'ls') => callOf(id, 'bash', { command }, null)
const write = (id, path) => callOf(id, 'write', { path, content: '' }, null)
const result = (id, more = {}) => ({ type: 'result', id, output: `output of ${id}`, isError: false, ...more })

function build(facts) {
  const builder = new Builder()
  for (const each of facts) builder.add(each)
  const body = (node) => builder.body(node, (places) => places.map((place) => facts[place]), SETTING)
  return { graph: builder.graph(SETTING), body }
}

test('a record may hold a call with its result, and times of their own', () => {
  const parts = [run('x'), result('x', { span: { start: 30, end: 45 } })]
  const { graph, body } = build([
    fact('prompt', 'p', [], { time: 1 }),
    fact('reply', 's', parts, { startedAt: 10, time: 20 }),
  ])
  expect(graph.nodes[1]).toMatchObject({ time: 10, endTime: 20, outcome: 'ok', tools: [{ start: 30, end: 45 }] })
  expect(body('s').blocks).toMatchObject([{ type: 'tool', command: 'ls', output: 'output of x' }])
})

test('a result that comes turns later joins its step', () => {
  const { graph, body } = build([
    fact('reply', 's', [run('x')]),
    fact('prompt', 'p'),
    fact('results', 'r', [result('x', { exitCode: 2 })]),
    fact('reply', 'end'),
  ])
  expect(graph.nodes.map(({ parent, id, outcome }) => [parent, id, outcome])).toEqual([
    [null, 's', 'failed'],
    ['s', 'p', 'ok'],
    ['p', 'end', 'ok'],
  ])
  expect(body('s').blocks).toMatchObject([{ output: 'output of x', exitCode: 2 }])
})

test('a step takes the model that was last set, and the usage that follows it', () => {
  const { graph } = build([
    fact('note', 'n', [], { model: 'small' }),
    fact('prompt', 'p'),
    fact('reply', 'a'),
    fact('usage', 'u', [], { usage: usage(3) }),
    fact('note', 'm', [], { model: 'large' }),
    fact('reply', 'b', [], { usage: usage(4) }),
  ])
  expect(graph.nodes.slice(1)).toMatchObject([
    { id: 'a', model: 'small', usage: usage(3) },
    { id: 'b', model: 'large', usage: usage(4) },
  ])
  expect(graph.tokens).toMatchObject({ input: 20, output: 7 })
})

test('what a fork inherited is shown but not counted', () => {
  const step = (id, traits) => fact('reply', id, [run(id), result(id, { isError: true })], { usage: usage(5), traits })
  const { graph } = build([step('copy', { inherited: true }), step('own')])
  expect(graph.nodes.map(({ tools }) => tools.length)).toEqual([1, 1])
  expect(graph).toMatchObject({ toolCalls: 1, toolErrors: 1, tokens: usage(5) })
})

test('a turn that was undone is abandoned although it comes last', () => {
  const undone = { traits: { passive: true }, parent: 'p' }
  const { graph } = build([
    fact('prompt', 'p'),
    fact('reply', 'undone', [], undone),
    fact('reply', 'kept', [], { parent: 'p' }),
  ])
  expect(graph.nodes.filter(({ abandoned }) => abandoned).map(({ id }) => id)).toEqual(['undone'])
  expect(graph).toMatchObject({ head: 'kept', status: 'complete' })
})

test('a node names only the files of the calls that succeeded', () => {
  const paths = ['/home/dev/shop/src/a.js', './src/a.js', '../notes.txt', '~/shop/b.js', 'failed.js', 'unanswered.js']
  const results = paths.slice(0, -1).map((path) => result(path, { isError: path === 'failed.js' }))
  const { graph } = build([fact('reply', 's', [...paths.map((path) => write(path, path)), ...results])])
  expect(graph.nodes[0].paths).toEqual(['src/a.js', '/home/dev/notes.txt', 'b.js'])
})

test('taking facts in one at a time gives the graph that taking them all at once does', () => {
  const anyId = fc.constantFrom(...'abcdefghij')
  const anyCall = fc.constantFrom(...'xyz')
  const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 })
  const traits = fc.constantFrom({ aside: true, passive: true }, { synthetic: true }, { inline: true }, { asks: true })
  const common = { id: anyId, parent: maybe(fc.option(anyId)), traits: maybe(traits), time: fc.nat(9) }
  const factsLike = (kind, parts, more) =>
    fc.record({ ...common, ...more }).chain((fields) => parts.map((list) => fact(kind, fields.id, list, fields)))
  const anyFact = fc.oneof(
    ...['prompt', 'note', 'retry', 'compaction', 'summary'].map((kind) => factsLike(kind, fc.constant([]))),
    factsLike('reply', fc.array(anyCall.map(run), { maxLength: 2 }), {
      callId: maybe(anyCall),
      usage: fc.nat(9).map(usage),
    }),
    factsLike(
      'results',
      fc.tuple(anyCall, fc.boolean()).map(([id, isError]) => [result(id, { isError })]),
    ),
    factsLike('usage', fc.constant([]), { usage: fc.nat(9).map(usage) }),
  )
  const agrees = fc.property(fc.array(anyFact, { maxLength: 14 }), (facts) => {
    const growing = new Builder()
    for (const [index, each] of facts.entries()) {
      growing.add(each)
      expect(growing.graph(SETTING)).toEqual(build(facts.slice(0, index + 1)).graph)
    }
  })
  fc.assert(agrees, propertyRuns(300))
})

test('a node keeps each call that it spent on apart, with its own model and terms', () => {
  const { graph } = build([
    fact('reply', 'a', [run('x')], { model: 'large', usage: { ...usage(1), fast: true, recordedCost: 0.5 } }),
    fact('results', 'r', [result('x')], { usage: usage(2) }),
    fact('usage', 'u', [], { model: 'small', usage: usage(4) }),
    fact('compaction', 'c', [], { model: 'tiny', usage: { ...usage(8), provider: 'acme' } }),
  ])
  expect(graph.nodes[0].usage).toEqual({
    ...usage(7),
    input: 30,
    parts: [{ ...usage(1), fast: true, recordedCost: 0.5 }, usage(2), { ...usage(4), model: 'small' }],
  })
  expect(graph.nodes[1]).toMatchObject({ model: 'tiny', usage: { output: 8, provider: 'acme' } })
  expect(graph.tokens.output).toBe(15)
})

test('a copied step is marked and spends nothing, wherever its tokens are recorded', () => {
  const traits = { inherited: true }
  const { graph } = build([
    fact('reply', 'a', [], { traits, usage: usage(1) }),
    fact('reply', 'b', [], { traits }),
    fact('usage', 'u', [], { usage: usage(2) }),
    fact('reply', 'c', [], { usage: usage(4) }),
  ])
  expect(graph.nodes.map(({ inherited, usage }) => [inherited, usage?.output])).toEqual([
    [true, undefined],
    [true, undefined],
    [undefined, 4],
  ])
})
