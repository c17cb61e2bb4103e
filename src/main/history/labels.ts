import { stripVTControlCharacters } from 'node:util'
import { parseJson } from '../storage/json.ts'
import { str } from '../storage/shape.ts'

const LABEL_LENGTH = 160
const LONGEST_JSON = 256 * 1024
/** Does not match a single space, because replacing each one would cost more than the rest of building a label. */
const SPACING = /\s{2,}|[^\S ]/g

/** A label keeps a key or a tag with such a name, because the masking of secrets finds the value by it. */
export const SECRET_NAME = /key|secret|token|passw|passphrase/i

/** The start of `text` on one line, for a label or title. */
export function oneLine(text: string, most: number = LABEL_LENGTH): string {
  const start = text.trimStart().slice(0, 2 * most)
  const hasEscapes = start.includes('\x1b') || start.includes('\x9b')
  const line = (hasEscapes ? stripVTControlCharacters(start) : start).replace(SPACING, ' ').trim()
  const pieces =
    line.length > most
      ? [line.slice(0, most - 1).replace(/[\ud800-\udbff]$/, ''), '…']
      : [line.slice(0, 1), line.slice(1)]
  // Joining makes a copy: a slice would keep the whole of a huge string alive.
  return pieces.join('').toWellFormed()
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value]
  if (typeof value !== 'object' || value === null) return []
  // As in `{"name": "DB_PASSWORD", "value": "…"}`.
  if ('value' in value && SECRET_NAME.test(Object.values(value).filter(str).join()))
    return [JSON.stringify(value, null, ' ')]
  return Object.entries(value).flatMap(([key, item]) => {
    if (SECRET_NAME.test(key)) return `${key}: ${JSON.stringify(item)}`
    return key === 'type' ? [] : stringsIn(item)
  })
}

/** If the text is a JSON array or object, returns its strings, which read better in a label. Other text is unchanged. */
export function withoutJsonSyntax(text: string): string {
  if (text.length > LONGEST_JSON || !/^\s*(?:\[\s*[[{"]|\{\s*")/.test(text)) return text
  return stringsIn(parseJson(text).value).filter(Boolean).join(' · ') || text
}

/** The label of a step with several tool calls: "Read a.js · Edit a.js ×2". */
export function callsLabel(calls: readonly { label: string }[]): string {
  const byLabel = [...Map.groupBy(calls, ({ label }) => label)]
  return oneLine(byLabel.map(([label, { length }]) => (length > 1 ? `${label} ×${length}` : label)).join(' · '))
}

/** As `someOf`, in one phrase: "a.js, b.js and 3 more". */
export function listOfSome(names: readonly string[], most: number): string {
  const named = names.slice(0, most).join(', ')
  return names.length > most ? `${named} and ${names.length - most} more` : named
}

/** For a message: the first `most` names, and a count of the rest. */
export function someOf(names: readonly string[], most: number): string[] {
  return names.length > most ? [...names.slice(0, most), `and ${names.length - most} more`] : [...names]
}
