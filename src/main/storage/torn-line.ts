// A writer that is killed leaves half a line. If it later appends without a newline, the next record is on that line too:
//
//   {"type":"tool.execution_complete","data":{"res{"type":"session.resume","data":{}}
//
// The torn record is lost, but the whole one can be read.
import { parseJson } from './json.ts'
import { isObject, type Json } from './shape.ts'

const [QUOTE, BACKSLASH, OPENING, CLOSING] = Buffer.from('"\\{}')
const RECORD_START = /^\{\s*"[\w$]/
const RECORD_START_BYTES = 16

export interface RecoveredRecord {
  /** The index in the line at which the record starts. */
  start: number
  value: Json
}

function isUnescapedQuote(line: Buffer, index: number): boolean {
  if (line[index] !== QUOTE) return false
  let before = index - 1
  while (line[before] === BACKSLASH) before--
  return (index - before) % 2 === 1
}

/** The index of the brace that matches the line's last one, or -1. It reads backwards, as only the end is intact. */
function startOfLastObject(line: Buffer): number {
  let depth = 0
  let isInString = false
  for (let index = line.lastIndexOf('}'); index >= 0; index--) {
    if (isUnescapedQuote(line, index)) isInString = !isInString
    else if (isInString) continue
    else if (line[index] === CLOSING) depth++
    else if (line[index] === OPENING && --depth === 0) return index
  }
  return -1
}

/** Whether the torn text stops where a value would follow. The object after it may then be that value. */
function expectsValue(torn: Buffer): boolean {
  const text = torn.toString('latin1')
  if (!/[:,[]/.test(text.trimEnd().slice(-1))) return false
  // Where the start of the record is missing too, counting quotes does not tell what is inside a string.
  if (!RECORD_START.test(text)) return true
  let isInString = false
  for (let index = 0; index < torn.length; index++) if (isUnescapedQuote(torn, index)) isInString = !isInString
  return !isInString
}

/** The whole record at the end of a line that does not parse. Undefined if it could be a part of the torn record. */
export function recordAfterTear(line: Buffer): RecoveredRecord | undefined {
  const start = startOfLastObject(line)
  if (start <= 0 || !RECORD_START.test(line.toString('latin1', start, start + RECORD_START_BYTES))) return undefined
  if (expectsValue(line.subarray(0, start))) return undefined
  const { value } = parseJson(line.subarray(start))
  return isObject(value) ? { start, value } : undefined
}

/** The line's value or, if it does not parse, the record that can be recovered from it. */
export function valueOfLine(line: Buffer): unknown {
  const { value, error } = parseJson(line)
  return error === undefined ? value : recordAfterTear(line)?.value
}
