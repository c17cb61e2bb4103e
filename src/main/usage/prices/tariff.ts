// What one model costs, and the price of a call by it.
import type { Charge } from '../../../shared/model.ts'
import { contextSize } from '../../history/tools.ts'

const US_ONLY_FACTOR = 1.1
/** Of the input price, for a model that lists a price for writes but none for an hour's. */
const HOUR_FACTOR = 2

/** Dollars for a million tokens. */
export interface Rates {
  input: number
  output: number
  cacheRead: number
  cacheWrite: number
  cacheWriteHour: number
}

export interface Tariff {
  rates: Rates
  /** Ascending. The last whose `above` a call's context passes prices the whole call. */
  tiers: { above: number; rates: Rates }[]
  /** Dollars for one. */
  webSearch: number
  /** What fast mode multiplies the rates by, where that is known. */
  fast?: number
}

/** Prices change, and some go by the hour of the day. */
export type Schedule = (time: number) => Tariff | undefined

/** Without a price of its own, a cached token costs what any input does. */
export function ratesFrom(stated: Pick<Rates, 'input' | 'output'> & Partial<Rates>): Rates {
  const { input, output, cacheRead = input, cacheWrite = input } = stated
  const cacheWriteHour = stated.cacheWriteHour ?? (cacheWrite > input ? input * HOUR_FACTOR : cacheWrite)
  return { input, output, cacheRead, cacheWrite, cacheWriteHour }
}

/** Undefined for a fast call where fast mode has no known price. */
export function priceBy(tariff: Tariff, charge: Charge): number | undefined {
  const speed = charge.fast ? tariff.fast : 1
  if (speed === undefined) return undefined
  // The sum of several calls says nothing of the context of any.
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
