// The kinds of fault that users of Claude Code have reported. The fixture claude-reported holds a real case of most.

import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { diagnosticsOf } from '../../../shared/diagnostics.ts'
import { passageOf } from '../../history/passage.ts'
import { libraryOf } from '../../library/testing/libraries.ts'
import { readWhole } from '../../testing/codec-suite.ts'
import { newEngine } from '../../testing/engine.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { refsIn } from '../../testing/fixtures.ts'
import { factOf } from './facts.ts'
import { claudeCode } from './index.ts'
import { checkpoint, prompt, put, reply, SESSION, sessionOf, toolCall } from './testing/transcripts.ts'

async function readAt(path) {
  const [ref] = await refsIn(claudeCode, path)
  return readWhole(claudeCode, ref)
}

const read = (records) => readAt(sessionOf(records).path)
const idsOf = ({ nodes }) => nodes.map(({ id }) => id)
const abandonedIn = ({ nodes }) => nodes.filter(({ abandoned }) => abandoned).map(({ id }) => id)
const attached = (uuid, attachment) => ({ type: 'attachment', uuid, attachment })
const placeholder = (more) => reply('made', 'No response requested.', { model: '<synthetic>' }, more)
const custom = (uuid, name, args) =>
  prompt(
    uuid,
    `<command-message>${name}</command-message>\n<command-name>/${name}</command-name>\n<command-args>${args}</command-args>`,
  )
const setModel = [
  prompt('m', '<command-name>/model</command-name>\n<command-args>sonnet</command-args>'),
  prompt('mo', '<local-command-stdout>Set model</local-command-stdout>'),
]
const asked = prompt('p', 'Go')
const listed = toolCall('s', 'Bash', { command: 'ls' })

describe('a gateway that gives every call one id', () => {
  const sameId = (records, more) =>
    records.flat().map((record, index) => {
      if (record.type !== 'assistant' || record.message.model === '<synthetic>') return record
      const usage = { input_tokens: 10 + index, output_tokens: 5 }
      return { ...record, ...more?.(record), message: { ...record.message, id: 'same', usage } }
    })
  const turns = [
    asked,
    listed,
    toolCall('t', 'Bash', { command: 'pwd' }),
    reply('a', 'Done'),
    prompt('q', 'More'),
    reply('b', 'Yes'),
  ]

  test.each([
    ['with', ({ uuid }) => ({ requestRef: uuid })],
    ['without', undefined],
  ])('has a step, a call id and tokens for each, %s request ids', async (_, more) => {
    const { graph } = await read(sameId(turns, more))
    expect(idsOf(graph)).toEqual(['p', 's', 't', 'a', 'q', 'b'])
    expect(new Set(graph.nodes.flatMap(({ callId }) => callId ?? [])).size).toBe(4)
    expect(graph).toMatchObject({ status: 'complete', toolCalls: 2, tokens: { output: 20 } })
  })

  test('keeps the answer that a resume passes over', async () => {
    const records = [asked, listed, reply('a', 'Done'), placeholder({ parentUuid: 's-result' }), prompt('q', 'More')]
    expect(abandonedIn((await read(sameId(records))).graph)).toEqual([])
    expect(abandonedIn((await read(records)).graph)).toEqual(['a'])
  })
})

