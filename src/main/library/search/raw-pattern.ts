import { casesOf } from './case-folding.ts'

const PLAIN = /^[\w !#$%()*+,\-.:;=?@[\]^`{|}~]$/
const LONGEST = 24

const literal = (bytes: Buffer): string => [...bytes].map((byte) => `\\x${byte.toString(16).padStart(2, '0')}`).join('')

/** Writers differ on what they escape: a character may stand raw, as a short escape, or as `\uXXXX`. */
function spellingsOf(char: string): string[] {
  const units = char.split('').map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
  return [char, char === '/' ? '\\/' : JSON.stringify(char).slice(1, -1), units.join('')]
}

/** Finds the start of `query` in JSON that was read as Latin-1, without parsing it. It may find more, never less. */
export function rawPattern(query: string): RegExp {
  const parts = [...query].slice(0, LONGEST).map((char) => {
    const spellings = PLAIN.test(char) ? [char] : [...new Set(casesOf(char).flatMap(spellingsOf))]
    return `(?:${spellings.map((spelling) => literal(Buffer.from(spelling))).join('|')})`
  })
  return new RegExp(parts.join(''), 'gi')
}
