// Text from a store stays text: HTML is shown as written, no image is fetched, and only web links can be opened.
import { createElement, memo, type ReactNode } from 'react'
import { call } from '../bridge.ts'
import { LivePath } from '../paths/LivePath.tsx'
import { asPath } from '../paths/paths-in-text.ts'
import { Code } from './Code.tsx'
import { CopyButton } from './CopyButton.tsx'
import type { MarkdownNode } from './markdown-tree.ts'
import { Output } from './Output.tsx'
import { useMarkdown } from './use-markdown.ts'

function Link({ href = '', children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!/^https?:\/\//i.test(href)) return <span data-tooltip={href}>{children}</span>
  return (
    <a
      href={href}
      data-tooltip={href}
      onClick={(event) => {
        event.preventDefault()
        void call('openLink', href)
      }}
    >
      {children}
    </a>
  )
}

function renderNode(node: MarkdownNode, key: number): ReactNode {
  if (typeof node === 'string') return node
  const { tag, children, value = '' } = node
  switch (tag) {
    case 'a':
      return (
        <Link key={key} href={value}>
          {children.map(renderNode)}
        </Link>
      )
    case 'img':
      return <Link key={key} href={value}>{`[image: ${children.join('') || value}]`}</Link>
    case 'pre':
      return <Code key={key} text={children.join('')} hint={value} />
    case 'code': {
      const text = children.join('')
      const target = asPath(text)
      return target ? (
        <LivePath key={key} target={target}>
          {text}
        </LivePath>
      ) : (
        <code key={key}>{text}</code>
      )
    }
    case 'ol':
      return createElement(tag, { key, start: value || undefined }, ...children.map(renderNode))
    case 'th':
    case 'td':
      return createElement(tag, { key, style: { textAlign: value.split(':')[1] } }, ...children.map(renderNode))
    default:
      return createElement(tag, { key }, ...children.map(renderNode))
  }
}

export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  const nodes = useMarkdown(text)
  if (nodes === null) return <Output text={text} />
  return (
    <div className="prose">
      <div className="markdown">{nodes ? nodes.map(renderNode) : <p>{text}</p>}</div>
      <CopyButton what="the message" text={() => text} />
    </div>
  )
})
