// What search looks at, and how it compares.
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

/** A case-insensitive pattern for `query` taken literally. */
export function literalPattern(query: string): RegExp {
  return new RegExp(query.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'), 'gi')
}
