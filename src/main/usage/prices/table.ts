// The built-in price table. Its library is used only to find the model, because its cost calculation is too slow to run
// for every call.

import { type ConditionalPrice, calcPrice, type ModelInfo, type ModelPrice } from '@pydantic/genai-prices'
import { DAY_MS } from '../../../shared/format.ts'
import { type Rates, ratesFrom, type Schedule, type Tariff } from './tariff.ts'

const BEDROCK_ID = /^(?:[a-z-]+\.)?(?:anthropic|amazon|meta|mistral|openai|qwen)\./
const RATE_KEYS = {
  input: 'input_mtok',
  output: 'output_mtok',
  cacheRead: 'cache_read_mtok',
  cacheWrite: 'cache_write_mtok',
  cacheWriteHour: 'cache_write_1h_mtok',
} as const

/** Above 272,000 input tokens, OpenAI charges 1.5 times as much for output and twice as much for the rest. */
function openAiTariff(input: number, output: number, cacheRead: number, cacheWrite: number): Tariff {
  const long = { input: input * 2, output: output * 1.5, cacheRead: cacheRead * 2, cacheWrite: cacheWrite * 2 }
  return {
    rates: ratesFrom({ input, output, cacheRead, cacheWrite }),
    tiers: [{ above: 272_000, rates: ratesFrom(long) }],
    webSearch: 0.01,
  }
}

/**
 * Models that are newer than the table, which takes precedence once it has them. Anthropic's prices are those that Claude
 * Code uses for its own totals, and OpenAI's are those in pi's list of models. A version's dot is written as a hyphen.
 */
const NEWER: Record<string, Tariff> = {
  'claude-opus-5-6': {
    rates: { input: 4, output: 20, cacheRead: 0.2, cacheWrite: 5, cacheWriteHour: 8 },
    tiers: [],
    webSearch: 0.01,
    fast: 2,
  },
  'claude-sonnet-5-6': {
    rates: { input: 2, output: 10, cacheRead: 0.1, cacheWrite: 2.5, cacheWriteHour: 4 },
    tiers: [],
    webSearch: 0.01,
  },
  'gpt-6-3-astra': openAiTariff(8, 40, 0.4, 10),
  'gpt-6-2-astra': openAiTariff(8, 40, 0.4, 10),
  'gpt-6-2-sol': openAiTariff(2, 10, 0.1, 2.5),
  'gpt-6-1-terra': openAiTariff(1, 5, 0.05, 1.25),
}

const periodsOf = ({ prices }: ModelInfo): ConditionalPrice[] => (Array.isArray(prices) ? prices : [{ prices }])

function rateAt(prices: ModelPrice, key: string, context = 0): number | undefined {
  const price = prices[key]
  if (typeof price !== 'object') return price
  return price.tiers.findLast(({ start }) => context > start)?.price ?? price.base
}

function ratesAt(prices: ModelPrice, context: number): Rates {
  const stated = Object.entries(RATE_KEYS).map(([name, key]) => [name, rateAt(prices, key, context)])
  const { input = 0, output = 0, ...cached }: Partial<Rates> = Object.fromEntries(stated)
  return ratesFrom({ input, output, ...cached })
}

function tariffOf(prices: ModelPrice, fast: number | undefined): Tariff {
  const starts = Object.values(prices).flatMap((price) => (typeof price === 'object' ? price.tiers : []))
  return {
    rates: ratesAt(prices, 0),
    tiers: [...new Set(starts.map(({ start }) => start))]
      .sort((a, b) => a - b)
      .map((above) => ({ above, rates: ratesAt(prices, above + 1) })),
    webSearch: (rateAt(prices, 'web_searches_kcount') ?? 0) / 1000,
    fast,
  }
}

function modelIn(providerId: string | undefined, name: string): ModelInfo | undefined {
  return calcPrice({}, name, { providerId })?.model
}

/**
 * The price multiplier of fast mode. OpenAI's is listed as a variant of the model. Anthropic's is listed only by a
 * reseller, as a separate model.
 */
function fastFactorOf(model: ModelInfo): number | undefined {
  const [, family, major, minor] = /claude-([a-z]+)-(\d+)(?:[-.](\d)(?!\d))?/.exec(model.id) ?? []
  const resoldAs = `anthropic/claude-${family}-${major}${minor ? `.${minor}` : ''}-fast`
  const resold = family === undefined ? undefined : modelIn('openrouter', resoldAs)
  const fast =
    model.price_variants?.findLast(({ when }) => when.service_tier === 'priority') ??
    (resold?.id === resoldAs ? periodsOf(resold).at(-1) : undefined)
  const current = periodsOf(model).at(-1)
  const fastRate = fast && rateAt(fast.prices, RATE_KEYS.output)
  const usualRate = current && rateAt(current.prices, RATE_KEYS.output)
  return fastRate && usualRate ? fastRate / usualRate : undefined
}

function conditionOf({ constraint }: ConditionalPrice): (time: number) => boolean {
  if (!constraint) return () => true
  if (constraint.type === 'start_date') {
    const start = Date.parse(constraint.start_date)
    return (time) => time >= start
  }
  const ofDay = (time: number): number => ((time % DAY_MS) + DAY_MS) % DAY_MS
  const from = Date.parse(`1970-01-01T${constraint.start_time}`)
  const length = ofDay(Date.parse(`1970-01-01T${constraint.end_time}`) - from)
  return (time) => ofDay(time - from) < length
}

function scheduleOf(model: ModelInfo): Schedule {
  const fast = fastFactorOf(model)
  const periods = periodsOf(model).map((period) => ({
    holdsAt: conditionOf(period),
    tariff: tariffOf(period.prices, fast),
  }))
  return (time) => (periods.findLast(({ holdsAt }) => holdsAt(time)) ?? periods[0])?.tariff
}

/**
 * The table omits the price both of free models and of those that come with a subscription. Only `:free` ones count as
 * priced.
 */
function isPriced(model: ModelInfo | undefined): model is ModelInfo {
  if (!model) return false
  return model.id.endsWith(':free') || periodsOf(model).every(({ prices }) => RATE_KEYS.input in prices)
}

/** The provider's own price where the table has one, else that of the model's maker. */
export function listedSchedule(provider: string | undefined, model: string): Schedule | undefined {
  const name = model.replace(/\[\w+\]$/, '')
  const first = name.slice(0, Math.max(0, name.indexOf('/')))
  const bare = name.slice(name.lastIndexOf('/') + 1)
  const listed = [
    provider ? modelIn(provider, name) : undefined,
    BEDROCK_ID.test(bare) ? modelIn('aws', bare) : undefined,
    first ? modelIn(first, name.slice(first.length + 1)) : undefined,
    modelIn(undefined, name),
    modelIn(undefined, bare),
    modelIn(undefined, bare.replace(BEDROCK_ID, '')),
    // Copilot CLI writes the versions of Claude with a dot.
    bare.startsWith('claude-') ? modelIn(undefined, bare.replace('.', '-')) : undefined,
  ].find(isPriced)
  if (listed) return scheduleOf(listed)
  const plain = bare
    .replace(BEDROCK_ID, '')
    .replace(/(?:[-@]\d{8})?(?:-v\d(?::\d)?)?$/, '')
    .replace('.', '-')
  return Object.hasOwn(NEWER, plain) ? () => NEWER[plain] : undefined
}
