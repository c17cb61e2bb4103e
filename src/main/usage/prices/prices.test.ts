import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { calcPrice, waitForUpdate } from '@pydantic/genai-prices'
import { describe, expect, test } from 'vitest'
import { scratchFolder } from '../../testing/environment.ts'
import { pricesFileIn, saveOwnPrice } from './own-prices.ts'
import { Prices } from './prices.ts'

const VERSION_1 = readFileSync(join(import.meta.dirname, '../fixtures/prices-1.json'), 'utf8')
const NOW = Date.UTC(2026, 11, 1)
const M = 1e6

const charge = (counts) => ({ input: 0, output: 0, cacheRead: 0, cacheWrite: 0, ...counts })

function homeWith(text) {
  const home = scratchFolder()
  if (text !== undefined) writeFileSync(pricesFileIn(home), text)
  return home
}

async function priced(model, counts, { time = NOW, own } = {}) {
  const price = (await Prices.load(homeWith(own))).listed(model, time, charge(counts))
  return price === undefined ? price : Number(price.toFixed(9))
}

test('every model of the table costs what its library says, in every tier and period', async () => {
  const prices = await Prices.load(homeWith())
  const times = ['2025-06-01T00:10Z', '2026-03-13T00:00Z', '2026-08-01T02:00Z', '2026-12-01T17:00Z'].map(Date.parse)
  let compared = 0
  for (const provider of await waitForUpdate()) {
    for (const { id } of provider.models) {
      for (const [at, context] of [5000, 200_000, 200_001, 300_000].entries()) {
        const counts = { input: context - 4000, output: 700, cacheRead: 3000, cacheWrite: 1000 }
        const usage = { input_tokens: context, output_tokens: 700, cache_read_tokens: 3000, cache_write_tokens: 1000 }
        const time = times[(at + compared) % times.length]
        const theirs = calcPrice(usage, id, { providerId: provider.id, timestamp: new Date(time) })
        // A fee for each request is charged by no model that agents use.
        if (!theirs?.model_price.input_mtok || theirs.model_price.requests_kcount) continue
        const ours = prices.listed(id, time, { ...counts, provider: provider.id })
        expect(ours, `${provider.id} ${id} ${context}`).toBeCloseTo(theirs.total_price, 9)
        compared++
      }
    }
  }
  expect(compared).toBeGreaterThan(4000)
})

test.each([
  ['a write for five minutes', 'claude-opus-4-5', { cacheWrite: M }, 6.25],
  ['a write of which half is for an hour', 'claude-opus-4-5', { cacheWrite: M, cacheWriteHour: M / 2 }, 8.125],
  ['a context at the limit', 'claude-sonnet-4-5', { cacheRead: 200_000, output: 1000 }, 0.075],
  ['a context past it, all at the higher price', 'claude-sonnet-4-5', { cacheRead: 250_000, output: 1000 }, 0.1725],
  ['a sum of calls, in the first tier', 'claude-sonnet-4-5', { input: M, summed: true }, 3],
  ['Anthropic’s fast mode', 'claude-opus-4-6', { input: M, fast: true }, 30],
  ['OpenAI’s priority tier', 'gpt-5.5', { output: M, fast: true }, 75],
  ['fast mode at no known price', 'claude-haiku-4-5', { input: M, fast: true }, undefined],
  ['a call kept in the US, with searches', 'claude-haiku-4-5', { input: M, region: 'us', webSearches: 2 }, 1.12],
  ['a model that is newer than the table', 'claude-opus-5-6[1m]', { cacheRead: M, fast: true }, 0.4],
  ['a Bedrock id', 'global.anthropic.claude-haiku-4-5-20251001-v1:0', { input: M }, 1],
  ['a Vertex id', 'claude-haiku-4-5@20251001', { input: M }, 1],
  ['a name with its maker', 'openai/gpt-5', { output: M }, 10],
  ['a gateway that the table lacks', 'claude-haiku-4-5', { input: M, provider: 'acme' }, 1],
  ['a subscription, at the maker’s price', 'gpt-4.1', { output: M, provider: 'github-copilot' }, 8],
  ['a model on the user’s own machine', 'deepseek-chat', { input: M, provider: 'ollama' }, undefined],
  ['a later version of a known model', 'claude-opus-9-9', { input: M }, undefined],
  ['a name that objects have', 'constructor', { input: M }, undefined],
  ['no name', '', { input: M }, undefined],
])('the price of %s', async (_, model, counts, dollars) => {
  expect(await priced(model, counts)).toBe(dollars)
})

test('a call has the price of its day', async () => {
  const on = (day) => priced('claude-opus-4-6', { input: M }, { time: Date.parse(day) })
  expect([await on('2026-03-12'), await on('2026-03-13')]).toEqual([10, 5])
})

test('without a listed price, a call has its recorded cost, its share of a bill, or none', async () => {
  const prices = await Prices.load(homeWith())
  const bills = [charge({ model: 'new[1m]', input: 500, output: 100, recordedCost: 8 })]
  const costOf = (model, counts) => prices.recorded(model, charge(counts), bills)
  expect(costOf('new', { input: 1, recordedCost: 0.5 })).toEqual({ cost: 0.5, unpriced: [] })
  expect(costOf('new', { output: 50 }).cost).toBeCloseTo(2)
  expect(costOf('other', { input: 1, recordedCost: 0 })).toEqual({ cost: null, unpriced: ['other'] })
  expect(costOf(null, { input: 1 }).unpriced).toEqual(['unknown model'])
  expect(costOf('claude-haiku-4-5', { input: 1, fast: true }).unpriced).toEqual(['claude-haiku-4-5 in fast mode'])
})

