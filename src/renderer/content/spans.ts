// Splits a line into spans wherever its syntax colour or its changed-word highlighting changes.
import { diffWordsWithSpace } from 'diff'

export interface Token {
  length: number
  colour?: string
  isChanged?: boolean
}

export interface TextSpan extends Omit<Token, 'length'> {
  at: number
  text: string
}

const LONGEST_COMPARED = 600
/** Lines that share less than this fraction of their text are rewrites, where highlighting words would not help. */
const LEAST_SHARED = 0.35

/** Each layer is a run of tokens from the start of the line. */
export function spansOf(text: string, ...layers: (readonly Token[] | undefined)[]): TextSpan[] {
  const placed = layers.map((layer = []) => {
    let end = 0
    return layer.map((token) => {
      end += token.length
      return { ...token, end }
    })
  })
  const spans: TextSpan[] = []
  for (let at = 0; at < text.length; ) {
    const tokens = placed.flatMap((layer) => layer.find(({ end }) => end > at) ?? [])
    const end = Math.min(text.length, ...tokens.map((token) => token.end))
    spans.push({
      at,
      text: text.slice(at, end),
      colour: tokens.find(({ colour }) => colour)?.colour,
      isChanged: tokens.some(({ isChanged }) => isChanged),
    })
    at = end
  }
  return spans
}

/** Finds the words of `line` that are not in `other`, the matching line on the other side of the diff. */
export function changedWords(line: string, other: string | undefined, side: 'added' | 'removed'): Token[] | undefined {
  if (other === undefined || line.length + other.length > 2 * LONGEST_COMPARED) return undefined
  const parts = side === 'added' ? diffWordsWithSpace(other, line) : diffWordsWithSpace(line, other)
  const shared = parts.reduce((sum, { added, removed, value }) => sum + (added || removed ? 0 : value.trim().length), 0)
  if (shared < LEAST_SHARED * Math.min(line.trim().length, other.trim().length)) return undefined
  return parts
    .filter((part) => part[side] || !(part.added || part.removed))
    .map((part) => ({ length: part.value.length, isChanged: part[side] }))
}
