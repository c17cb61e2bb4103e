import { stripVTControlCharacters } from 'node:util'

const LABEL_LENGTH = 160

/** The start of `text` on one line, for a label or title. */
export function oneLine(text: string, most: number = LABEL_LENGTH): string {
  const start = text.trimStart().slice(0, 2 * most)
  const line = stripVTControlCharacters(start).replace(/\s+/g, ' ').trim()
  // Copied through bytes: a slice would keep the whole of a huge string alive.
  return Buffer.from(
    line.length > most ? `${line.slice(0, most - 1).replace(/[\ud800-\udbff]$/, '')}…` : line,
  ).toString()
}

/** The label of a step with several tool calls: "Read a.js · Edit a.js ×2". */
export function callsLabel(calls: readonly { label: string }[]): string {
  const byLabel = [...Map.groupBy(calls, ({ label }) => label)]
  return oneLine(byLabel.map(([label, { length }]) => (length > 1 ? `${label} ×${length}` : label)).join(' · '))
}

/** For a message: the first `most` names, and a count of the rest. */
export function someOf(names: readonly string[], most: number): string[] {
  return names.length > most ? [...names.slice(0, most), `and ${names.length - most} more`] : [...names]
}