describe('tokens', () => {
  const usageOf = async (usage) => (await read([asked, reply('a', 'Hi', { usage })])).graph.nodes[1].usage
  const counts = (input_tokens, output_tokens, more) => ({ input_tokens, output_tokens, ...more })

  test.each([
    ['strings', counts('12', '34'), { input: 12, output: 34 }],
    ['no numbers', counts('many', null), { input: 0, output: 0 }],
    ['iterations alone', counts(0, 0, { iterations: [counts(1, 2), counts('3', 4)] }), { input: 4, output: 6 }],
    ['iterations and their sum', counts(4, 6, { iterations: [counts(1, 2), counts(3, 4)] }), { input: 4, output: 6 }],
    [
      'an advisor’s iteration',
      counts(1, 2, { iterations: [counts(1, 2), counts(30, 40, { type: 'advisor_message', model: 'sage' })] }),
      { input: 31, output: 42, parts: [{ input: 1 }, { model: 'sage', input: 30, output: 40 }] },
    ],
    [
      'a fast call that caches for an hour',
      counts(1, 2, {
        cache_creation_input_tokens: 9,
        cache_creation: { ephemeral_1h_input_tokens: 5 },
        speed: 'fast',
        inference_geo: 'us',
        server_tool_use: { web_search_requests: 3 },
      }),
      { cacheWrite: 9, cacheWriteHour: 5, fast: true, region: 'us', webSearches: 3 },
    ],
  ])('are read from %s', async (_, usage, expected) => {
    expect(await usageOf(usage)).toMatchObject(expected)
  })
})

describe('a run is not complete', () => {
  const cutBy = (stop_reason) => [asked, reply('a', 'Half', { stop_reason })]
  const budget = (total) => attached(`budget-${total}`, { type: 'budget_usd', total })
  const exit = (totalCostUSD) => ({ type: 'cost-state', totalCostUSD })
  const blocked = { type: 'system', uuid: 'n', level: 'warning', preventContinuation: true }

  test.each([
    ['a resume’s placeholder', [asked, listed, placeholder(), setModel], /^It stopped after `ls` returned/],
    [
      'a kill during a slash command',
      [asked, reply('a', 'Done'), custom('c', 'audit', 'all')],
      /before the model replied/,
    ],
    ['the output limit', cutBy('max_tokens'), /output limit/],
    ['the context limit', cutBy('model_context_window_exceeded'), /output limit/],
    ['a refusal', cutBy('refusal'), /refused/],
    ['a pause', cutBy('pause_turn'), /while the model was replying/],
    ['a call that was never written', cutBy('tool_use'), /while the model was replying/],
    ['thinking alone', [asked, reply('a', [{ type: 'thinking', thinking: 'Hm' }])], /while the model was replying/],
    [
      'a turn limit',
      [asked, listed, attached('x', { type: 'max_turns_reached', maxTurns: 2 })],
      /turn limit: --max-turns 2/,
    ],
    [
      'a hook',
      [asked, listed, attached('x', { type: 'hook_stopped_continuation', message: 'Frozen' })],
      /^A hook stopped it: Frozen/,
    ],
    ['a hook that blocks the prompt', [{ ...blocked, content: 'UserPromptSubmit blocked: no' }], /^A hook stopped it/],
    ['its budget', [exit(5), asked, budget(1), listed[0], exit(6.5)], /out of budget during `ls`: --max-budget-usd 1/],
    ['an exit within its budget', [exit(5), asked, budget(1), listed[0], exit(5.5)], /^It stopped during/],
    ['a run since the one over budget', [asked, budget(1), listed, exit(2), prompt('q', 'More')], /^It stopped before/],
  ])('after %s', async (_, records, reason) => {
    const { graph, summary } = await read(records)
    expect([graph.status, summary.status]).toEqual(['interrupted', 'interrupted'])
    expect(graph.stop.reason).toMatch(reason)
  })
})

describe('an edit that does not happen', () => {
  const usual = "The user doesn't want to proceed with this tool use. The tool use was rejected."
  const decidedBy = (source) => ({ permissionDecision: { decision: 'reject', source } })

  test.each([
    ['declined', usual, {}, 'interrupted'],
    ['declined in another program', 'Not that file', decidedBy('user_reject'), 'interrupted'],
    ['denied by a rule', 'Not that file', decidedBy('config'), 'failed'],
  ])('is %s', async (_, output, more, outcome) => {
    const [call, result] = toolCall('s', 'Write', { file_path: 'a.txt', content: 'a' }, { output, isError: true })
    const { graph, bodies } = await read([asked, call, { ...result, ...more }])
    expect(graph.nodes[1].outcome).toBe(outcome)
    expect(graph.nodes[1].edits).toBeUndefined()
    expect(diagnosticsOf(bodies[1])).toHaveLength(outcome === 'failed' ? 1 : 0)
    expect(graph.stop.reason.startsWith('The user declined `Write a.txt`')).toBe(outcome !== 'failed')
  })
})

