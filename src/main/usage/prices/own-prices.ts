// prices.json, the user's additions to the table. It is user data: a later release must open it.
import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { writeFileSync } from 'atomically'
import { Refusal } from '../../../shared/errors.ts'
import type { CustomPrice } from '../../../shared/usage.ts'
import { readBytes } from '../../io/files.ts'
import { parseJson } from '../../storage/json.ts'
import { isObject, type Json, obj } from '../../storage/shape.ts'
import { type Rates, ratesFrom, type Tariff } from './tariff.ts'

const FORMAT_VERSION = 1
const RATE_NAMES = ['input', 'output', 'cacheRead', 'cacheWrite', 'cacheWriteHour']

type Refuse = (why: string) => never

export const pricesFileIn = (home: string): string => join(home, 'prices.json')

/** Rejects unknown fields, because a misspelt one would silently change the figures. */
function numbersIn(value: unknown, required: string[], optional: string[], refuse: Refuse): Record<string, number> {
  if (!isObject(value)) refuse('must be an object, such as {"input": 3, "output": 15}')
  for (const name of required) if (value[name] === undefined) refuse(`has no "${name}"`)
  for (const [name, number] of Object.entries(value)) {
    if (!required.includes(name) && !optional.includes(name))
      refuse(`has the unknown field "${name}". The fields are ${[...new Set([...required, ...optional])].join(', ')}`)
    if (typeof number !== 'number' || !Number.isFinite(number) || number < 0)
      refuse(`must have a number, 0 or more, as its "${name}"`)
  }
  return value as Record<string, number>
}

function tariffIn(entry: unknown, refuse: Refuse): Tariff {
  const { longContext, ...flat } = obj(entry)
  const optional = [...RATE_NAMES, 'fast', 'webSearch', 'longContext']
  const {
    fast,
    webSearch = 0,
    ...rates
  } = numbersIn(isObject(entry) ? flat : entry, ['input', 'output'], optional, refuse)
  const tariff: Tariff = { rates: ratesFrom(rates as unknown as Rates), tiers: [], webSearch, fast }
  if (longContext === undefined) return tariff
  const { above = 0, ...long } = numbersIn(longContext, ['above'], RATE_NAMES, (why) =>
    refuse(`has a "longContext" that ${why}`),
  )
  return { ...tariff, tiers: [{ above, rates: ratesFrom({ ...rates, ...long } as unknown as Rates) }] }
}

function stored(path: string): Json {
  const text = existsSync(path) ? readBytes(path).toString().trim() : ''
  const { value, error } = parseJson(text || '{"models":{}}')
  if (error !== undefined) throw new Refusal(`${path} is ${error}.`)
  if (!isObject(value) || !isObject(value.models))
    throw new Refusal(`${path} must contain {"version": ${FORMAT_VERSION}, "models": {…}}.`)
  if ((value.version ?? FORMAT_VERSION) !== FORMAT_VERSION)
    throw new Refusal(`${path} has version ${JSON.stringify(value.version)}, and this release reads ${FORMAT_VERSION}.`)
  return value
}

/** Returns the user's prices by lower-case model name. */
export function readOwnPrices(home: string): Map<string, Tariff> {
  const path = pricesFileIn(home)
  return new Map(
    Object.entries(obj(stored(path).models)).map(([name, entry]) => {
      const refuse: Refuse = (why) => {
        throw new Refusal(`In ${path}, ${JSON.stringify(name)} ${why}.`)
      }
      return [name.trim().toLowerCase(), tariffIn(entry, refuse)]
    }),
  )
}

/** Adds or replaces the model's entry. A file that cannot be read is left as it is. */
export function saveOwnPrice(home: string, model: string, price: CustomPrice): void {
  const path = pricesFileIn(home)
  const file = stored(path)
  const models = obj(file.models)
  const name = Object.keys(models).findLast((each) => each.trim().toLowerCase() === model.toLowerCase()) ?? model
  const whole = { version: FORMAT_VERSION, ...file, models: { ...models, [name]: price } }
  mkdirSync(home, { recursive: true, mode: 0o700 })
  writeFileSync(path, `${JSON.stringify(whole, null, 2)}\n`, { mode: 0o600 })
}
