// Finds all the terms of a query in a text, and returns a snippet around the match.
import { literalPattern } from '../../../shared/searchable.ts'
import { oneLine } from '../../history/labels.ts'
import { withoutTags } from '../../history/wrappers.ts'

const SNIPPET_BEFORE = 40
const SNIPPET_AFTER = 110
const JSON_SIGNS = /[{[,]?\s*"[\w$-]+":\s*|[{}[\]"]|\\n/g

/** Returns the snippet, or null unless the text contains every term. */
export type Matcher = (text: string) => string | null

/** Stays within the line of the match, because the neighbouring lines may be a tool call's other arguments. */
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
  // The snippet is taken around the longest term, which is likely the rarest and most informative.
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
