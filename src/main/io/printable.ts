// Text from a store, made safe to show in a terminal or an export.
import { stripVTControlCharacters } from 'node:util'

/** Control characters other than tab and newline, and the Unicode bidirectional overrides. */
const UNSAFE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu

const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`

export function escapeControls(text: string): string {
  return text.replace(UNSAFE, escaped)
}

/** Strips terminal colour codes, and escapes all other control characters. */
export function printable(text: string): string {
  return escapeControls(stripVTControlCharacters(text).replace(/\r\n?/g, '\n'))
}

/** JSON.stringify leaves DEL and the C1 controls raw. */
export function toJson(value: unknown, indent = 2): string {
  return escapeControls(JSON.stringify(value, null, indent))
}

/** A Markdown code block that the text cannot close. */
export function fenced(text: string, language = ''): string {
  const content = printable(text).replace(/\n$/, '')
  const longest = content.match(/`{3,}/g)?.reduce((most, { length }) => Math.max(most, length), 0) ?? 2
  const fence = '`'.repeat(longest + 1)
  return `${fence}${language}\n${content}\n${fence}`
}