describe('prices.json', () => {
  test.each([
    ['version 1', VERSION_1],
    ['a BOM and CRLF', `\uFEFF${VERSION_1.replaceAll('\n', '\r\n')}\r\n`],
  ])('is read with %s', async (_, own) => {
    const small = { input: 1000, output: 1000, cacheRead: 1000, cacheWrite: 2000, cacheWriteHour: 1000 }
    expect(await priced('acme-coder', small, { own })).toBe(0.0205)
    expect(await priced('acme-coder', { input: M, fast: true, webSearches: 1 }, { own })).toBe(12.25)
    expect(await priced('gemma3', { input: M, provider: 'ollama' }, { own })).toBe(0)
    expect(await priced('claude-haiku-4-5-20251001', { input: M, cacheRead: M }, { own })).toBe(1)
  })

  test.each([
    ['{"models": ', 'is not valid JSON'],
    ['{"m": {"input": 1, "output": 1}}', 'must contain {"version": 1, "models"'],
    ['{"version": 2, "models": {}}', 'has version 2'],
    ['{"models": {"m": 3}}', '"m" must be an object'],
    ['{"models": {"m": {"input": 1}}}', '"m" has no "output"'],
    ['{"models": {"m": {"input": "1", "output": 1}}}', 'a number, 0 or more, as its "input"'],
    ['{"models": {"m": {"input": 1, "output": -1}}}', 'a number, 0 or more, as its "output"'],
    ['{"models": {"m": {"input": 1, "output": 1, "cache_read": 1}}}', 'unknown field "cache_read"'],
    ['{"models": {"m": {"input": 1, "output": 1, "longContext": {}}}}', '"longContext" that has no "above"'],
  ])('%s is refused', async (text, message) => {
    await expect(Prices.load(homeWith(text))).rejects.toThrow(message)
  })

  test('saving a price keeps the others, and never overwrites a file that cannot be read', () => {
    const home = homeWith(VERSION_1)
    saveOwnPrice(home, 'claude-haiku-4-5', { input: 7, output: 8 })
    const { models } = JSON.parse(VERSION_1)
    expect(JSON.parse(readFileSync(pricesFileIn(home), 'utf8'))).toEqual({
      version: 1,
      models: { ...models, 'Claude-Haiku-4-5': { input: 7, output: 8 } },
    })
    const broken = homeWith('{"models": {,}}')
    expect(() => saveOwnPrice(broken, 'm', { input: 1, output: 1 })).toThrow('not valid JSON')
    expect(readFileSync(pricesFileIn(broken), 'utf8')).toBe('{"models": {,}}')
  })
})

/**
 * What each agent uses or offers first when the user has chosen nothing, as its records spell it: Claude Code 2.1, Codex
 * 0.177, Copilot CLI 1.0, Gemini CLI 0.72, and pi 1.11 with the large providers. Update it with each release of an agent. OpenCode picks
 * among the provider's own models, and records their cost itself.
 */
const DEFAULT_MODELS = {
  'claude-code': 'claude-opus-5-6 claude-opus-5-6[1m] claude-sonnet-5-6 claude-haiku-5-5 claude-haiku-4-5-20251001',
  codex: 'gpt-6.3-astra gpt-6.2-sol gpt-6.2-astra gpt-6-astra gpt-6.1-sol gpt-6.1-terra gpt-6-sol gpt-6-luna gpt-5.5',
  copilot:
    'claude-sonnet-5.5 claude-sonnet-5 claude-fable-5.1 claude-opus-5.5 claude-opus-4.8 claude-sonnet-4.6 claude-haiku-5.5 claude-haiku-4.5 gpt-6.1-sol gpt-5.5 gpt-5.4-mini gpt-5-mini gemini-4-argon gemini-3.8-flash',
  gemini:
    'gemini-2.5-pro gemini-3.1-pro-preview gemini-3.1-pro-preview-customtools gemini-3-flash-preview gemini-3.5-flash gemini-3.8-flash gemini-3.1-flash-lite gemini-3.5-flash-lite',
  pi: 'claude-opus-5-5 us.anthropic.claude-opus-5-5 gpt-6.2-sol gpt-6.1-sol gemini-4-argon',
}

test.each(Object.entries(DEFAULT_MODELS))('the default models of %s are priced', async (_, models) => {
  const prices = await Prices.load(homeWith())
  const isPriced = (model) => (prices.listed(model, NOW, charge({ input: 1000 })) ?? 0) > 0
  expect(models.split(' ').filter((model) => !isPriced(model))).toEqual([])
})

test('Codex’s default model has its list price, and a higher one for a long context', async () => {
  const counts = { input: 1000, output: 1000, cacheWrite: 1000 }
  expect(await priced('gpt-6.3-astra', { ...counts, cacheRead: 100_000 })).toBe(0.098)
  expect(await priced('gpt-6.3-astra', { ...counts, cacheRead: 300_000 })).toBe(0.336)
})
