import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { diagnosticsOf } from '../../../../shared/diagnostics.ts'
import { propertyRuns } from '../../../testing/codec-suite.ts'
import { basis } from '../index.ts'
import {
  agentFolderOf,
  call,
  databaseOf,
  entry,
  prompt,
  readAll,
  readOne,
  recorded,
  reply,
  text,
} from '../testing/stores.ts'

/** One line a node; `^n` where its parent is not the line before. */
function picture({ graph: { nodes, head } }) {
  return nodes.map((node, index) => {
    const parent = nodes.findIndex(({ id }) => id === node.parent)
    const marks = (node.marks ?? []).map(({ text }) => `[${text}]`)
    const flags = [node.abandoned && '(abandoned)', node.id === head && '(head)']
    return [parent !== index - 1 && `^${parent}`, node.label, ...marks, ...flags].filter(Boolean).join(' ')
  })
}

describe.each(['basis-real-sqlite', 'basis-real-files'])('%s', (name) => {
  test('says why each run stopped', async () => {
    const all = await readAll(recorded(name).root)
    expect(Object.fromEntries(all.map(({ summary, graph }) => [summary.title, graph.stop?.reason]))).toMatchObject({
      'Write the release notes': 'The run failed: provider returned HTTP 401 Unauthorized: Incorrect API key provided.',
      'Reach the overloaded model':
        'The run failed after 5 retries: provider returned HTTP 503 Service Unavailable: The server is overloaded.',
      'Loop for ever': 'The run failed: tool budget exceeded at 2 call(s).',
      'Explain the rounding': 'It stopped while the model was replying.',
      'Run the slow suite': 'It stopped during `touch /home/dev/slow; sleep 8`, which has no result.',
    })
    const partial = all.filter(({ graph }) => graph.stop?.partialReply)
    expect(partial.map(({ graph }) => graph.stop.partialReply)).toEqual(['Rounding happens once, at the'])
  })

  test('a step holds its calls, both streams, its edits and its child', async () => {
    const { graph, bodies, ref } = await readOne(recorded(name).root, 'Fix the cart')
    const [, failing, editing, delegating, warning] = graph.nodes
    expect(failing).toMatchObject({ outcome: 'failed', contextTokens: 100, aliases: { length: 1 } })
    expect(bodies[1].blocks[1]).toMatchObject({ output: '1 check ran\n', stderr: 'total is 5, wanted 10\n' })
    expect(graph.nodes.filter(({ edits }) => edits)).toEqual([editing])
    expect(bodies[2].blocks[0].edits).toEqual([
      { path: 'cart.js', before: 'item.price', after: 'item.price * item.qty' },
    ])
    expect(delegating).toMatchObject({ children: [ref.children[0].id], tools: [{ child: ref.children[0].id }] })
    expect(warning.outcome).toBe('ok')
    expect(diagnosticsOf(bodies[4])).toMatchObject([{ text: 'warning: slow check\n', merged: false }])
  })

  test('shows a rolled-back run, a retry and a compaction where they happened', async () => {
    const { root } = recorded(name)
    expect(picture(await readOne(root, 'Write the'))).toEqual([
      'Write the release notes [rolled back]',
      '$ echo seven commits',
      'Failed: provider returned HTTP 401 Unauthorized: Incorrect API key provided (head)',
    ])
    expect((await readOne(root, 'Count the')).graph.nodes[1].retries).toBe(1)
    expect(picture(await readOne(root, 'Fill the'))).toEqual([
      'Fill the context',
      '$ echo first part',
      '$ echo second part',
      'compact',
      'Compacted: Fill the context',
      'Compacted and done. (head)',
    ])
  })

  test('keeps stderr with its call whichever other events are lost', async () => {
    const { ref } = await readOne(recorded(name).root, 'Fix the cart')
    const path = join(ref.tasks[0], 'events.jsonl')
    const lines = readFileSync(path, 'utf8').trimEnd().split('\n')
    const property = fc.asyncProperty(fc.subarray(lines), async (lost) => {
      writeFileSync(path, lines.filter((line) => line.includes('stderr: ') || !lost.includes(line)).join('\n'))
      const history = await basis.open(ref)
      const { blocks } = await history.body(history.graph.nodes[4].id)
      expect(blocks[0].stderr).toBe('warning: slow check\n')
    })
    await fc.assert(property, propertyRuns(30))
  })
})

