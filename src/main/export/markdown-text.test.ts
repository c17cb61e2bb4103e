import fc from 'fast-check'
import { createElement } from 'react'
import { renderToStaticMarkup } from 'react-dom/server'
import Markdown from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { expect, test } from 'vitest'
import { fenced } from '../io/printable.ts'
import { inline, prose } from './markdown-text.ts'

/** The syntax tree that another parser than the export's own makes of it. */
function parse(text) {
  let root = null
  const keep = () => (tree) => {
    root = structuredClone(tree)
  }
  renderToStaticMarkup(createElement(Markdown, { remarkPlugins: [remarkGfm, keep] }, text))
  return root
}

const flatten = (node) => [node, ...(node.children ?? []).flatMap(flatten)]
const isActive = ({ type, url }) =>
  ['html', 'image', 'imageReference', 'definition', 'footnoteDefinition'].includes(type) ||
  (type === 'link' && !/^(https?|mailto):/.test(url))

const PIECES = [
  '\n',
  '\n',
  '\n\n',
  '\r',
  '\t',
  ' ',
  '    ',
  '```',
  '````',
  '~~~',
  '`',
  '\\',
  '> ',
  '- ',
  '1. ',
  '# ',
  '|',
  '---',
  'a',
  '<b>',
  '<!--',
  '<',
  '!',
  '[a]',
  '(javascript:x)',
  '(https://example.com/a)',
  ': b',
  '\x1b[0m',
  'https://example.com',
]
const texts = fc.array(fc.constantFrom(...PIECES), { maxLength: 14, size: 'max' }).map((pieces) => pieces.join(''))

test.each([
  ['prose', prose],
  ['fenced', fenced],
  ['inline', (text) => `Name: ${inline(text)}`],
])('%s text is one block with nothing active in it', (_, wrap) => {
  fc.assert(
    fc.property(texts, (text) => {
      const root = parse(`${wrap(text)}\n\n## Next\n`)
      expect(root.children.slice(1)).toMatchObject([{ type: 'heading' }])
      expect(flatten(root).filter(isActive)).toEqual([])
    }),
    { numRuns: 400, examples: [['https://example.com<!a>']] },
  )
})

test('ordinary Markdown stays Markdown, with tags in its code', () => {
  const types = flatten(parse(prose('- **a** [b](https://example.com)\n\n```html\n<img src="x">\n```'))).map(
    ({ type }) => type,
  )
  expect(types).toEqual(expect.arrayContaining(['blockquote', 'list', 'strong', 'link', 'code']))
})

test('text that holds fences comes back as it was', () => {
  const text = 'a\n```\n<script>\n`````\nb'
  for (const wrap of [fenced, prose]) expect(flatten(parse(wrap(`<i>\n${text}`))).at(-1).value).toBe(`<i>\n${text}`)
})
