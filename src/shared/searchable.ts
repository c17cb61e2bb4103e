// Which text is searched, and how a query is matched against it.
import type { Block } from './model.ts'

/** The values in a tool's input, without JSON's keys and escapes. */
function valuesIn(value: unknown): string[] {
  if (value === null || value === undefined) return []
  return typeof value === 'object' ? Object.values(value).flatMap(valuesIn) : [String(value)]
}

function textsOf(block: Block): (string | null | undefined)[] {
  switch (block.type) {
    case 'image':
      return [block.caption]
    case 'tool':
      return [block.input === null ? null : block.name, ...valuesIn(block.input), block.output, block.stderr]
    case 'note':
      return [block.code, block.text]
    default:
      return [block.text]
  }
}

export function searchableText(blocks: readonly Block[]): string {
  return blocks.flatMap(textsOf).filter(Boolean).join('\n')
}

/** A case-insensitive pattern for any of `terms`, each taken literally. */
export function literalPattern(...terms: readonly string[]): RegExp {
  const longestFirst = terms.toSorted((a, b) => b.length - a.length)
  return new RegExp(longestFirst.map((term) => term.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')).join('|'), 'gi')
}

/**
 * Splits a query into words and quoted phrases. A quote inside a word is part of the word, and an unclosed quote runs
 * to the end of the query.
 */
export function wordsIn(query: string): string[] {
  const terms = [...query.matchAll(/["“„]([^"“”]*)["“”]?|\S+/g)].map(([word, phrase]) => phrase ?? word)
  const filled = [...new Set(terms.filter((term) => term.trim() !== ''))]
  return filled.length > 0 || query.trim() === '' ? filled : [query.trim()]
}
