import { appendFileSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { UNFINISHED_LINE_NOTICE } from '../../../storage/json-lines.ts'
import { propertyRuns } from '../../../testing/codec-suite.ts'
import { scratchFolder } from '../../../testing/environment.ts'
import { refsIn } from '../../../testing/fixtures.ts'
import { makeFifo } from '../../../testing/system.ts'
import { basis } from '../index.ts'
import { agentFolderOf, jsonLines, prompt, readAll, readOne, recorded, reply, write } from '../testing/stores.ts'

const CHAIN = Array.from({ length: 8 }, (_, n) => (n % 2 ? reply : prompt)(n + 1, n || null, `Entry ${n}`))
const labelsOf = ({ graph }) => graph.nodes.map(({ label }) => label)

test('a last line needs no newline, and a torn one is only a notice', async () => {
  const folder = agentFolderOf(CHAIN)
  const log = join(folder, 'transcript.jsonl')
  writeFileSync(log, jsonLines(CHAIN).trimEnd())
  expect((await readOne(folder)).graph).toMatchObject({ nodes: { length: 8 }, problems: [], notices: [] })
  appendFileSync(log, '\n{"id":"entry-')
  expect((await readOne(folder)).graph).toMatchObject({ problems: [], notices: [UNFINISHED_LINE_NOTICE] })
})

test('a reply that is logged but still pending in the state is shown once', async () => {
  const folder = agentFolderOf(CHAIN.slice(0, 2))
  const state = { transcript: { items: [CHAIN[0].id] }, run: {}, pending_turn: { current_text: 'Entry 1' } }
  writeFileSync(join(folder, 'state.json'), JSON.stringify(state))
  const { graph } = await readOne(folder)
  expect(graph).toMatchObject({ nodes: { length: 2 }, head: CHAIN[1].id })
})

test('updating after each piece of a growing log gives what opening it would', async () => {
  const whole = jsonLines(CHAIN).replace('\n', '\nnot JSON\n')
  const property = fc.asyncProperty(fc.uniqueArray(fc.nat(whole.length - 1), { maxLength: 5 }), async (cuts) => {
    const folder = agentFolderOf([], CHAIN)
    let { ref, history } = await readOne(folder)
    let written = 0
    for (const cut of [...cuts.filter(Boolean).sort((a, b) => a - b), whole.length]) {
      appendFileSync(join(folder, 'transcript.jsonl'), whole.slice(written, cut))
      written = cut
      ref = await basis.restamp(ref)
      history = await history.update(ref)
      expect(history.graph).toEqual((await basis.open(ref)).graph)
    }
  })
  await fc.assert(property, propertyRuns(20))
})

test('a log that was cut cannot be updated', async () => {
  const folder = agentFolderOf(CHAIN)
  const { ref, history } = await readOne(folder)
  writeFileSync(join(folder, 'transcript.jsonl'), jsonLines(CHAIN.slice(0, 3)))
  expect(await history.update(await basis.restamp(ref))).toBeNull()
})

test('the last line of an id wins', async () => {
  const folder = agentFolderOf([CHAIN[0], reply(2, 1, 'Draft'), reply(2, 1, 'Final')], CHAIN.slice(0, 2))
  expect(labelsOf(await readOne(folder))).toEqual(['Entry 0', 'Final'])
})

test('every intact entry is shown in order, and every lost one is reported', async () => {
  const fates = fc.array(fc.constantFrom('kept', 'twice', 'dropped', 'garbled'), { minLength: 8, maxLength: 8 })
  const orders = fc.shuffledSubarray([...CHAIN.keys()], { minLength: 8 })
  const property = fc.asyncProperty(fates, orders, async (fate, order) => {
    const folder = agentFolderOf(CHAIN)
    const lines = order.flatMap((n) => {
      const line = JSON.stringify(CHAIN[n])
      return { kept: [line], twice: [line, line], dropped: [], garbled: [line.slice(0, 30)] }[fate[n]]
    })
    writeFileSync(join(folder, 'transcript.jsonl'), `${lines.join('\n')}\n`)
    const read = await readOne(folder)
    const isIntact = (n) => ['kept', 'twice'].includes(fate[n])
    expect(labelsOf(read)).toEqual([...CHAIN.keys()].filter(isIntact).map((n) => `Entry ${n}`))
    expect(read.graph.nodes.some(({ abandoned }) => abandoned)).toBe(false)
    for (const [n, { id }] of CHAIN.entries()) {
      expect(read.problems.some(({ message }) => message.includes(id))).toBe(!isIntact(n))
    }
    const badLines = lines.flatMap((line, index) => (line.length === 30 ? [index + 1] : []))
    expect(read.problems.flatMap(({ line }) => line ?? [])).toEqual(badLines)
  })
  await fc.assert(property, propertyRuns(30))
})

test.each([
  ['a FIFO', (path) => makeFifo(path), 'not a regular file'],
  [
    'a link out of the store',
    (path) => symlinkSync(write(join(scratchFolder(), 'x'), '{}'), path),
    'outside the store',
  ],
  ['100,000 nested arrays', (path) => writeFileSync(path, `${'['.repeat(1e5)}${']'.repeat(1e5)}\n`), 'nested deeper'],
])('%s in place of any file is reported', async (_, make, cause) => {
  for (const name of ['agent.json', 'state.json', 'transcript.jsonl']) {
    const folder = agentFolderOf(CHAIN)
    rmSync(join(folder, name))
    make(join(folder, name))
    const read = await readOne(folder)
    expect(read.problems[0].message, name).toContain(cause)
    expect(read.graph.nodes).toHaveLength(name === 'transcript.jsonl' ? 0 : 8)
  }
})

test('a bad line in the shared log of runs damages only the agent it lies beside', async () => {
  const { root, workspace } = recorded('basis-real-files')
  const runs = join(workspace, 'store/runs.jsonl')
  writeFileSync(runs, readFileSync(runs, 'utf8').replace('\n', '\nnot JSON\n'))
  const damaged = (await readAll(root)).filter(({ problems }) => problems.length > 0)
  expect(damaged.map(({ summary, problems }) => [summary.title, problems[0].line])).toEqual([['Fix the cart total', 2]])
})

test("a stamp moves with the agent's own files and tasks, and with no other's", async () => {
  const { root, workspace } = recorded('basis-real-files')
  const [first, ...others] = await refsIn(basis, root)
  appendFileSync(join(first.tasks[0], 'events.jsonl'), '{"seq":99,"type":"notice"}\n')
  const second = await basis.restamp(first)
  appendFileSync(join(first.path, 'transcript.jsonl'), jsonLines([CHAIN[0]]))
  const third = await basis.restamp(second)
  write(join(workspace, 'agents', 'f'.repeat(32), 'meta.json'), JSON.stringify({ agent_id: first.id }))
  const fourth = await basis.restamp(third)
  expect(new Set([first, second, third, fourth].map(({ stamp }) => stamp)).size).toBe(4)
  expect(await Promise.all(others.map(basis.restamp))).toEqual(others)
})
