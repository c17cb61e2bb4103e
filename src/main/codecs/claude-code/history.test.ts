import { appendFileSync, writeFileSync } from 'node:fs'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { propertyRuns, readWhole } from '../../testing/codec-suite.ts'
import { refsIn } from '../../testing/fixtures.ts'
import { claudeCode } from './index.ts'
import { linesOf, prompt, reply, SESSION, sessionOf, toolCall } from './testing/transcripts.ts'

async function read(records, options) {
  const [ref] = await refsIn(claudeCode, sessionOf(records, options).path)
  return readWhole(claudeCode, ref)
}

const edgesOf = ({ nodes }) => nodes.map(({ id, parent }) => `${parent}>${id}`)
const use = (id) => ({ type: 'tool_use', id, name: 'Read', input: {} })
const result = (uuid, id, parentUuid) => prompt(uuid, [{ type: 'tool_result', tool_use_id: id }], { parentUuid })

describe('the graph', () => {
  test('has no branch for parallel calls or progress', async () => {
    const { graph } = await read([
      prompt('p', 'Go'),
      reply('a1', [use('x')], { id: 'call' }),
      reply('a2', [use('y')], { id: 'call' }),
      { type: 'progress', uuid: 'aside', parentUuid: 'a1' },
      result('ry', 'y', 'a2'),
      result('rx', 'x', 'a1'),
      reply('end', 'Done'),
    ])
    expect(edgesOf(graph)).toEqual(['null>p', 'p>a1', 'a1>end'])
    expect(graph).toMatchObject({ toolCalls: 2, status: 'complete', problems: [] })
    expect(graph.nodes[1].aliases.toSorted()).toEqual(['a2', 'aside', 'rx', 'ry'])
  })

  test.each([
    ['itself', { a: 'a' }, 1],
    ['a cycle of three', { a: 'c' }, 1],
    ['a cycle and itself', { a: 'b', c: 'c' }, 2],
    ['a lost record', { b: 'lost' }, 1],
    ['a later record', { a: 'b', b: null }, 0],
  ])('keeps every record when a parent is %s', async (_, parents, damaged) => {
    const { graph } = await read(
      [...'abc'].map((id) => prompt(id, id, id in parents ? { parentUuid: parents[id] } : {})),
    )
    expect(graph.nodes.map(({ id }) => id).sort()).toEqual([...'abc'])
    expect(graph.problems).toHaveLength(damaged)
  })

  test('shows every intact record and reports every broken line, in any order and with any parents', async () => {
    const anyId = fc.constantFrom(...'abcdefgh')
    const anyLine = fc.record({
      id: anyId,
      parentUuid: fc.option(anyId),
      make: fc.constantFrom(prompt, (id, text, more) => reply(id, text, {}, more)),
      cut: fc.option(fc.integer({ min: 1, max: 40 }), { freq: 2 }),
    })
    const accounted = fc.asyncProperty(fc.array(anyLine), async (specs) => {
      const lines = specs.map(({ id, parentUuid, make, cut }) =>
        JSON.stringify(make(id, `text ${id}`, { parentUuid })).slice(0, cut ?? undefined),
      )
      const { graph, bodies } = await read([{ type: 'ai-title', aiTitle: 'Title' }, ...lines])
      const intact = new Set(specs.filter(({ cut }) => cut === null).map(({ id }) => `text ${id}`))
      expect(bodies.flatMap(({ blocks }) => blocks.map(({ text }) => text)).sort()).toEqual([...intact].sort())
      const unparsed = graph.problems.filter(({ message }) => message.includes('not valid JSON'))
      expect(unparsed.map(({ line }) => line)).toEqual(
        specs.flatMap(({ cut }, index) => (cut === null ? [] : index + 2)),
      )
    })
    await fc.assert(accounted, propertyRuns(100))
  })

  test('loses only the field that has an odd shape', async () => {
    const { graph, bodies } = await read([
      prompt('p', [null, 7, { type: 'text', text: 'Go' }], { timestamp: {}, cwd: [], isMeta: 'no' }),
      reply('r', 'Done', { usage: { input_tokens: 'nine', output_tokens: 4 }, model: 7 }, { parentUuid: 7 }),
    ])
    expect(graph).toMatchObject({ nodes: [{ label: 'Go', time: null }, { parent: 'p' }], problems: [] })
    expect([graph.tokens.input, graph.tokens.output, bodies[1].blocks[0].text]).toEqual([0, 4, 'Done'])
  })

  test('after appends cut at any byte, equals a fresh open', async () => {
    const records = [
      prompt('p', 'Café'),
      toolCall('s', 'Bash', { command: 'ls' }),
      '{torn',
      prompt('q', 'Again', { parentUuid: 'p' }),
      reply('r', 'Done'),
    ]
    const bytes = Buffer.from(linesOf(records).join(''))
    const grows = fc.asyncProperty(
      fc.uniqueArray(fc.noBias(fc.integer({ min: 1, max: bytes.length - 1 }))),
      async (cuts) => {
        const { path } = sessionOf([])
        const [ref] = await refsIn(claudeCode, path)
        let history = await claudeCode.open(ref)
        let written = 0
        for (const end of [...cuts.sort((a, b) => a - b), bytes.length]) {
          appendFileSync(path, bytes.subarray(written, end))
          written = end
          history = await history.update(await claudeCode.restamp(ref))
          expect({ ...history.graph }).toEqual({ ...(await claudeCode.open(ref)).graph })
        }
        writeFileSync(path, Buffer.concat([Buffer.from('{}\n'), bytes]))
        expect(await history.update(await claudeCode.restamp(ref))).toBeNull()
      },
    )
    await fc.assert(grows, propertyRuns(20))
  })
})

