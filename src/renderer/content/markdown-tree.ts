// Markdown as a small tree of known tags. HTML in it stays text.
import MarkdownIt from 'markdown-it'

export interface Tagged {
  tag: string
  children: Piece[]
  /** A link's or an image's address, a fence's language, a list's start or a cell's alignment. */
  value?: string
}
export type Piece = string | Tagged

/** More would stall the page in drawing it. */
const MOST_TAGS = 4000
const DEEPEST = 40
const TASK = /^\[([ xX])\] /

const parser = new MarkdownIt({ linkify: true })
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false })
// The page decides what can be opened.
parser.validateLink = () => true

/** Null for one that is too large or too deep to draw. */
export function parseMarkdown(text: string): Piece[] | null {
  const root: Tagged = { tag: '', children: [] }
  const open = [root]
  let tags = 0
  for (const token of parser.parse(text, {}).flatMap((each) => (each.type === 'inline' && each.children) || each)) {
    const { type, tag, nesting, content, hidden } = token
    const { children, tag: parent } = open.at(-1) ?? root
    if (hidden) continue
    if (nesting < 0) open.pop()
    else if (type === 'softbreak') children.push('\n')
    else if (type === 'text') {
      const startsItem = children.length === 0 && (parent === 'li' || open.at(-2)?.tag === 'li')
      children.push(startsItem ? content.replace(TASK, (_, mark) => (mark === ' ' ? '☐ ' : '☑ ')) : content)
    } else {
      const value = token.attrs?.[0]?.[1] ?? token.info.trim().split(/\s/, 1)[0]
      const piece: Tagged = {
        tag: token.block && tag === 'code' ? 'pre' : tag,
        children: content ? [content] : [],
        value: String(value ?? ''),
      }
      children.push(piece)
      if (nesting > 0) open.push(piece)
      if (++tags > MOST_TAGS || open.length > DEEPEST) return null
    }
  }
  return root.children
}
