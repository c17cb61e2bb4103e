import { appendFileSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, onTestFinished, test } from 'vitest'
import { searchableText } from '../../../shared/searchable.ts'
import { codecOf } from '../../codecs/index.ts'
import { valueOfLine } from '../../storage/torn-line.ts'
import { propertyRuns } from '../../testing/codec-suite.ts'
import { scratchFolder } from '../../testing/environment.ts'
import { unpack } from '../../testing/fixtures.ts'
import { EVERYDAY_FIXTURES } from '../../testing/sources.ts'
import {
  append,
  call,
  libraryOf,
  linesOf,
  prompt,
  reply,
  result,
  START,
  sessionId,
  write,
  writeSession,
} from '../testing/libraries.ts'
import { gramsOf } from './grams.ts'
import { withoutColours } from './passages.ts'
import { Search } from './search.ts'
import { SearchIndex } from './search-index.ts'

/** Two libraries of the same places, of which one has an index. Every search must give the same in both. */
async function searching(...places) {
  const libraries = [await libraryOf(places), await libraryOf(places)]
  const [plain, indexed] = libraries.map((library) => new Search(library))
  onTestFinished(() => indexed.close())
  onTestFinished(() => plain.close())
  const index = async () => expect(await indexed.updateIndex(() => {}, new AbortController().signal)).toBe(true)
  await index()

  async function run(query, options) {
    const outcomes = []
    for (const search of [plain, indexed]) {
      const hits = []
      outcomes.push({ ...(await search.run(query, { ...options, onHits: (some) => hits.push(...some) })), hits })
    }
    expect(outcomes[1]).toEqual(outcomes[0])
    return outcomes[0]
  }
  async function relist() {
    for (const library of libraries) {
      for (const place of places) await library.add(place)
      await library.summarize()
    }
  }
  const nodes = async (query, options) => (await run(query, options)).hits.map(({ node }) => node)
  return { run, nodes, index, relist, plain, indexed, library: libraries[1] }
}

function sessionOf(...records) {
  const root = scratchFolder()
  return { root, path: writeSession(root, 1, records) }
}

function lookUp(library, query) {
  const index = new SearchIndex(library.options.home)
  const found = index.lookUp(gramsOf([query]))
  index.close()
  return found
}

const filler = (uuid, bytes = 100_000) => reply(uuid, 'lorem ipsum '.repeat(bytes / 12))

