// Markdown as a small tree of known tags. HTML in it stays text.
import MarkdownIt from 'markdown-it'

export interface MarkdownElement {
  tag: string
  children: MarkdownNode[]
  /** A link's or an image's address, a fence's language, a list's start or a cell's alignment. */
  value?: string
}
export type MarkdownNode = string | MarkdownElement

/** A larger tree would freeze the page while it renders. */
const MOST_TAGS = 4000
const DEEPEST = 40
const TASK = /^\[([ xX])\] /

const parser = new MarkdownIt({ linkify: true })
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false })
// Every link is accepted here. Markdown.tsx decides which links can be opened.
parser.validateLink = () => true

/** Returns null if the tree would be too large or too deep to render. */
export function parseMarkdown(text: string): MarkdownNode[] | null {
  const root: MarkdownElement = { tag: '', children: [] }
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
      const piece: MarkdownElement = {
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
