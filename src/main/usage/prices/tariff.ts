// The prices of one model, and the cost of a call at those prices.
import type { Charge } from '../../../shared/model.ts'
import { contextSize } from '../../history/tools.ts'

const US_ONLY_FACTOR = 1.1
/**
 * The price of a one-hour cache write as a multiple of the input price, for a model that prices cache writes but not
 * one-hour ones.
 */
const HOUR_FACTOR = 2

/** Dollars per million tokens. */
export interface Rates {
  input: number
  output: number
  cacheRead: number
  cacheWrite: number
  cacheWriteHour: number
}

export interface Tariff {
  rates: Rates
  /** In ascending order. The whole call is priced at the last tier whose `above` its context size exceeds. */
  tiers: { above: number; rates: Rates }[]
  /** Dollars per search. */
  webSearch: number
  /** What fast mode multiplies the rates by, where that is known. */
  fast?: number
}

/** The prices at a given time. Prices change over time, and some depend on the time of day. */
export type Schedule = (time: number) => Tariff | undefined

/** Fills in missing rates. A cached token without a price of its own costs the same as an input token. */
export function ratesFrom(stated: Pick<Rates, 'input' | 'output'> & Partial<Rates>): Rates {
  const { input, output, cacheRead = input, cacheWrite = input } = stated
  const cacheWriteHour = stated.cacheWriteHour ?? (cacheWrite > input ? input * HOUR_FACTOR : cacheWrite)
  return { input, output, cacheRead, cacheWrite, cacheWriteHour }
}

/** Returns undefined for a call in fast mode if that mode has no known price. */
export function priceBy(tariff: Tariff, charge: Charge): number | undefined {
  const speed = charge.fast ? tariff.fast : 1
  if (speed === undefined) return undefined
  // If the charge is the sum of several calls, their context sizes are unknown, so the base rates apply.
  const context = charge.summed ? 0 : contextSize(charge)
  let { rates } = tariff
  for (const tier of tariff.tiers) if (context > tier.above) rates = tier.rates
  const hour = Math.min(charge.cacheWriteHour ?? 0, charge.cacheWrite)
  const tokens =
    charge.input * rates.input +
    charge.output * rates.output +
    charge.cacheRead * rates.cacheRead +
    (charge.cacheWrite - hour) * rates.cacheWrite +
    hour * rates.cacheWriteHour
  const region = charge.region === 'us' ? US_ONLY_FACTOR : 1
  return (tokens / 1e6) * speed * region + (charge.webSearches ?? 0) * tariff.webSearch
}