describe('search finds', () => {
  const RECORDS = [
    prompt('prompt', 'Ändere reconcileLedgerTotals, 请修改测试文件 🙂 and ΟΔΥΣΣΕΥΣ'),
    reply('thought', '', { message: { content: [{ type: 'thinking', thinking: 'A hunch', signature: 'c2lnbmVk' }] } }),
    call('call', 'Bash', { command: 'npm test -- "a\\b" 100%_', timeout: 31337 }),
    result('result', 'call', '\x1b[31mFA\x1b[1mIL\x1b[0m cart.js\nline two', { toolUseResult: { stderr: 'Segfault' } }),
    { type: 'system', subtype: 'compact_boundary', uuid: 'boundary', compactMetadata: { preTokens: 161234 } },
    reply('syntax', "a.*b (x|y) [z] NEAR(a b) col:val OR -- '; DROP TABLE chunks; ^$ =>"),
  ]

  test('text of every kind, in any case, and takes no query as syntax', async () => {
    const { nodes } = await searching(sessionOf(...RECORDS).root)
    const expected = {
      prompt: ['äNDERE', 'ledgertot', '修改', '改', '件 🙂', '🙂', 'οδυσσευς'],
      thought: ['a hunch'],
      call: ['Bash npm test', '"a\\b"', '\\', '100%_', '31337'],
      result: ['fail cart', 'js\nline', 'SEGFAULT'],
      boundary: ['Compacted 161,234 tokens', 'pacted'],
      syntax: ['a.*b', '.*', '(x|y)', '[z]', 'NEAR(a b)', 'col:val OR', "'; DROP TABLE", '^$', '=>'],
    }
    for (const [node, queries] of Object.entries(expected))
      for (const query of queries) expect(await nodes(query), query).toEqual([node])
    const absent = ['npm.*test', 'hunch OR npm', 'hun*', '修文', 'c2lnbmVk', 'timeout', 'uuid', '[31m', '\0', '"" "']
    for (const query of absent) expect(await nodes(query), query).toEqual([])
  })

  test.each([
    ['a BOM, CRLF and blank lines', (text) => `\ufeff${text.replaceAll('\n', '\r\n\r\n')}`],
    ['escapes for all but ASCII', (text) => text.replace(/[^\n -~]/g, (unit) => `\\u${hex(unit)}`)],
    ['escaped slashes and signs', (text) => text.replace(/[=>'%]/g, (unit) => `\\u${hex(unit).toUpperCase()}`)],
    ['no last newline', (text) => text.trimEnd()],
  ])('the same in a file saved with %s', async (_, save) => {
    const { root, path } = sessionOf()
    writeFileSync(path, save(linesOf(RECORDS)))
    const { nodes } = await searching(root)
    for (const query of ['ändere', '修改', '🙂']) expect(await nodes(query)).toEqual(['prompt'])
    expect([await nodes('100%_'), await nodes('^$ =>')]).toEqual([['call'], ['syntax']])
  })

  test('spilled results, subagents and titles', async () => {
    const spill = '/elsewhere/session/tool-results/big.txt'
    const { root, path } = sessionOf(
      { type: 'custom-title', customTitle: 'The named one' },
      call('call', 'Bash', { command: 'make' }),
      result('result', 'call', `<persisted-output>\nFull output saved to: ${spill}\nPreview`),
    )
    const folder = path.replace(/\.jsonl$/, '')
    write(join(folder, 'tool-results/big.txt'), `${'noise\n'.repeat(1000)}undefined symbol`)
    write(join(folder, 'subagents/agent-a1.jsonl'), linesOf([prompt('ask', 'Look'), reply('child', 'In a subagent')]))
    const { nodes, run } = await searching(root)
    expect([await nodes('undefined sym'), await nodes('a subagent'), await nodes('named')]).toEqual([
      ['result'],
      ['child'],
      [null],
    ])
    expect((await run('SYMBOL')).hits[0].snippet).toBe('undefined symbol')
  })

  test('any substring of what any source shows, with or without an index', async () => {
    const names = [...EVERYDAY_FIXTURES, 'claude-failures', 'claude-oddities']
    const { run, library } = await searching(...names.map((name) => unpack(name)))
    const shown = []
    for (const { key, ref } of library.all()) {
      const history = await codecOf(ref).open(ref)
      for (const { id, aliases, label } of history.graph.nodes) {
        const texts = (await history.body(id)).blocks.flatMap((block) =>
          withoutColours(searchableText([block])).split('\n'),
        )
        const isLabelOfOneRecord = !/^(Thinking|Retried|A result whose|\(empty)| · /.test(label)
        for (const text of [...texts, ...(isLabelOfOneRecord ? [label] : [])])
          if (text && text !== 'Result') shown.push({ key, ids: [id, ...aliases], text })
      }
    }
    const anyOf = fc.noBias(fc.constantFrom(...shown))
    const start = fc.noBias(fc.nat())
    const isFound = fc.asyncProperty(anyOf, start, fc.integer({ min: 1, max: 30 }), async (item, at, length) => {
      const chars = [...item.text]
      const query = chars.slice(at % chars.length, (at % chars.length) + length).join('')
      const { hits, failures } = await run(query, { within: item.key })
      expect([hits.some(({ node }) => item.ids.includes(node)), failures]).toEqual([true, []])
    })
    await fc.assert(isFound, propertyRuns(80))
  })
})

const hex = (unit) => unit.charCodeAt(0).toString(16).padStart(4, '0')

describe('the index', () => {
  test('never changes a result, as a file grows, is cut or is rewritten', async () => {
    const { root, path } = sessionOf(prompt('p', 'Go'))
    const { nodes, index, relist } = await searching(root)
    const text = fc.string({ unit: fc.constantFrom(...'abAB 灯塔é"\\'), minLength: 1, maxLength: 12 })
    const change = fc.record({
      how: fc.constantFrom('line', 'line', 'half', 'cut', 'anew'),
      text,
      indexes: fc.boolean(),
    })
    let count = 0
    const agrees = fc.asyncProperty(change, text, async ({ how, text, indexes }, other) => {
      const line = linesOf([reply(`r${count++}`, text), filler(`f${count++}`, 40_000)])
      const before = readFileSync(path)
      if (how === 'cut') writeFileSync(path, before.subarray(0, before.length >> 1))
      else if (how === 'anew') writeFileSync(path, line)
      else appendFileSync(path, how === 'half' ? line.slice(0, 40) : line)
      await relist()
      if (indexes) await index()
      if (how === 'half') appendFileSync(path, line.slice(40))
      await relist()
      // A record that is appended after a cut is on the torn line, and is found there.
      const records = readFileSync(path, 'utf8')
        .split('\n')
        .flatMap((json) => valueOfLine(Buffer.from(json)) ?? [])
      for (const query of [text, other.slice(0, 3), text.slice(0, 2)]) {
        const holds = ({ message }) => (message.content[0].text ?? 'Go').toLowerCase().includes(query.toLowerCase())
        const found = (await nodes(query)).filter((node) => node !== null)
        expect(found.sort()).toEqual(
          records
            .filter(holds)
            .map(({ uuid }) => uuid)
            .sort(),
        )
      }
    })
    await fc.assert(agrees, { ...propertyRuns(60), endOnFailure: true })
  })

  test('narrows a word, and a pair of CJK characters, to their chunk', async () => {
    const { root } = sessionOf(filler('a'), filler('b'), reply('hit', 'marlinspike 琥珀灯塔'), filler('c'), filler('d'))
    const { library } = await searching(root)
    const chunks = (query) => [...lookUp(library, query).candidates.values()].flat().length
    expect(['linspi', '珀灯', 'absent', 'lorem'].map(chunks)).toEqual([1, 1, 0, 4])
  })

  test('indexes the appended bytes only', async () => {
    const { root, path } = sessionOf(filler('a'), reply('old', 'marlinspike'), filler('b'))
    const { library, index, relist } = await searching(root)
    // No agent edits a file like this. The edit shows which bytes are read.
    writeFileSync(path, readFileSync(path, 'utf8').replace('marlinspike', 'halyardines'))
    append(path, reply('new', 'capstan'))
    await relist()
    await index()
    const holders = (query) => lookUp(library, query).candidates.size
    expect(['marlinspike', 'halyardines', 'capstan'].map(holders)).toEqual([1, 0, 1])
  })

  test('is rebuilt when it is corrupt, and forgets a history that is gone', async () => {
    const { root, path } = sessionOf(reply('hit', 'marlinspike'))
    const { library, indexed, index, nodes, relist } = await searching(root)
    indexed.close()
    writeFileSync(join(library.options.home, 'catalogue/search.sqlite'), 'text '.repeat(2000))
    expect(await nodes('marlin')).toEqual(['hit'])
    await index()
    expect(lookUp(library, 'marlin').candidates.size).toBe(1)
    rmSync(path)
    await relist()
    indexed.removeUnlisted()
    expect(lookUp(library, 'marlin')).toEqual({ indexed: new Map(), candidates: new Map() })
  })
})

describe('a search', () => {
  test('filters by project, source, status, kind and date', async () => {
    const root = scratchFolder()
    writeSession(root, 1, [prompt('ask', 'word', { second: 10 }), reply('answer', 'word', { second: 20 })])
    writeSession(root, 2, [prompt('blog', 'word', { second: 30, cwd: '/home/dev/blog' })])
    const { nodes } = await searching(root)
    const cases = [
      [{}, ['blog', 'ask', 'answer']],
      [{ project: '/home/dev/blog' }, ['blog']],
      [{ source: 'zenith' }, []],
      [{ source: 'claude-code', status: 'complete' }, ['ask', 'answer']],
      [{ kind: 'step' }, ['answer']],
      [{ since: START + 20_000 }, ['blog', 'answer']],
      [{ until: START + 10_000 }, ['ask']],
    ]
    for (const [filter, expected] of cases)
      expect(await nodes('word', { filter }), JSON.stringify(filter)).toEqual(expected)
  })

  test('on threads gives each hit once and in order, stops at its limit, and can be cancelled', async () => {
    const ids = Array.from({ length: 180 }, (_, index) => `r${index}`)
    const { run, nodes, plain } = await searching(sessionOf(...ids.map((id) => filler(id))).root)
    expect(await nodes('ipsum')).toEqual(ids)
    expect(await run('ipsum', { most: 3 })).toMatchObject({ truncated: true, hits: { length: 3 } })
    expect(await run('ipsum', { most: 180 })).toMatchObject({ truncated: false, hits: { length: 180 } })

    const cancel = new AbortController()
    const batches = []
    await plain.run('ipsum', { signal: cancel.signal, onHits: (hits) => batches.push(hits) && cancel.abort() })
    expect(batches).toHaveLength(1)
    expect(batches[0].length).toBeLessThan(180)

    // As when a user types: far more searches than threads, each cancelling the last.
    const typed = Array.from({ length: 12 }, () => new AbortController())
    const running = typed.map(({ signal }) => plain.run('ipsum', { signal, onHits: expect.unreachable }))
    for (const controller of typed) controller.abort()
    expect(await nodes('ipsum')).toEqual(ids)
    await Promise.all(running)
  })

  test('names a history that it cannot read, and searches the rest', async () => {
    const { root, path } = sessionOf(reply('lost', 'word'))
    writeSession(root, 2, [reply('kept', 'word')])
    const { run } = await searching(root)
    rmSync(path)
    const { hits, failures } = await run('word')
    expect(hits.flatMap(({ node }) => node ?? [])).toEqual(['kept'])
    expect(failures).toEqual([expect.stringContaining(sessionId(1))])
  })

  test('for nothing is refused', async () => {
    await expect((await searching()).run('')).rejects.toThrow('empty')
  })
})

test.each([
  ['keeps its time', ''],
  ['ends in a torn line', '{"type":"user","mess'],
])('a rewrite of the same size is found in a file that %s', async (_, torn) => {
  const root = scratchFolder()
  const filler = 'so and so '.repeat(1000)
  const path = writeSession(root, 1, [prompt('a', filler), prompt('b', 'the walrus'), prompt('c', filler)])
  appendFileSync(path, torn)
  utimesSync(path, 1e9, 1e9)
  const { run, relist } = await searching(root)
  writeFileSync(path, readFileSync(path, 'utf8').replace('walrus', 'badger'))
  if (!torn) utimesSync(path, 1e9, 1e9)
  await relist()
  expect((await run('badger')).hits).toHaveLength(1)
})
