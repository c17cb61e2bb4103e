// Prices a call: by the user's own prices, else by the built-in table, else by the cost that the agent recorded.
import type { Charge } from '../../../shared/model.ts'
import { type Cost, UNKNOWN_MODEL } from '../../../shared/usage.ts'
import type { Spending } from '../../history/digest/digest.ts'
import { readOwnPrices } from './own-prices.ts'
import { priceBy, type Schedule, type Tariff } from './tariff.ts'

/**
 * List prices do not apply to a model that runs on the user's machine. Other provider names may be proxies, so they are
 * priced.
 */
const LOCAL_PROVIDER = /^(?:ollama|lm-?studio|llama[.-]?cpp|oss)$/i

/** Typical ratios between prices, used to split a total that an agent recorded among its calls. */
const TYPICAL_RATIOS: Tariff = {
  rates: { input: 1, output: 5, cacheRead: 0.1, cacheWrite: 1.25, cacheWriteHour: 2 },
  tiers: [],
  webSearch: 0,
  fast: 1,
}

export type Bills = NonNullable<Spending['bills']>

const plainName = (model: string): string => model.replace(/\[\w+\]$/, '')

/** The call's share of the total cost that the agent recorded for the model. */
function billedPrice(model: string | null, charge: Charge, bills: Bills): number | undefined {
  const bill = bills.find((each) => each.recordedCost && plainName(each.model) === plainName(model ?? ''))
  const whole = bill && priceBy(TYPICAL_RATIOS, bill)
  return whole
    ? ((bill.recordedCost ?? 0) * (priceBy(TYPICAL_RATIOS, { ...charge, region: undefined }) ?? 0)) / whole
    : undefined
}

export class Prices {
  readonly #own: ReadonlyMap<string, Tariff>
  readonly #listedSchedule: typeof import('./table.ts').listedSchedule
  readonly #schedules = new Map<string, Schedule | undefined>()
  readonly #now = Date.now()

  /** Throws a `Refusal` if the user's prices.json is invalid. */
  static async load(home: string): Promise<Prices> {
    // Imported lazily, because the table is a megabyte.
    return new Prices(readOwnPrices(home), (await import('./table.ts')).listedSchedule)
  }

  private constructor(own: ReadonlyMap<string, Tariff>, listedSchedule: typeof import('./table.ts').listedSchedule) {
    this.#own = own
    this.#listedSchedule = listedSchedule
  }

  /** The call's cost at the list prices that applied at `time`. */
  listed(model: string | null, time: number | null, charge: Charge): number | undefined {
    const tariff = this.#scheduleOf(model, charge.provider)?.(time ?? this.#now)
    return tariff && priceBy(tariff, charge)
  }

  /**
   * The cost of a call that has no list price. `bills` are the totals recorded by its history and its ancestors,
   * nearest first.
   */
  recorded(model: string | null, charge: Charge, bills: Bills): Cost {
    const cost = (charge.recordedCost ?? 0) > 0 ? charge.recordedCost : billedPrice(model, charge, bills)
    if (cost !== undefined) return { cost, unpriced: [] }
    const lacksOnlyFast = this.#scheduleOf(model, charge.provider) !== undefined
    return { cost: null, unpriced: [`${model ?? UNKNOWN_MODEL}${lacksOnlyFast ? ' in fast mode' : ''}`] }
  }

  #scheduleOf(model: string | null, provider: string | undefined): Schedule | undefined {
    if (model === null) return undefined
    const name = provider === undefined ? model : `${provider}\n${model}`
    if (!this.#schedules.has(name)) this.#schedules.set(name, this.#find(model.toLowerCase(), provider?.toLowerCase()))
    return this.#schedules.get(name)
  }

  #find(model: string, provider: string | undefined): Schedule | undefined {
    const names = [`${provider}/${model}`, model, plainName(model), model.replace(/[-@]\d{8}$/, '')]
    const own = names.map((name) => this.#own.get(name)).find((tariff) => tariff !== undefined)
    if (own) return () => own
    return LOCAL_PROVIDER.test(provider ?? '') ? undefined : this.#listedSchedule(provider, model)
  }
}
