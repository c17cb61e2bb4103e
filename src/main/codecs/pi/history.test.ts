import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { placeAt } from '../../library/discover.ts'
import { hostIn } from '../../library/testing/libraries.ts'
import { readWhole } from '../../testing/codec-suite.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { refsIn, unpack } from '../../testing/fixtures.ts'
import { slashed } from '../../testing/system.ts'
import { pi } from './index.ts'
import { folderNameOf } from './stores.ts'
import { entry, header, homeOf, NAME, prompt, reply, said, step } from './testing/sessions.ts'

const readAll = async (records) => readWhole(pi, (await refsIn(pi, homeOf(records)))[0])
const read = (...records) => readAll([header(), ...records])
const edgesOf = ({ nodes }) => nodes.map(({ id, parent }) => `${parent ?? ''}>${id}`).join(' ')

test('chains run through folded entries, and the last label and name win', async () => {
  const label = (id, targetId, text) => entry(id, 'label', { targetId, label: text })
  const { summary, graph } = await read(
    [prompt('p1'), reply('a1'), label('l1', 'a1', 'old'), entry('n1', 'session_info', { name: 'First' })],
    [prompt('p2'), entry('n2', 'session_info', { name: 'Second' }), { ...prompt('p3'), parentId: 'l1' }],
    [label('l2', 'a1', 'good'), label('l3', 'p1', 'gone'), label('l4', 'p1')],
  )
  const names = graph.nodes.map(({ marks = [] }) => marks.flatMap(({ kind, text }) => (kind === 'name' ? text : [])))
  expect([summary.title, edgesOf(graph), graph.head]).toEqual(['Second', '>p1 p1>a1 a1>p2 a1>p3', 'p3'])
  expect(names).toEqual([[], ['good'], [], []])
})

test('a fork counts only the tokens that it spent itself', async () => {
  const copies = [prompt('p1'), step('s', ['bash', { command: 'ls' }, 'a'])]
  const { graph } = await readAll([header({ parentSession: '/gone/x.jsonl' }), ...copies, prompt('p2'), reply('a2')])
  expect([graph.tokens.input, graph.toolCalls, graph.problems]).toEqual([10, 1, []])
})

test('usage that names no model goes to the last one before it', async () => {
  const { graph } = await read(
    [prompt('p'), reply('a'), entry('m', 'model_change', { modelId: 'other' })],
    entry('c', 'compaction', { summary: 'So far', usage: { input: 5, cost: { total: 0.5 } } }),
  )
  expect(graph.nodes[2]).toMatchObject({ kind: 'compaction', model: 'other', usage: { input: 5, recordedCost: 0.5 } })
})

test('results with repeated ids stay with their own step', async () => {
  const run = (id, text, isError) => step(id, ['bash', { command: id }, text, { isError }])
  const { bodies } = await read(
    prompt('p'),
    run('a', 'x\n\nCommand exited with code 3', true),
    run('b', 'Command exited with code 4', false),
  )
  expect(bodies.slice(1).map(({ blocks }) => blocks[0].exitCode)).toEqual([3, undefined])
})

const UNRUN = [{ type: 'toolCall', id: 'c', name: 'bash', arguments: {} }]

test.each([
  ['empty', [entry('m', 'model_change', { modelId: 'm' })]],
  ['complete', [prompt('p'), reply('a', { stopReason: 'length' })]],
  ['complete', [prompt('p'), reply('a'), said('b', 'bashExecution', { command: 'false', exitCode: 1 })]],
  ['complete', [prompt('p'), reply('a', { stopReason: 'error', errorMessage: '529' }), reply('b')]],
  ['failed', [prompt('p'), reply('a', { content: UNRUN, stopReason: 'error', errorMessage: 'Overloaded' })]],
  ['interrupted', [prompt('p'), reply('a', { content: UNRUN, stopReason: 'aborted' })]],
])('the library and the history agree on %s, and no cut call is counted (%#)', async (status, records) => {
  const { summary, graph } = await read(...records)
  expect([summary.status, graph.status, graph.toolCalls]).toEqual([status, status, 0])
})

test('a lost header and a lost parent are reported, and the rest is shown', async () => {
  const { summary, graph } = await readAll([prompt('p'), { ...reply('a'), parentId: 'lost' }])
  expect([summary.id, edgesOf(graph), graph.resume]).toEqual(['named', '>p p>a', null])
  expect(graph.problems.map(({ line }) => line).sort()).toEqual([1, 2])
})

test('a session that is followed line by line reads as it does at once', async () => {
  for (const ref of await refsIn(pi, unpack('pi-trains'))) {
    const { graph } = await pi.open(ref)
    const [first, ...rest] = readFileSync(ref.path, 'utf8').split(/(?<=\n)/)
    writeFileSync(ref.path, first)
    let history = await pi.open(ref)
    for (const line of rest) {
      appendFileSync(ref.path, line)
      history = await history.update()
    }
    expect(history.graph).toEqual(graph)
  }
})

test('two projects that share a folder each find their own sessions, nested ones too', async () => {
  const above = scratchFolder()
  const own = join(above, 'chess-clock')
  const other = join(above, 'chess/clock')
  mkdirSync(own)
  const home = homeOf([header({ id: 'other', cwd: other })], `${folderNameOf(other)}/${NAME}`)
  homeOf([header({ id: 'nested', cwd: own })], `${folderNameOf(own)}/runs/1/session.jsonl`, home)
  expect((await pi.lookUp(pi.detect(placeAt(home)), placeAt(own))).map(({ id }) => id)).toEqual(['nested'])
})

test('both variables name places, and may start with ~', () => {
  const env = { PI_CODING_AGENT_DIR: '~/pi', PI_CODING_AGENT_SESSION_DIR: '/flat' }
  expect(slashed(pi.defaultPlaces(hostIn('/home/dev', env)))).toEqual(['/home/dev/pi/sessions', '/flat'])
})
