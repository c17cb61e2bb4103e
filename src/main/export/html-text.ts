// Builds HTML from untrusted text. Strings are always escaped, and only this module can create an `Html` value.
import Anser from 'anser'
import MarkdownIt from 'markdown-it'
import { printable } from '../io/printable.ts'

const markdown = new MarkdownIt({ breaks: true }).disable('image')
markdown.validateLink = (url): boolean => /^https?:\/\//i.test(url)

const ANSI_COLOUR = /^ansi-(?:bright-)?(red|green|yellow|blue|magenta|cyan)$/

class Html {
  readonly source: string

  constructor(source: string) {
    this.source = source
  }
}

export type { Html }
export type Content = Html | string | number | false | null | undefined | readonly Content[]

function sourceOf(content: Content): string {
  if (content instanceof Html) return content.source
  if (Array.isArray(content)) return content.map(sourceOf).join('')
  return content || content === 0 ? markdown.utils.escapeHtml(printable(String(content))) : ''
}

/** Attributes must be in double quotes. */
export function html(template: TemplateStringsArray, ...contents: Content[]): Html {
  return new Html(template.map((part, index) => part + sourceOf(contents[index])).join(''))
}

/** Renders Markdown without raw HTML or images, and with only http(s) links. */
export function prose(text: string): Html {
  return new Html(markdown.render(printable(text)))
}

/** A program's output, with its basic colours. */
export function coloured(text: string): Content {
  if (!text.includes('\x1b[')) return text
  return Anser.ansiToJson(text, { use_classes: true, remove_empty: true }).map(({ content, fg, decorations }) => {
    const classes = [ANSI_COLOUR.exec(fg ?? '')?.[1], decorations.includes('bold') && 'bold'].filter(Boolean)
    return classes.length > 0 ? html`<span class="${classes.join(' ')}">${content}</span>` : content
  })
}
