import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseBundleHeader } from '../../storage/git/refs.ts'
import { propertyRuns } from '../../testing/codec-suite.ts'
import { parseResponse, replyOf, tokensOf } from './response.ts'
import { parseMessage } from './transcript.ts'

const END = '{"type":"end"}\n'
const FINISH = '{"type":"finish","reason":"stop"}\n'
const ERROR = '{"type":"error","kind":"auth","message":"no"}\n'

const parsed = (text) => parseResponse(Buffer.from(text), false)
const lines = (events) => events.map((event) => `${JSON.stringify(event)}\n`).join('')

test.each([
  ['', 'no-terminal'],
  [FINISH, 'no-terminal'],
  [FINISH + END.trim(), 'no-terminal'],
  [`${END}garbage\n`, 'no-terminal'],
  [ERROR + END + FINISH, 'no-terminal'],
  [ERROR + FINISH + END, 'failed'],
  [END, 'complete'],
  [ERROR + END + END, 'complete'],
  [`garbage\n${END}\n{"type":"mess`, 'complete'],
  [END + FINISH.trim(), 'complete'],
  [`{"type":"error","message":"no kind"}\n${END}`, 'complete'],
])('the outcome of %j is %s', (text, outcome) => {
  expect(parsed(text).outcome).toBe(outcome)
})

test.each([
  [{ cache_write_tokens: 5 }, 100],
  [{ cache_write_tokens: null }, 70],
  [{ cache_write_tokens: 5, input_total_tokens: 100 }, 65],
])('input tokens exclude cached ones, given %j', (usage, input) => {
  const first = { type: 'usage', input_tokens: 100, output_tokens: 1, cache_read_tokens: 30, ...usage }
  const { attempts } = parsed(lines([first, { type: 'usage', input_tokens: null, output_tokens: 9 }]))
  expect(tokensOf(attempts[0])).toMatchObject({ input, output: 9, cacheRead: 30 })
})

test('a response cut anywhere keeps the text of its whole lines, and is not damaged', () => {
  const cut = fc.property(fc.array(fc.string({ unit: 'grapheme' })), fc.nat(), (pieces, at) => {
    const deltas = pieces.map((text_delta) => ({ type: 'content_delta', index: 0, delta: { text_delta } }))
    const whole = Buffer.from(lines(deltas) + END)
    const bytes = whole.subarray(0, at % whole.length)
    const { attempts, outcome, badLines } = parseResponse(bytes, false)
    const intact = pieces.slice(0, bytes.filter((byte) => byte === 0x0a).length).join('')
    expect(replyOf(attempts[0]).slice(0, intact.length)).toBe(intact)
    expect([outcome, badLines]).toEqual(['no-terminal', []])
  })
  fc.assert(cut, propertyRuns(100))
})

test('events of any shape are no damage', () => {
  const type = fc.constantFrom('content_start', 'content_delta', 'usage', 'error', 'finish', 'message_start', 'new')
  const odd = fc.jsonValue({ maxDepth: 2 })
  const event = fc.record({ type, index: odd, kind: odd, delta: odd, message: odd, input_tokens: odd })
  const anyShape = fc.property(fc.array(event), (events) => {
    const { attempts, badLines } = parsed(lines(events) + END)
    expect([attempts.length, badLines]).toEqual([1, []])
  })
  fc.assert(anyShape, propertyRuns(100))
})

test('a message keeps its text, even one that looks like a header', () => {
  const text = fc.array(fc.oneof(fc.string(), fc.constantFrom('---', 'from: x', ''))).map((parts) => parts.join('\n'))
  const roundTrip = fc.property(text, (body) => {
    expect(parseMessage(`---\nfrom: user\n---\n${body}`)).toEqual({ header: { from: 'user' }, text: body })
  })
  fc.assert(roundTrip, propertyRuns(100))
})

test('a bundle header is read whole or not at all', () => {
  const refs = fc.dictionary(fc.stringMatching(/^refs\/[\w/-]+$/), fc.stringMatching(/^[0-9a-f]{40}$/))
  const roundTrip = fc.property(refs, fc.uint8Array(), fc.nat(), (named, pack, at) => {
    const entries = Object.entries(named)
    const header = Buffer.from(`# v2 git bundle\n${entries.map(([name, oid]) => `${oid} ${name}\n`).join('')}\n`)
    expect(parseBundleHeader(Buffer.concat([header, pack]))).toEqual({
      refs: new Map(entries),
      packOffset: header.length,
    })
    expect(parseBundleHeader(header.subarray(0, at % header.length))).toBeNull()
  })
  fc.assert(roundTrip, propertyRuns(100))
})