test('tokens count each call once, by its fullest line, on every branch', async () => {
  const usage = (output) => ({
    input_tokens: 10,
    output_tokens: output,
    cache_read_input_tokens: 100,
    cache_creation_input_tokens: 1000,
  })
  const { graph } = await read([
    prompt('p', 'Go'),
    reply('a1', 'Partial', { id: 'call', usage: usage(1) }),
    reply('a2', 'Final', { id: 'call', usage: usage(30) }),
    reply('a2', 'Repeated', { id: 'other', usage: usage(500) }),
    reply('made', 'No response requested.', { model: '<synthetic>', usage: usage(500) }),
    prompt('q', 'Instead', { parentUuid: 'p' }),
    reply('b', [use('x')], { usage: usage(5) }),
    { ...result('rx', 'x', 'b'), toolUseResult: { usage: usage(500), totalTokens: 500 } },
  ])
  expect(graph.tokens).toEqual({ input: 20, output: 35, cacheRead: 200, cacheWrite: 2000 })
})

describe('the title', () => {
  const custom = (customTitle) => ({ type: 'custom-title', customTitle })
  const ai = (aiTitle) => ({ type: 'ai-title', aiTitle })
  const summary = (text, leafUuid) => ({ type: 'summary', summary: text, leafUuid })
  const asked = prompt('p', 'The prompt')

  test.each([
    ['Last name', [custom('First name'), asked, custom('Last name'), ai('Guess')]],
    ['Last guess', [summary('Summary', 'p'), ai('Guess'), asked, ai('Last guess')]],
    ['Summary', [summary('Summary', 'p'), asked]],
    ['The prompt', [summary('Of another session', 'x'), summary('API Error: 401', 'p'), asked]],
    ['The prompt', [prompt('m', 'Caveat', { isMeta: true }), prompt('c', '<command-name>/init</command-name>'), asked]],
    ['The prompt', [asked, reply('r', JSON.stringify(custom('Only quoted')))]],
    [
      'The prompt',
      [prompt('p', '<system-reminder>\nNote\n</system-reminder>\n<ide_selection>x</ide_selection>The prompt')],
    ],
    ['Empty session', []],
  ])('is %j (%#)', async (title, records) => {
    expect((await read(records)).summary.title).toBe(title)
  })

  test('may be a summary that another session’s file holds', async () => {
    const { home } = sessionOf([summary('From next door', 'p')], { id: SESSION.replace('1', '2') })
    expect((await read([asked], { home })).summary.title).toBe('From next door')
  })
})