describe('no live turn is rewound by', () => {
  const boundary = (uuid, logicalParentUuid) => ({
    type: 'system',
    subtype: 'compact_boundary',
    uuid,
    parentUuid: null,
    logicalParentUuid,
  })
  const first = [asked, reply('a', 'One')]
  const second = [prompt('q', 'More'), reply('b', 'Two')]
  const last = [prompt('r', 'Last'), reply('c', 'Three')]

  test.each([
    ['a compaction that names what an earlier one kept', [first, boundary('k', 'a'), second, boundary('l', 'a'), last]],
    ['records that a compaction repeats', [first, boundary('k', 'a'), second, first, boundary('l', 'a'), last]],
    [
      'a `!` command of 1.0',
      [first, second, prompt('x', '<bash-input>ls</bash-input>', { parentUuid: 'p', version: '1.0.55' }), last],
    ],
  ])('%s', async (_, records) => {
    const { graph } = await read(records)
    expect(abandonedIn(graph)).toEqual([])
    expect(graph).toMatchObject({ head: 'c', status: 'complete' })
  })
})

describe('is in the conversation and in search', () => {
  async function expectShown(path, text) {
    const { bodies } = await readAt(path)
    expect(JSON.stringify(bodies[1].blocks)).toContain(text)
    const { matched } = await newEngine().search(text, [path], {})
    expect(matched.map(({ entry }) => entry.id)).toEqual([SESSION])
    return diagnosticsOf(bodies[1]).some((diagnostic) => diagnostic.text.includes(text))
  }
  const hook = (type, more) => attached('h', { type, hookName: 'PostToolUse:Bash', ...more })

  test.each([
    ['a hook’s output', hook('hook_success', { content: 'low on coal' }), false],
    ['its stderr', hook('hook_success', { content: '', stderr: 'low on coal' }), true],
    ['its message', hook('hook_system_message', { content: 'low on coal' }), false],
    ['its added context', hook('hook_additional_context', { content: ['low on coal'] }), false],
    ['its error', hook('hook_non_blocking_error', { stderr: 'low on coal' }), true],
    ['its blocking error', hook('hook_blocking_error', { blockingError: { blockingError: 'low on coal' } }), true],
    ['its timeout', hook('hook_cancelled', { command: 'low on coal' }), true],
    [
      'a Stop hook’s error',
      { type: 'system', subtype: 'stop_hook_summary', uuid: 'h', hookErrors: ['low on coal'] },
      true,
    ],
  ])('%s', async (_, record, isInStderr) => {
    expect(await expectShown(sessionOf([asked, listed, record]).path, 'low on coal')).toBe(isInStderr)
  })

  test('the whole of a large MCP result', async () => {
    const saved = `/elsewhere/${SESSION}/tool-results/mcp-rows.txt`
    const output = `Error: result (138,413 characters) exceeds maximum allowed tokens. Output has been saved to ${saved}.\nFormat: text`
    const { path } = sessionOf([asked, toolCall('s', 'mcp__depot__rows', {}, { output })])
    put(join(dirname(path), SESSION, 'tool-results/mcp-rows.txt'), 'a brass sextant')
    expect(await expectShown(path, 'brass sextant')).toBe(false)
  })
})

test.each([
  ['/audit the mill', [setModel, custom('c', 'audit', 'the mill'), reply('a', 'Sure?'), prompt('p', 'yes')]],
  ['Empty session', [setModel]],
  [
    'Check the ropes',
    [prompt('p', '<teammate-message teammate_id="lead" summary="a > b">\nCheck the ropes\n</teammate-message>')],
  ],
])('the title is %j', async (title, records) => {
  expect((await read(records)).summary.title).toBe(title)
})

