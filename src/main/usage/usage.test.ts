import { cpSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { CODECS } from '../codecs/index.ts'
import { append, prompt, sessionId, writeSession } from '../library/testing/libraries.ts'
import { newEngine } from '../testing/engine.ts'
import { scratchFolder } from '../testing/environment.ts'
import { factsOf, fixtureNames, unpack } from '../testing/fixtures.ts'
import { OPUS, spawned, spent, writeSubagent } from './testing/spending.ts'

const COUNTS = ['input', 'output', 'cacheRead', 'cacheWrite']
/** The built worker starts many times faster than the TypeScript source. */
const BUILT_WORKER = join(import.meta.dirname, '../../../out/main/worker.js')

function storeOf(...sessions) {
  const root = join(scratchFolder(), '.claude')
  const paths = sessions.map((records, at) => writeSession(root, at + 1, records.flat()))
  return { root, paths }
}

async function byHistory(...roots) {
  const { rows } = await newEngine().usage({ by: ['history'] }, roots)
  return Object.fromEntries(rows.map(({ values: [id], total }) => [id.replace(/^0+(\d)-.*/, '$1'), total.cost]))
}

async function costsIn(root, number) {
  const engine = newEngine()
  const opened = await engine.open(sessionId(number), [root])
  const costs = await engine.costs(opened)
  const nodes = Object.fromEntries(opened.tree.nodes.map((node) => [node.id, costs.of(node)?.cost]))
  return { total: costs.total, nodes }
}

test.each(CODECS.flatMap(({ source }) => fixtureNames(source)))(
  '%s: each history has its own calls, and shows the same cost alone as in the sums',
  async (name) => {
    const { open, histories } = factsOf(name)
    const engine = newEngine(undefined, BUILT_WORKER)
    const paths = [join(unpack(name), open)]
    const { rows } = await engine.usage({ by: ['history', 'model'] }, paths)
    const listed = await engine.list(paths)
    const isUnder = (id, root) => id === root || listed.some((h) => h.id === id && h.parent && isUnder(h.parent, root))
    const sumOf = (some) => some.reduce((sum, { total }) => sum + total.cost, 0)
    const lineOf = (model, counts) => [model, ...COUNTS.map((count) => counts[count])].join(' ')

    for (const { id } of listed) {
      const { usage, cost } = histories.find((expected) => expected.id === id) ?? {}
      const own = rows.filter(({ values }) => values[0] === id)
      const family = rows.filter(({ values }) => isUnder(values[0], id))
      const wanted = usage?.filter((counts) => COUNTS.some((count) => counts[count] > 0))
      if (wanted)
        expect(own.map(({ values, total }) => lineOf(values[1], total)).sort(), id).toEqual(
          wanted.map((counts) => lineOf(counts.model, counts)).sort(),
        )
      if (cost) expect(sumOf(family), id).toBeCloseTo(cost, 5)
      const { total } = await engine.costs(await engine.open(id, paths))
      expect(total?.cost ?? 0, id).toBeCloseTo(sumOf(family), 9)
      expect(total?.ownCost ?? 0, id).toBeCloseTo(sumOf(own), 9)
      expect(new Set(total?.unpriced), id).toEqual(new Set(family.flatMap(({ total }) => total.unpriced)))
    }
  },
)

describe('a call that forks copy', () => {
  const source = [prompt('p', 'Start'), spent('a', 1, { second: 1 }), spent('b', 2, { second: 2 })]
  const forked = (records, from) => records.map((record) => ({ ...record, forkedFrom: { sessionId: sessionId(from) } }))
  const fork = [...forked(source, 3), prompt('q', 'Another way', { second: 50 }), spent('c', 4, { second: 51 })]
  const forkOfFork = [...forked(fork, 2), prompt('r', 'A third', { second: 90 }), spent('d', 8, { second: 91 })]

  test('counts under the history that made it', async () => {
    const { root } = storeOf(forkOfFork, fork, source)
    expect(await byHistory(root)).toEqual({ 1: 8, 2: 4, 3: 3 })
    expect(await costsIn(root, 1)).toMatchObject({
      total: { cost: 8 },
      nodes: { p: undefined, a: undefined, c: undefined, r: 8, d: 8 },
    })
  })

  test('counts under the oldest copy once that history is gone', async () => {
    const { root, paths } = storeOf(forkOfFork, fork, source)
    rmSync(paths[2])
    expect(await byHistory(root)).toEqual({ 1: 8, 2: 7 })
    expect((await costsIn(root, 2)).total.cost).toBe(7)
  })

  test('counts once where the copy has new times', async () => {
    const resumed = [prompt('p', 'Start', { second: 500 }), spent('a', 1, { second: 500, requestId: undefined })]
    const { root } = storeOf([...resumed, spent('z', 16, { second: 501 })], source)
    expect(await byHistory(root)).toEqual({ 1: 16, 2: 3 })
    expect((await costsIn(root, 1)).total.cost).toBe(16)
  })

  test('counts once in a store and its backup', async () => {
    const { root, paths } = storeOf(source)
    const backup = join(scratchFolder(), '.claude')
    cpSync(root, backup, { recursive: true })
    append(paths[0], spent('later', 4, { second: 9 }))
    const { rows } = await newEngine().usage({ by: ['history'] }, [root, backup])
    expect(rows.map(({ values, total }) => [...values, total.cost])).toEqual([[sessionId(1), 7]])
  })
})

test('a prompt costs its turn on every branch, and a step includes the child that it started', async () => {
  const { root } = storeOf([
    prompt('p', 'First'),
    spent('a', 1),
    spent('rewound', 2),
    prompt('q', 'Second'),
    spawned('s', 4, 'abc'),
    spent('again', 8, { parentUuid: 'a' }),
  ])
  writeSubagent(root, 1, 'abc', [prompt('cp', 'Look'), spent('ca', 4, { model: OPUS })])
  writeSubagent(root, 1, 'unnamed', [prompt('up', 'Warm up'), spent('ua', 100), spent('ub', 1, { model: 'acme' })])
  expect(await costsIn(root, 1)).toEqual({
    total: { cost: 135, ownCost: 15, unpriced: ['acme'] },
    nodes: { p: 11, a: 1, rewound: 2, q: 24, s: 24, again: 8 },
  })
})

test('a prompt sent during a turn does not split the turn’s cost', async () => {
  const queued = { type: 'attachment', uuid: 'mid', attachment: { type: 'queued_command', prompt: 'Also the docs' } }
  const { root } = storeOf([
    prompt('p', 'First'),
    spent('a', 1),
    queued,
    spent('b', 2),
    prompt('q', 'Next'),
    spent('c', 4),
  ])
  expect((await costsIn(root, 1)).nodes).toStrictEqual({ p: 3, a: 1, mid: undefined, b: 2, q: 4, c: 4 })
})

test('a model that the table lacks costs what the session’s own total says, in its children too', async () => {
  const bill = (more) => ({ type: 'cost-state', modelUsage: { next: { inputTokens: 4e6, costUSD: 10 } }, ...more })
  const session = (name, more) => [prompt('p', 'Go'), spawned(name, 1, 'abc', { model: 'next' }), bill(more)]
  const { root } = storeOf(session('s'), session('t', { hasUnknownModelCost: true }))
  writeSubagent(root, 1, 'abc', [prompt('cp', 'Look'), spent('ca', 3, { model: 'next' })])
  const { total } = await newEngine().usage({ by: ['day'] }, [root])
  expect(total).toMatchObject({ cost: expect.closeTo(10), recordedCost: expect.closeTo(10), unpriced: ['next'] })
  expect((await costsIn(root, 1)).total).toEqual({
    cost: expect.closeTo(10),
    ownCost: expect.closeTo(2.5),
    unpriced: [],
  })
  expect((await costsIn(root, 2)).total).toEqual({ cost: null, ownCost: null, unpriced: ['next'] })
})
