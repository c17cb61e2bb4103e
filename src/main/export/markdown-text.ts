// Escapes untrusted text for Markdown, so that in any renderer it fetches nothing and cannot affect the text around it.
import MarkdownIt from 'markdown-it'
import { fenced, printable } from '../io/printable.ts'

/** Active markup: an HTML tag, an image, a link definition, or a link that is not http(s). */
const ACTIVE = /<[a-z/!?]|!\[|\]:|\]\((?!https?:\/\/)/i

const blockParser = new MarkdownIt().disable('inline')

/**
 * Escapes the text to one line without markup. The result must not start a line. `<` becomes an entity, since a bare
 * URL just before it would swallow a backslash.
 */
export function inline(text: string): string {
  return printable(text)
    .replace(/\s+/g, ' ')
    .replace(/[\\`*_[\]>|~&#$]/g, '\\$&')
    .replaceAll('<', '&lt;')
}

/**
 * Keeps Markdown as it is, inside a block quote that closes any unclosed construct. Text with active markup is shown as
 * source.
 */
export function prose(text: string): string {
  const lines = printable(text)
    .trimEnd()
    .split('\n')
    .map((line) => (line === '' ? '>' : `> ${line}`))
  const quote = lines.join('\n')
  if (!ACTIVE.test(quote)) return quote
  // Only a fence that starts at the margin is trusted: parsers disagree on those within lists.
  for (const { type, map, level, markup } of blockParser.parse(quote, {})) {
    if (type === 'fence' && level === 1 && map && lines[map[0]]?.startsWith(`> ${markup}`))
      lines.fill('', map[0] + 1, map[1])
  }
  return ACTIVE.test(lines.join('\n')) ? fenced(text, 'markdown') : quote
}
