import { expect, test } from 'vitest'
import { parseMarkdown } from './markdown-tree.ts'

const spelled = (piece) =>
  typeof piece === 'string'
    ? piece
    : `${piece.tag}${piece.value && `=${piece.value}`}(${piece.children.map(spelled).join('')})`

test.each([
  ['**a** ~~b~~ `c`\nd', 'p(strong(a) s(b) code(c)\nd)'],
  ['3. a\n4. [x] b', 'ol=3(li=3(a)li=4(☑ b))'],
  ['```js title\nlet a\n```', 'pre=js(let a\n)'],
  ['<b onclick="x">a</b> &amp; \\*', 'p(<b onclick="x">a</b> & *)'],
  ['![a](http://b/c) setup.py https://d/', 'p(img=http://b/c(a) setup.py a=https://d/(https://d/))'],
  ['|a|\n|-:|\n|b|', 'table(thead(tr(th=text-align:right(a)))tbody(tr(td=text-align:right(b))))'],
])('%j is %s', (text, tree) => {
  expect(parseMarkdown(text).map(spelled).join('')).toBe(tree)
})

test('Markdown that is too large or too deep to render stays plain text', () => {
  expect(parseMarkdown(`${'|a'.repeat(2000)}|\n${'|-'.repeat(2000)}|\n${'|b\n'.repeat(20)}`)).toBeNull()
  expect(parseMarkdown(`${'- '.repeat(7900)}last`)).toBeNull()
})