test('a failed run that was followed by another is an abandoned branch', async () => {
  const read = await readOne(recorded('basis-real-files').root, 'Tag the')
  expect(picture(read)).toEqual([
    'Tag the release [rolled back] (abandoned)',
    '$ echo tagging (abandoned)',
    'Failed: provider returned HTTP 400 Bad Request: Unknown parameter (abandoned)',
    '^-1 Continue.',
    'Tagged after all. (head)',
  ])
  expect(read.graph.resume.argv.slice(0, 3)).toEqual(['basis', 'spawn', '--session'])
})

test('a failure is shown without the log of runs', async () => {
  const { root, workspace } = recorded('basis-real-files')
  rmSync(join(workspace, 'store/runs.jsonl'))
  expect(picture(await readOne(root, 'Wait to be'))).toEqual([
    'Wait to be cancelled [rolled back]',
    '$ touch /home/dev/cancel; sleep 3',
    'Cancelled (head)',
  ])
})

test('without its saved transcript, a compaction stands before what it kept', async () => {
  const { root } = recorded('basis-real-sqlite')
  rmSync(join(root, 'mentra'), { recursive: true })
  const read = await readOne(root, 'Fill the')
  expect(picture(read)).toEqual([
    'Fill the context',
    'Compacted: Fill the context',
    'compact',
    'Compacted and done. (head)',
  ])
  expect(read.graph).toMatchObject({ problems: [], notices: [expect.stringContaining('was not found')] })
})

test('two compactions, the second of them last, keep one line', async () => {
  const summary = (second) => entry(second, 1, 'compaction_summary', text(`at ${second}`))
  const log = [prompt(1, null, 'Go'), reply(2, 1, 'A'), summary(3), reply(4, 2, 'B'), summary(5)]
  expect(picture(await readOne(agentFolderOf(log, [log[0], log[4], log[3]])))).toEqual([
    'Go',
    'A',
    'Compacted: at 3',
    'B',
    'Compacted: at 5 (head)',
  ])
})

test('a database keeps an archived branch, and an earlier failed run in its audit events', async () => {
  const items = [prompt(1, null, 'Go'), reply(2, 1, 'Which way?'), prompt(21, 2, 'Right')]
  const tool = { tool_call_id: 'c', tool_name: 'files' }
  const agent = {
    state: { transcript: { items, archive: [prompt(4, 2, 'Left')] } },
    runs: [
      [0, 'finished'],
      [10, 'failed', 'out of credit'],
      [20, 'finished'],
    ],
    audit: [
      [11, 'model_request_started', { attempt: 1 }],
      [12, 'model_response_finished', { success: true }],
      [13, 'tool_execution_started', tool],
      [15, 'tool_execution_finished', { ...tool, output_preview: 'only audited' }],
    ],
  }
  const read = await readOne(databaseOf([agent]))
  expect(picture(read)).toEqual([
    'Go',
    'Which way?',
    'Left [rewound] (abandoned)',
    '^1 files [rolled back] (abandoned)',
    'Failed: out of credit (abandoned)',
    '^1 Right (head)',
  ])
  const [{ start, end }] = read.graph.nodes[3].tools
  expect([end - start, read.bodies[3].blocks[0].output]).toEqual([2000, 'only audited'])
})

test('entries without ids, and bare messages, are chained in order', async () => {
  const items = [prompt(1, null, 'Go'), reply(2, null, 'Gone')].map(({ kind, message }) => ({ kind, message }))
  const agents = [{ items }, { state: { transcript: items.map(({ message }) => message) } }]
  expect((await readAll(databaseOf(agents))).map(picture)).toEqual(agents.map(() => ['Go', 'Gone (head)']))
})

test('shows images and unknown blocks and entries, and reads a doubled ! as a task', async () => {
  const bytes = { Image: { source: { Bytes: { media_type: 'image/png', data: [137, 80] } } } }
  const address = { Image: { source: { Url: { url: 'https://example.com/a.png' } } } }
  const log = [
    entry(1, null, 'user_turn', bytes, address, { Hologram: { depth: 3 } }),
    { ...entry(2, 1, 'telepathy'), message: null },
    call(3, 2, 'spawn', { input: '!!important: read this' }),
  ]
  const { bodies, problems } = await readOne(agentFolderOf(log))
  expect(bodies[0].blocks).toMatchObject([
    { type: 'image', mediaType: 'image/png', data: 'iVA=' },
    { type: 'plain', text: 'https://example.com/a.png' },
    { type: 'plain', title: 'Hologram' },
  ])
  expect(bodies[1].blocks).toMatchObject([{ title: 'telepathy', text: expect.stringContaining(log[1].id) }])
  expect(bodies[2].blocks[0].command).toBeUndefined()
  expect(problems).toEqual([])
})

