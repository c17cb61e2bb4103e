import './content.css'
import { type ReactNode, useState } from 'react'
import { formatBytes } from '../../shared/format.ts'
import type { Block } from '../../shared/model.ts'
import { useFind } from '../history/find.ts'
import { offerPathAtPointer } from '../paths/path-menu.ts'
import { keyed } from '../ui/keyed.ts'
import { Notice } from '../ui/notices.tsx'
import { Markdown } from './Markdown.tsx'
import { Output } from './Output.tsx'
import { Picture } from './Picture.tsx'
import { ToolCall } from './ToolCall.tsx'

const TAIL_LINES = 40

/** A collapsible section. Its content is not rendered until it is opened or contains a find match. */
function Collapsible({
  title,
  text,
  isOpen,
  children,
}: {
  title: string
  text: string
  isOpen: boolean
  children: ReactNode
}): ReactNode {
  const hasMatch = useFind(({ pattern }) => pattern !== null && text.search(pattern) >= 0)
  const [chosen, setChosen] = useState<boolean>()
  const open = hasMatch || (chosen ?? isOpen)
  return (
    <details open={open} onToggle={({ currentTarget }) => currentTarget.open !== open && setChosen(currentTarget.open)}>
      <summary>{title}</summary>
      {open && children}
    </details>
  )
}

function BlockView({ block, maxLines }: { block: Block; maxLines?: number }): ReactNode {
  switch (block.type) {
    case 'text':
      return <Markdown text={block.text} />
    case 'thinking':
      return (
        <Collapsible title="Thinking" text={block.text} isOpen={!maxLines}>
          <div className="thinking">
            <Markdown text={block.text} />
          </div>
        </Collapsible>
      )
    case 'plain':
      return (
        <Collapsible title={block.title} text={block.text} isOpen={!block.folded}>
          <Output text={block.text} maxLines={maxLines} />
        </Collapsible>
      )
    case 'log':
      return (
        <Collapsible
          title={`${block.title}${block.omittedBytes ? ` (after the first ${formatBytes(block.omittedBytes)})` : ''}`}
          text={block.text}
          isOpen
        >
          <Output text={block.text} maxLines={maxLines ?? TAIL_LINES} isTail />
        </Collapsible>
      )
    case 'image':
      return <Picture {...block} />
    case 'note':
      return (
        <Notice severity={block.severity}>
          {block.code && !block.text.toLowerCase().startsWith(block.code.toLowerCase()) && <code>{block.code} </code>}
          {block.text}
        </Notice>
      )
    case 'tool':
      return block.folded ? (
        <Collapsible title="Script" text={`${block.input}\n${block.output}`} isOpen={false}>
          <ToolCall tool={block} maxLines={maxLines} />
        </Collapsible>
      ) : (
        <ToolCall tool={block} maxLines={maxLines} />
      )
  }
}

/** With `maxLines`, long output shows only that many lines at first. */
export function Blocks({ blocks, maxLines }: { blocks: readonly Block[]; maxLines?: number }): ReactNode {
  const views = (some: readonly Block[]): ReactNode =>
    keyed(some).map(([key, block]) => <BlockView key={key} block={block} maxLines={maxLines} />)
  const images = blocks.filter(({ type }) => type === 'image')
  const others = blocks.filter(({ type }) => type !== 'image')
  const isCritique =
    images.length > 0 && others.length > 0 && others.every(({ type }) => type === 'note' || type === 'plain')
  if (!isCritique)
    return (
      <div className="stack" {...{ onContextMenu: offerPathAtPointer }}>
        {views(blocks)}
      </div>
    )
  return (
    <div className="critique">
      <div className="stack">{views(images)}</div>
      <div className="stack">{views(others)}</div>
    </div>
  )
}
