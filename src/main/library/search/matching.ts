// Finds all the terms of a query in a text, and gives the words around them.
import { literalPattern } from '../../../shared/searchable.ts'
import { oneLine } from '../../history/labels.ts'
import { withoutTags } from '../../history/wrappers.ts'

const SNIPPET_BEFORE = 40
const SNIPPET_AFTER = 110
const JSON_SIGNS = /[{[,]?\s*"[\w$-]+":\s*|[{}[\]"]|\\n/g

/** Null unless the text holds every term. */
export type Matcher = (text: string) => string | null

/** Only the match's own line: those around it may be a call's other arguments. */
function snippetAround(text: string, index: number, length: number, pattern: RegExp): string {
  const lineStart = index === 0 ? 0 : text.lastIndexOf('\n', index - 1) + 1
  const lineEnd = text.indexOf('\n', index + length)
  const end = lineEnd < 0 ? text.length : lineEnd
  const from = Math.max(lineStart, index - SNIPPET_BEFORE)
  const to = Math.min(end, index + length + SNIPPET_AFTER)
  const excerpt = text.slice(from, to).toWellFormed()
  const isJson = /^\s*[{[]?\s*[{[]?\s*"[\w$-]+":/.test(text.slice(lineStart, lineStart + SNIPPET_AFTER))
  const plain = withoutTags(isJson ? excerpt.replace(JSON_SIGNS, ' ') : excerpt)
  const shown = oneLine(plain.search(pattern) >= 0 ? plain : excerpt, to - from + 1)
  return `${from > lineStart ? '…' : ''}${shown}${to < end ? '…' : ''}`
}

export function matcherOf(terms: readonly string[]): Matcher {
  // The longest is likely the rarest, and tells most.
  const [longest = '', ...others] = terms.toSorted((a, b) => b.length - a.length)
  const first = literalPattern(longest)
  const rest = others.map((term) => literalPattern(term))
  return (text) => {
    const index = text.search(first)
    return index >= 0 && rest.every((pattern) => text.search(pattern) >= 0)
      ? snippetAround(text, index, longest.length, first)
      : null
  }
}
