// A Markdown directive is a line such as `::git-commit{cwd="/shop"}`. A model writes one for an app to show as a widget.
import { attributeOf } from './elements.ts'

const FENCE_OR_DIRECTIVE = /^(```|~~~)[\s\S]*?(?:^\1|(?![\s\S]))|^::([a-z]+(?:-[a-z]+)+)(?:\{(.*)\})?[ \t]*$/gm

/** `describe` receives the directive's name in words, and a function that reads its attributes. */
function replaceDirectives(
  text: string,
  describe: (name: string, attribute: (name: string) => string | undefined) => string,
): string {
  if (!text.includes('::')) return text
  return text.replace(FENCE_OR_DIRECTIVE, (match, _fence, name?: string, attributes = '') =>
    name ? describe(name.replaceAll('-', ' '), (wanted) => attributeOf(attributes, wanted)) : match,
  )
}

/** For a label: each directive's title, if it has one. */
export function withDirectiveTitles(text: string): string {
  return replaceDirectives(text, (_name, attribute) => attribute('title') ?? '')
}

/** For reading: each directive as a Markdown paragraph. */
export function withDirectivesAsText(text: string): string {
  return replaceDirectives(text, (name, attribute) => {
    const place = [attribute('file'), attribute('start')].filter(Boolean).join(':')
    const details = [attribute('body'), attribute('summary'), attribute('branch'), attribute('url')]
    const heading = `**${attribute('title') ?? name}**${place && ` (\`${place}\`)`}`
    return `\n${[heading, ...details].filter(Boolean).join('\n')}\n`
  })
}
