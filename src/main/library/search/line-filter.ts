// Selects, from their raw bytes, the JSON lines that may match a query and so are worth parsing. It may select lines
// that do not match, but never misses one that does.
import type { RecordSearch } from '../../codecs/codec.ts'
import { lineAround } from '../../storage/json-lines.ts'
import { casesOf } from './case-folding.ts'
import type { ByteRange } from './search-index.ts'

/**
 * Only words are certain to appear in the raw line. Spaces and punctuation may be added by the codec, or escaped in
 * many ways.
 */
const BETWEEN_WORDS = /[^\w\u0080-\uffff]|[\s…]/
const MOST_WORDS = 6
const LONGEST_WORD = 24
/** The end of `\u001b[`. Lines with a colour code are always selected, because the code may split a word. */
const COLOUR_CODE = '1b['

/** Returns the selected lines in file order, without their newlines. */
export type LineFilter = (bytes: Buffer) => ByteRange[]

const literal = (text: string): string =>
  [...Buffer.from(text)].map((byte) => `\\x${byte.toString(16).padStart(2, '0')}`).join('')

/** JSON writers differ on non-ASCII characters: one may be written raw or as `\uXXXX`. */
function spellingsOf(char: string): string[] {
  const units = char.split('').map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
  return [char, units.join('')]
}

/** A pattern that finds the word in UTF-8 JSON that was decoded as Latin-1. */
function rawPattern(word: string): RegExp {
  const parts = [...word]
    .slice(0, LONGEST_WORD)
    .map((char) => (char < '\x80' ? char : `(?:${casesOf(char).flatMap(spellingsOf).map(literal).join('|')})`))
  return new RegExp(parts.join(''), 'gi')
}

export function lineFilterFor(query: string, { outsideMarkers, ownWords }: RecordSearch): LineFilter {
  const words = query.split(BETWEEN_WORDS).filter((word) => !ownWords.toLowerCase().includes(word.toLowerCase()))
  const [longest = /[^\n]/g, ...others] = words
    .sort((a, b) => b.length - a.length)
    .slice(0, MOST_WORDS)
    .map(rawPattern)

  return (bytes) => {
    const text = bytes.toString('latin1')
    const lines = new Map<number, ByteRange>()
    longest.lastIndex = 0
    for (let match = longest.exec(text); match; match = longest.exec(text)) {
      const line = lineAround(bytes, match.index)
      if (others.every((other) => text.slice(line.start, line.end).search(other) >= 0)) lines.set(line.start, line)
      longest.lastIndex = line.end
    }
    for (const marker of [...outsideMarkers, COLOUR_CODE]) {
      for (let at = text.indexOf(marker); at >= 0; ) {
        const line = lineAround(bytes, at)
        lines.set(line.start, line)
        at = text.indexOf(marker, line.end)
      }
    }
    return [...lines.values()].sort((a, b) => a.start - b.start)
  }
}
