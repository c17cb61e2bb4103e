import { appendFileSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { diagnosticsOf } from '../../../shared/diagnostics.ts'
import { UNFINISHED_LINE_NOTICE } from '../../storage/json-lines.ts'
import { propertyRuns, readWhole } from '../../testing/codec-suite.ts'
import { openIn, refsIn, unpack } from '../../testing/fixtures.ts'
import { locode } from './index.ts'
import { assistant, call, header, line, result, rolloutOf, text, usage, user } from './testing/rollouts.ts'

const readAt = async (path) => readWhole(locode, (await refsIn(locode, path))[0])
const read = (...lines) => readAt(rolloutOf([header(), ...lines]))
const PROMPT = user(text('Fix it'))
const TEST = assistant(call('a', 'Bash', { command: 'npm test' }))

describe('tool calls', () => {
  test.each([
    ['Bash', 'boom\nExit code 2', 2],
    ['Bash', 'Exit code 127', 127],
    ['Bash', 'Exit code 2\nwas only printed', undefined],
    ['shell_command', 'Exit code: 124\nWall time: 1 seconds\nOutput:\n', 124],
    ['shell_command', 'Exit code: 0\nWall time: 1 seconds\nOutput:\nExit code 1', 0],
    ['run_terminal_cmd', 'exit: 1\nboom', 1],
    ['run_terminal_cmd', 'exit: killed (timeout)\n', -1],
    ['Read', 'Exit code 2', undefined],
  ])('%s with %j has exit code %s', async (name, output, exitCode) => {
    const { graph, bodies } = await read(
      PROMPT,
      assistant(call('a', name, { command: 'x' })),
      user(result('a', output)),
    )
    expect(bodies[2].blocks[0].exitCode).toBe(exitCode)
    expect(bodies[2].blocks[0].isError).toBe(false)
    expect([graph.nodes[2].outcome, graph.toolErrors]).toEqual([exitCode ? 'failed' : 'ok', 0])
  })

  test('apply_patch is shown as edits', async () => {
    const history = await openIn(locode, unpack('locode-home'), 'sess-1785312160464')
    const [node, ...others] = history.graph.nodes.filter(({ edits }) => edits)
    expect([node.label, others]).toEqual(['apply_patch src/bvh.h', []])
    expect((await history.body(node.id)).blocks[1].edits).toEqual([
      { path: 'src/bvh.h', before: '#include <vector>\n', after: '#include <vector>\n#include <cstdint>\n' },
    ])
  })

  test('a step names its model, what it spent and the files that it changed', async () => {
    const patch = '*** Begin Patch\n*** Update File: old.js\n*** Move to: src/new.js\n@@\n-a\n+b\n*** End Patch'
    const { graph } = await read(
      line('turn_context', { model: 'other' }),
      PROMPT,
      assistant(
        call('a', 'apply_patch', patch),
        call('b', 'Write', { file_path: '/home/dev/shop/b.js', content: '' }),
        call('c', 'Write', { file_path: '../notes.txt', content: '' }),
        call('d', 'Write', { file_path: 'refused.js', content: '' }),
      ),
      user(result('a', 'ok'), result('b', 'ok'), result('c', 'ok'), result('d', 'no', true)),
      usage({ input_tokens: 7 }),
    )
    expect(graph.nodes[3]).toMatchObject({
      model: 'other',
      usage: { input: 7 },
      paths: ['old.js', 'src/new.js', 'b.js', '/home/dev/notes.txt'],
    })
  })

  test('an id that is used again belongs to the newest call', async () => {
    const { graph, bodies } = await read(PROMPT, TEST, PROMPT, TEST, user(result('a', 'passed')))
    expect([graph.nodes[2].outcome, graph.nodes[4].outcome]).toEqual(['interrupted', 'ok'])
    expect([bodies[2].blocks[0].output, bodies[4].blocks[0].output]).toEqual([null, 'passed'])
  })

  test('text sent during a run is a prompt after the results', async () => {
    const sent = text('The user sent a message while you were working:\nAlso the docs')
    const { graph, bodies } = await read(PROMPT, TEST, user(result('a', 'ok'), sent))
    expect(graph.nodes[3]).toMatchObject({ kind: 'prompt', marks: [{ text: 'sent during the run' }] })
    expect(bodies[3].blocks).toEqual([text('Also the docs')])
  })

  test('a child hangs on the call that names it, else on the one that has no result', async () => {
    const { graph } = await openIn(locode, unpack('locode-reserved'), 'sess-1785772800029')
    const child = 'sess-1785772806696-38130'
    expect(graph.nodes.filter(({ children }) => children)).toMatchObject([{ children: [child], tools: [{ child }] }])

    const path = rolloutOf([header(), PROMPT, assistant(call('a', 'Agent', {}))])
    rolloutOf([header({ session_id: 'kid', parent_id: 'sess-1-1' })], { folder: dirname(path), id: 'kid' })
    expect((await readAt(path)).graph.nodes[2].children).toEqual(['kid'])
  })
})

describe('lineage', () => {
  const linked = (one, uuid, parent_uuid) => `${JSON.stringify({ ...JSON.parse(one), uuid, parent_uuid })}\n`

  test('two processes that wrote at once make two branches, each with its own results', async () => {
    const { graph, bodies } = await read(
      linked(PROMPT, 'a1', null),
      linked(TEST, 'a2', 'a1'),
      linked(PROMPT, 'b1', 'a2'),
      linked(TEST, 'b2', 'b1'),
      linked(user(result('a', 'first')), 'a3', 'a2'),
      linked(user(result('a', 'second')), 'b3', 'b2'),
      linked(assistant(text('Done')), 'a4', 'a3'),
    )
    expect(graph.nodes.map(({ id, parent }) => `${parent}>${id}`).join(' ')).toBe('null>1 1>2 2>3 3>4 4>5 3>8')
    expect(graph.nodes.filter(({ abandoned }) => abandoned).map(({ id }) => id)).toEqual(['4', '5'])
    expect([graph.head, bodies[2].blocks[0].output, bodies[4].blocks[0].output]).toEqual(['8', 'first', 'second'])
  })

  test('a parent that is lost is reported, and the order of lines stands in', async () => {
    const { graph } = await read(linked(PROMPT, 'a', null), linked(TEST, 'b', 'lost'))
    expect(graph).toMatchObject({ nodes: [{}, { parent: '1' }, { parent: '2' }], problems: [{ line: 3, node: '3' }] })
  })
})

describe('why it stopped', () => {
  const CANCELLED = user(result('a', 'tool not executed: the run was cancelled', true))
  test.each([
    [[PROMPT, TEST], true, 'during `npm test`, which has no result'],
    [[PROMPT], true, 'before the model replied to the last prompt'],
    [[PROMPT, TEST, user(result('a', 'ok'))], true, 'after `npm test` returned'],
    [[PROMPT, TEST, CANCELLED, usage()], false, 'was cancelled'],
    [[PROMPT, usage()], false, 'whether it was a cancel or a model error'],
    [[PROMPT, TEST, user(result('a', 'ok')), usage()], false, 'or a turn limit'],
  ])('case %#', async (lines, openEnded, reason) => {
    const [ref] = await refsIn(locode, rolloutOf([header(), ...lines]))
    const { graph } = await locode.open(ref)
    expect(await locode.summarize(ref)).toMatchObject({ openEnded, summary: { status: 'interrupted' } })
    expect(graph.stop).toEqual({ node: graph.head, reason: expect.stringContaining(reason) })
    expect(graph.resume).toEqual({ cwd: '/home/dev/shop', argv: ['locode', '--resume', 'sess-1-1'] })
  })

  test('a torn reply is shown, and is not damage', async () => {
    const { graph } = await openIn(locode, unpack('locode-torn'), 'sess-1785418220432')
    expect(graph.stop.partialReply).toBe('Nearly all the time is in balance_at ')
    expect([graph.problems, graph.notices]).toEqual([[], [UNFINISHED_LINE_NOTICE]])
  })
})

describe('tokens', () => {
  const run = [PROMPT, TEST, user(result('a', 'ok')), assistant(text('Done'))]
  const counts = { input_tokens: 100, output_tokens: 5, cache_read_tokens: 60, cache_creation_tokens: null }

  test('are a lower bound when a run has several calls', async () => {
    const { graph } = await read(...run, usage(counts))
    expect(graph.nodes.map(({ contextTokens }) => contextTokens)).toEqual([undefined, undefined, undefined, 160])
    expect(graph.notices).toEqual([expect.stringContaining('1 model call has no token count')])
  })

  test('are the run’s sum in an older rollout, and so no context size', async () => {
    const { graph } = await read(...run, usage(counts, '2026-07-24T12:00:00.000Z'))
    expect([graph.nodes[3].contextTokens, graph.notices]).toEqual([undefined, []])
  })

  test('exclude cached input on the Responses API', async () => {
    const { graph } = await readAt(rolloutOf([header({ api_schema: 'openai-responses' }), ...run, usage(counts)]))
    expect(graph.tokens).toEqual({ input: 40, output: 5, cacheRead: 60, cacheWrite: 0 })
  })
})

test.each([
  ['https://dev:hunter2@example.com/a.git', 'https://dev:***@example.com/a.git'],
  ['https://dev:hunter2@x@example.com/a.git', 'https://dev:***@example.com/a.git'],
  ['https://hunter2@example.com/a.git', 'https://***@example.com/a.git'],
  ['ssh://git@example.com:22/a.git', 'ssh://git@example.com:22/a.git'],
])('the remote %s shows as %s', async (remote, value) => {
  const { bodies, history } = await readAt(rolloutOf([header({ git: { remote } })]))
  expect(bodies[0].fields).toContainEqual({ name: 'Git remote', value })
  expect(JSON.stringify([bodies, await history.raw('1')])).not.toContain('hunter2')
})

test('the title is the first typed text, and the status is found behind a long last line', async () => {
  const { summary } = await read(
    user(text('<system-reminder>rules</system-reminder>')),
    user(text('<user_query>\nFix it\n</user_query>')),
    assistant(text('x'.repeat(2_000_000))),
  )
  expect(summary).toMatchObject({ title: 'Fix it', status: 'complete' })
})

test('a large rollout reports progress and can be cancelled', async () => {
  const [ref] = await refsIn(locode, rolloutOf([header(), user(text('x'.repeat(1000))).repeat(3000)]))
  const controller = new AbortController()
  let seen = 0
  const onProgress = (_, soFar) => {
    seen = soFar().graph.nodes.length
    controller.abort()
  }
  await expect(locode.open(ref, { signal: controller.signal, onProgress })).rejects.toThrow('aborted')
  expect(seen > 0 && seen < 3000).toBe(true)
})

describe('update', () => {
  test('after appends cut at any byte, equals a fresh open and leaves the earlier graph alone', async () => {
    const samples = (
      await Promise.all(['locode-cli', 'locode-torn'].map((name) => refsIn(locode, unpack(name))))
    ).flat()
    const grows = fc.asyncProperty(
      fc.constantFrom(...samples),
      fc.array(fc.noBias(fc.nat())),
      async (sample, picks) => {
        const bytes = readFileSync(sample.path)
        const start = bytes.indexOf('\n') + 1
        const cuts = [...new Set([...picks.map((pick) => start + 1 + (pick % (bytes.length - start))), bytes.length])]
        const ref = { ...sample, path: rolloutOf([]) }
        writeFileSync(ref.path, bytes.subarray(0, start))
        let history = await locode.open(ref)
        const first = history.graph
        const firstCopy = structuredClone(history.graph)
        for (const cut of cuts.sort((a, b) => a - b)) {
          appendFileSync(ref.path, bytes.subarray(readFileSync(ref.path).length, cut))
          history = await history.update(ref)
          expect(history.graph).toEqual((await locode.open(ref)).graph)
        }
        expect(first).toEqual(firstCopy)
      },
    )
    await fc.assert(grows, propertyRuns(30))
  })

  test('does not read again what it has read', async () => {
    const filler = user(text('x'.repeat(5000)))
    const path = rolloutOf([header(), filler, PROMPT, filler])
    const [ref] = await refsIn(locode, path)
    const history = await locode.open(ref)
    writeFileSync(path, readFileSync(path, 'utf8').replace('Fix it', 'Not it') + TEST)
    const { nodes } = (await history.update(ref)).graph
    expect([nodes[2].label, nodes[4].label]).toEqual(['Fix it', 'Bash npm test'])
  })

  test.each([
    ['cut', header()],
    ['rewritten', header({ cwd: '/elsewhere' }) + PROMPT + TEST],
  ])('declines a file that was %s', async (_, content) => {
    const [ref] = await refsIn(locode, rolloutOf([header(), PROMPT]))
    const history = await locode.open(ref)
    writeFileSync(ref.path, content)
    expect(await history.update(ref)).toBeNull()
  })
})

test('in any order, every intact line is shown and every broken one reported', async () => {
  const lines = [
    ...[header(), PROMPT, TEST, usage(), assistant(text('Done')), user(), line('compacted', {}), line('new', 1)],
    assistant(call('a', 'Bash', 'not JSON'), call('a', 'Read', {}), result('a', 'misplaced', true)),
    user(result('a', 'Exit code 1')),
    user(result('a', 'no', true), result('b', 'lost', true), call('c', 'Bash', {})),
    line('message', { role: 'tool', content: [result('a', 'no', true), null] }),
  ].map((one) => one.trimEnd())
  const picks = fc.array(fc.tuple(fc.constantFrom(...lines), fc.option(fc.integer({ min: 1, max: 40 }), { freq: 2 })))
  const accounted = fc.asyncProperty(picks, async (chosen) => {
    const written = chosen.map(([one, cut]) => `${one.slice(0, cut ?? undefined)}\n`)
    const { graph, history, summary, bodies } = await read(...written)
    const raws = (await Promise.all(graph.nodes.map(({ id }) => history.raw(id)))).flat()
    const numbers = (intact) => chosen.flatMap(([, cut], index) => ((cut === null) === intact ? index + 2 : []))
    expect(new Set(raws.map((raw) => raw.line))).toEqual(new Set([1, ...numbers(true)]))
    expect(graph.problems.map((problem) => problem.line)).toEqual(numbers(false))
    expect(summary.status).toBe(graph.status)
    expect(graph.nodes.map((node) => Boolean(node.hasDiagnostics))).toEqual(
      bodies.map((b) => diagnosticsOf(b).length > 0),
    )
  })
  await fc.assert(accounted, propertyRuns(100))
})