test('the resume command names the last folder that the session moved to', async () => {
  const moved = (relocatedCwd) => ({ type: 'relocated', relocatedCwd })
  const { graph } = await read([
    asked,
    moved('/home/dev/a'),
    moved('/home/dev/b'),
    { ...reply('a', 'Hi'), cwd: '/home/dev/b/src' },
  ])
  expect(graph.resume.cwd).toBe('/home/dev/b')
})

describe('a background task’s notification during a turn', () => {
  const text = '<task-notification>\n<task-id>a</task-id>\n<summary>The count is in</summary>\n</task-notification>'
  const echo = { type: 'queue-operation', operation: 'remove', reason: 'absorbed_mid_turn', content: text }
  const queued = attached('n', { type: 'queued_command', prompt: text })

  test.each([
    ['with the queue’s copy', [echo, queued]],
    ['as the queue’s copy alone', [echo]],
  ])('is one event %s, and was not typed', async (_, records) => {
    const { graph } = await read([asked, toolCall('c', 'Bash', { command: 'ls' }), records, reply('r', 'Done')])
    expect(graph.nodes.map(({ kind }) => kind)).toEqual(['prompt', 'step', 'event', 'step'])
    expect(graph.nodes[2].label).toBe('The count is in')
    expect(records.map((record) => passageOf(factOf(record, false)).typed).filter(Boolean)).toEqual([])
  })
})

test('a message whose origin is not a person was not typed', () => {
  const fact = factOf(prompt('c', '<relay from="ci">The build failed</relay>', { origin: { kind: 'relay' } }), false)
  expect(fact.label).toBe('The build failed')
  expect(passageOf(fact).typed).toBeUndefined()
})

test('a plan is declined, until the next session shows that it was accepted with a cleared context', async () => {
  const refusal = { output: "The user doesn't want to proceed with this tool use.", isError: true }
  const interruption = prompt('i', '[Request interrupted by user for tool use]')
  const { home, path } = sessionOf([asked, toolCall('c', 'ExitPlanMode', { plan: 'A' }, refusal), interruption])
  const goOn = (id, from) =>
    sessionOf([prompt(id, `Implement the following plan:\n\nA\n\nread the full transcript at: ${from}`)], { home, id })
  goOn('other', '/elsewhere/unrelated.jsonl')
  const cache = scratchFolder()
  const listedStatus = async () =>
    (await libraryOf([home], { home: cache })).entries().find(({ id }) => id === SESSION).status
  const declined = await readAt(path)
  expect([await listedStatus(), declined.graph.stop.reason]).toEqual([
    'interrupted',
    expect.stringContaining('declined'),
  ])

  goOn('next', `C:\\Users\\dev\\.claude\\${SESSION}.jsonl`)
  const { graph } = await readAt(path)
  expect([await listedStatus(), graph.status, graph.toolErrors]).toEqual(['complete', 'complete', 0])
  expect(graph.nodes.map(({ id, outcome }) => `${id} ${outcome}`)).toEqual(['p ok', 'c ok', 'i ok'])
  expect(await declined.history.update()).toBeNull()
})

test('a hook’s progress may name a parent that was never written', async () => {
  const progress = { type: 'progress', uuid: 'h', parentUuid: 'absent', data: { type: 'hook_progress' } }
  const { graph, problems } = await read([asked, reply('r', 'Done'), progress, prompt('q', 'More')])
  expect([problems, graph.nodes.at(-1).parent]).toEqual([[], 'r'])
})

test('a store without file-history gives one notice, and a backup that is missing from it is damage', async () => {
  const records = [checkpoint('p', { a: 'a@v1', b: 'b@v1' }), asked, reply('r', 'Done')]
  const copied = await read(records)
  expect([copied.problems, copied.graph.notices]).toEqual([[], [expect.stringContaining('no file-history')]])
  expect((await readAt(sessionOf(records, { backups: { 'a@v1': '' } }).path)).problems).toHaveLength(1)
})