test('calls that share an id take their results in order', async () => {
  const use = { ToolUse: { id: 'same', name: 'read', input: {} } }
  const result = (is_error) => ({ ToolResult: { tool_use_id: 'same', content: '', is_error } })
  const log = [entry(1, null, 'assistant_turn', use, use), entry(2, 1, 'tool_exchange', result(true), result(false))]
  const { graph, bodies } = await readOne(agentFolderOf(log))
  expect(graph.nodes[0].tools.map(({ failed }) => failed)).toEqual([true, false])
  expect(bodies[0].blocks.map(({ isError }) => isError)).toEqual([true, false])
})

test('a cycle of parents is reported and broken', async () => {
  const { graph } = await readOne(agentFolderOf([prompt(1, 2, 'Egg'), reply(2, 1, 'Hen')]))
  expect(graph).toMatchObject({
    nodes: { length: 2 },
    problems: [{ message: expect.stringContaining('own ancestor') }],
  })
})

test('whatever the entries, runs and events, each entry is in exactly one node and flags agree with bodies', async () => {
  const second = fc.integer({ min: 1, max: 12 })
  const id = fc.constantFrom('a', 'b')
  const block = fc.oneof(
    fc.record({ ToolUse: fc.record({ id, name: fc.constantFrom('spawn', 'files'), input: fc.jsonValue() }) }),
    fc.record({ ToolResult: fc.record({ tool_use_id: id, content: fc.jsonValue(), is_error: fc.boolean() }) }),
    fc.dictionary(fc.constantFrom('Text', 'Image', 'Thinking'), fc.jsonValue()),
  )
  const type = fc.constantFrom('user_turn', 'assistant_turn', 'tool_exchange', 'compaction_summary', 'other')
  const entries = fc
    .uniqueArray(fc.tuple(second, fc.option(second), type, fc.array(block, { maxLength: 3 })), {
      selector: ([at]) => at,
    })
    .map((all) => all.map(([at, parent, type, content]) => entry(at, parent, type, ...content)))
  const event = fc.constantFrom('model_request_started', 'model_response_finished', 'tool_execution_finished')
  const payload = fc.record({ success: fc.boolean(), is_error: fc.boolean(), tool_call_id: id })
  const agent = fc.record({
    status: fc.constantFrom('Finished', 'Interrupted', { Failed: 'no' }),
    runs: fc.array(fc.tuple(second, fc.constantFrom('finished', 'failed', 'interrupted')), { maxLength: 3 }),
    audit: fc.array(fc.tuple(second, event, payload)),
  })
  const property = fc.asyncProperty(entries, fc.nat(12), fc.boolean(), agent, async (all, cut, run, rest) => {
    const state = { transcript: { items: all.slice(0, cut), archive: all.slice(cut) }, run }
    const { graph, bodies, summary } = await readOne(databaseOf([{ ...rest, state }]))
    const shown = graph.nodes.flatMap(({ id, aliases }) => [id, ...aliases]).filter((id) => id.startsWith('entry-'))
    expect(shown.sort()).toEqual(all.map(({ id }) => id).sort())
    expect(graph.status).toBe(summary.status)
    expect(graph.nodes.map((node) => Boolean(node.hasDiagnostics))).toEqual(
      bodies.map((b) => diagnosticsOf(b).length > 0),
    )
  })
  await fc.assert(property, propertyRuns(60))
})

test('a step names the files that its operations changed, from the agent’s working folder', async () => {
  const operations = [
    { op: 'read', path: 'read.js' },
    { op: 'replace', path: 'a.js', old: '1', new: '2' },
    { op: 'move', from: 'b.js', to: '../c.js' },
  ]
  const result = entry(3, 2, 'tool_exchange', { ToolResult: { tool_use_id: 'call-2', content: 'Done' } })
  const items = [prompt(1, null, 'Go'), call(2, 1, 'files', { operations }), result]
  const { graph } = await readOne(databaseOf([{ items, config: { workspace: { base_dir: '/shop/src' } } }]))
  expect(graph.nodes[1].paths).toEqual(['src/a.js', 'src/b.js', 'c.js'])
})
