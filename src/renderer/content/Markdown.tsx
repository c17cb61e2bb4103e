// Text from a store stays text: HTML is shown as written, no image is fetched, and only web links can be opened.
import { memo, type ReactNode } from 'react'
import ReactMarkdown, { type Components } from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { call } from '../bridge.ts'
import { Boundary } from '../ui/Boundary.tsx'
import { Code } from './Code.tsx'
import { Output } from './Output.tsx'

/** Longer text is a pasted log rather than prose, and parsing it would stall the window. */
const LONGEST_PARSED = 16_000

function Link({ href = '', children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!/^https?:\/\//i.test(href)) return <span title={href}>{children}</span>
  return (
    <a
      href={href}
      title={href}
      onClick={(event) => {
        event.preventDefault()
        void call('openLink', href)
      }}
    >
      {children}
    </a>
  )
}

const COMPONENTS: Components = {
  a: Link,
  img: ({ src = '', alt }) => <Link href={src}>{`[image: ${alt || src}]`}</Link>,
  input: ({ checked }) => (checked ? '☑' : '☐'),
  pre({ node }) {
    const code = node?.children[0]
    if (code?.type !== 'element') return null
    const text = code.children.map((child) => (child.type === 'text' ? child.value : '')).join('')
    return <Code text={text} hint={String(code.properties.className ?? '').replace('language-', '')} />
  },
}

export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  if (text.length > LONGEST_PARSED) return <Output text={text} />
  return (
    <Boundary key={text} fallback={() => <Output text={text} />}>
      <div className="markdown">
        <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS}>
          {text}
        </ReactMarkdown>
      </div>
    </Boundary>
  )
})
