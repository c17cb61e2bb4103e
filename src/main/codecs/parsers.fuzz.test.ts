// The parsers that are our own, on input that no writer would produce. `npm run fuzz` is the long run.
import { appendFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { parentsFirst } from '../history/graph.ts'
import { LIMITS } from '../io/limits.ts'
import { isOid, parseBundleHeader } from '../storage/git/refs.ts'
import { parseJson } from '../storage/json.ts'
import { chunksOf, linesAround, linesIn, readJsonLines, recordsAt } from '../storage/json-lines.ts'
import { propertyRuns } from '../testing/codec-suite.ts'
import { scratchFolder } from '../testing/environment.ts'
import { BUNDLE_MAGIC, parseBundle } from './zenith/bundle.ts'
import { bundleOf } from './zenith/testing/stores.ts'

/** Byte strings made of `pieces` (Latin-1) and stray bytes. */
const bytesOf = (...pieces) =>
  fc
    .array(
      fc.oneof(
        { weight: 9, arbitrary: fc.constantFrom(...pieces) },
        fc.nat(255).map((byte) => String.fromCharCode(byte)),
      ),
      {
        maxLength: 30,
        size: 'max',
      },
    )
    .map((parts) => Buffer.from(parts.join(''), 'latin1'))

describe('JSON Lines', () => {
  const anyFile = bytesOf(
    ...['\n', '\n', '\n', '\r\n', ' ', '\xef\xbb\xbf', '{', '}', '"', '\\', '\xc3'],
    ...['{"a":1}\n', '{"a":"\xe2\x80\xa8"}', '{"a":"caf\xc3\xa9"}\n', '[]', '{"a":"\\n"}'],
  )
  const path = join(scratchFolder(), 'lines.jsonl')
  const essence = ({ line, value, error }) => [line, error === undefined ? value : 'broken']

  /** The plainest reading: split, decode, parse. */
  function expectedIn(bytes) {
    return bytes
      .toString('latin1')
      .split('\n')
      .flatMap((raw, index) => {
        try {
          const text = new TextDecoder('utf-8', { fatal: true }).decode(Buffer.from(raw, 'latin1'))
          return text.trim() === '' ? [] : [[index + 1, JSON.parse(text)]]
        } catch {
          return [[index + 1, 'broken']]
        }
      })
  }

  test('give what the plainest reading does, in chunks of any size, and again by their place', () => {
    const agrees = fc.property(anyFile, fc.integer({ min: 1, max: 40 }), (bytes, chunkBytes) => {
      writeFileSync(path, bytes)
      const position = { offset: 0, line: 1 }
      const lines = [...chunksOf(path, { chunkBytes }).flatMap((chunk) => linesIn(chunk.bytes, position))]
      expect(lines.map(essence)).toEqual(expectedIn(bytes))
      expect(recordsAt(path, lines)).toEqual(lines.map(({ value }) => value))
    })
    fc.assert(agrees, propertyRuns(300))
  })

  test('whose line endings became CR are damage that names its cause, not a write in progress', () => {
    expect([...linesIn(Buffer.from('{"a":1}\r{"a":2}\r'))]).toMatchObject([
      { line: 1, terminated: true, error: expect.stringContaining('CR alone') },
    ])
  })

  test('that are appended in any pieces give each record once', async () => {
    const anyLog = fc.array(
      fc.tuple(fc.constantFrom('{"a":"é"}', '{"a":[{}]}', '{"torn', ''), fc.constantFrom('\n', '\r\n')),
    )
    const resumes = fc.asyncProperty(anyLog, fc.array(fc.integer({ min: 1, max: 15 })), async (log, sizes) => {
      const bytes = Buffer.from(log.flat().join(''))
      const seen = []
      const position = { offset: 0, line: 1 }
      writeFileSync(path, '')
      let written = 0
      for (const size of [...sizes, bytes.length]) {
        appendFileSync(path, bytes.subarray(written, written + size))
        written += size
        await readJsonLines(path, (line) => (line.terminated || !line.error) && seen.push(essence(line)), position)
      }
      expect(seen).toEqual(expectedIn(bytes))
    })
    await fc.assert(resumes, propertyRuns(100))
  })

  test('that hold a needle are each found once', () => {
    const finds = fc.property(bytesOf('\n', 'ab', 'aab', 'a', 'b'), fc.nat(2), (bytes, rareAt) => {
      const holding = bytes
        .toString('latin1')
        .split('\n')
        .filter((line) => line.includes('aab'))
      expect([...linesAround(bytes, 'aab', rareAt)].map((line) => line.toString('latin1'))).toEqual(holding)
    })
    fc.assert(finds, propertyRuns(300))
  })
})

test('nesting is refused exactly past its limit, whatever the strings hold', () => {
  const anyText = fc.string({ unit: fc.constantFrom('[', '{', ']', '"', '\\') })
  const exact = fc.property(fc.integer({ min: -2, max: 2 }), anyText, (excess, text) => {
    const depth = LIMITS.nesting + excess
    const { error } = parseJson(`[${JSON.stringify(text)},`.repeat(depth).concat('0', ']'.repeat(depth)))
    expect(error).toBe(excess > 0 ? 'nested deeper than the limit of 500 levels' : undefined)
  })
  fc.assert(exact, propertyRuns(50))
})

test('any bytes in a zenith bundle give whole entries or a fault', () => {
  const anyPayload = bytesOf(
    '\0\0\0\0',
    '\0\0\0\0',
    '\x01\0\0\0',
    '\x02\0\0\0',
    '\xff\xff\xff\xff',
    '\x40\x42\x0f\0',
    'a',
  )
  const bounded = fc.property(anyPayload, (payload) => {
    const { entries, faults } = parseBundle(bundleOf(payload))
    const heading = 8
    const perEntry = 12
    const used = entries.values().reduce((sum, { length }) => sum + perEntry + length, heading)
    expect(used <= payload.length || (entries.size === 0 && faults.length > 0)).toBe(true)
    expect(parseBundle(Buffer.concat([BUNDLE_MAGIC, payload])).faults).not.toEqual([])
  })
  fc.assert(bounded, propertyRuns(300))
})

test('any bytes in a git bundle’s header give only refs that a whole line of it states', () => {
  const oid = 'a1'.repeat(20)
  const anyHeader = bytesOf('\n', '\r', ' ', '-', oid, `${oid} refs/`, `\n${oid} refs/heads/a`, '../', '\xe2\x80\xa8')
  const stated = fc.property(
    fc.constantFrom('# v2 git bundle\n', '# v3 git bundle\n'),
    anyHeader,
    (signature, rest) => {
      const bytes = Buffer.concat([Buffer.from(signature), rest, Buffer.from('\n\nPACK')])
      const { refs, packOffset } = parseBundleHeader(bytes)
      const lines = bytes
        .toString('utf8', 0, packOffset)
        .split('\n')
        .map((line) => line.trimEnd())
      expect(packOffset).toBe(bytes.indexOf('\n\n') + 2)
      for (const [name, id] of refs) expect([isOid(id), lines.includes(`${id} ${name}`)]).toEqual([true, true])
    },
  )
  fc.assert(stated, propertyRuns(300))
})

test.each(['\r', '\u2028'])('%j does not start a line of a git bundle’s header', (separator) => {
  const header = `# v2 git bundle\n-${'a'.repeat(40)} A subject${separator}${'b'.repeat(40)} refs/heads/forged\n\n`
  expect(parseBundleHeader(Buffer.from(header)).refs.size).toBe(0)
})

test('any parent links are put in order, with each cycle cut once', () => {
  const ordered = fc.property(fc.array(fc.option(fc.nat(10))), (parents) => {
    const items = parents.map((parent, id) => ({ id, parent }))
    const cut = []
    const sorted = parentsFirst(items, ({ id }) => cut.push(id))
    expect(new Set(sorted)).toEqual(new Set(items))
    for (const [at, { id, parent }] of sorted.entries()) {
      expect(parent).toBe(cut.includes(id) || parents[id] >= parents.length ? null : parents[id])
      expect(sorted.indexOf(items[parent])).toBeLessThan(at)
    }
    for (const id of cut) {
      let ancestor = parents[id]
      while (ancestor !== null && ancestor !== id) ancestor = items[ancestor].parent
      expect(ancestor).toBe(id)
    }
  })
  fc.assert(ordered, propertyRuns(200))
})
