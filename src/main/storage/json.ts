import { messageOf, Refusal } from '../../shared/errors.ts'
import { readBytes } from '../io/files.ts'
import { LIMITS } from '../io/limits.ts'
import type { Json } from './shape.ts'

const strictUtf8 = new TextDecoder('utf-8', { fatal: true })

export type Parsed = { value: unknown; error?: undefined } | { value?: undefined; error: string }

/** JSON.parse takes any depth, but printing or sending its result would overflow the stack. */
function nestsDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false
  if (levels === 0) return true
  if (Array.isArray(value)) return value.some((item) => nestsDeeperThan(levels - 1, item))
  for (const key in value) if (nestsDeeperThan(levels - 1, (value as Json)[key])) return true
  return false
}

/** The one way to parse JSON from a store. `error` completes the sentence "It is …". */
export function parseJson(source: Uint8Array | string): Parsed {
  try {
    const text = typeof source === 'string' ? source : strictUtf8.decode(source)
    const value: unknown = JSON.parse(text)
    if (text.length > 2 * LIMITS.nesting && nestsDeeperThan(LIMITS.nesting, value))
      return { error: `nested deeper than the limit of ${LIMITS.nesting} levels` }
    return { value }
  } catch (error) {
    if (!(error instanceof SyntaxError)) return { error: 'not valid UTF-8' }
    // "Line 1" of one record would contradict the line of the file that is reported with it.
    return { error: `not valid JSON (${messageOf(error).replace(/ \(line 1 column \d+\)$/, '')})` }
  }
}

/** Throws a `Refusal` that names the file and the cause. */
export function readJson(path: string): unknown {
  const { value, error } = parseJson(readBytes(path))
  if (error !== undefined) throw new Refusal(`${path} is ${error}.`)
  return value
}
