import { messageOf, Refusal } from '../../shared/errors.ts'
import { readBytes } from '../io/files.ts'
import { LIMITS } from '../io/limits.ts'

const strictUtf8 = new TextDecoder('utf-8', { fatal: true })

export type Parsed = { value: unknown; error?: undefined } | { value?: undefined; error: string }

function endOfString(text: string, opening: number): number {
  for (let quote = text.indexOf('"', opening + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let before = quote - 1
    while (text[before] === '\\') before--
    if ((quote - before) % 2 === 1) return quote
  }
  return text.length
}

/** Counts those inside strings too, which makes it many times quicker than following the nesting. */
function hasManyBrackets(text: string): boolean {
  let count = 0
  for (const bracket of '[{')
    for (let at = text.indexOf(bracket); at >= 0; at = text.indexOf(bracket, at + 1))
      if (++count > LIMITS.nesting) return true
  return false
}

/**
 * JSON.parse takes any depth, but printing or sending its result would overflow the stack. The text is checked, not the
 * result, because parsing millions of levels uses up the memory.
 */
function nestsTooDeeply(text: string): boolean {
  if (text.length <= 2 * LIMITS.nesting || !hasManyBrackets(text)) return false
  for (let at = 0, depth = 0; at < text.length; at++) {
    const char = text[at]
    if (char === '"') at = endOfString(text, at)
    else if (char === ']' || char === '}') depth--
    else if ((char === '[' || char === '{') && ++depth > LIMITS.nesting) return true
  }
  return false
}

/** The one way to parse JSON from a store. `error` completes the sentence "It is …". */
export function parseJson(source: Uint8Array | string): Parsed {
  try {
    const text = typeof source === 'string' ? source : strictUtf8.decode(source)
    if (nestsTooDeeply(text)) return { error: `nested deeper than the limit of ${LIMITS.nesting} levels` }
    return { value: JSON.parse(text) }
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
