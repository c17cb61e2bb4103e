import './content.css'
import { type ReactNode, useState } from 'react'
import { formatBytes } from '../../shared/format.ts'
import type { Block } from '../../shared/model.ts'
import { useFind } from '../search/find.ts'
import { Notice } from '../ui/notes.tsx'
import { keyed } from './keyed.ts'
import { Markdown } from './Markdown.tsx'
import { Output } from './Output.tsx'
import { Picture } from './Picture.tsx'
import { ToolCall } from './ToolCall.tsx'

const TAIL_LINES = 40

/** Its content is not drawn until it is opened, or holds a match. */
function Fold({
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

function BlockView({ block, most }: { block: Block; most?: number }): ReactNode {
  switch (block.type) {
    case 'text':
      return <Markdown text={block.text} />
    case 'thinking':
      return (
        <Fold title="Thinking" text={block.text} isOpen={!most}>
          <div className="thinking">
            <Markdown text={block.text} />
          </div>
        </Fold>
      )
    case 'plain':
      return (
        <Fold title={block.title} text={block.text} isOpen={!block.folded}>
          <Output text={block.text} most={most} />
        </Fold>
      )
    case 'log':
      return (
        <Fold
          title={`${block.title}${block.omittedBytes ? ` (after the first ${formatBytes(block.omittedBytes)})` : ''}`}
          text={block.text}
          isOpen
        >
          <Output text={block.text} most={most ?? TAIL_LINES} isTail />
        </Fold>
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
        <Fold title="Script" text={`${block.input}\n${block.output}`} isOpen={false}>
          <ToolCall tool={block} most={most} />
        </Fold>
      ) : (
        <ToolCall tool={block} most={most} />
      )
  }
}

/** With `most`, long output shows only that many lines at first. */
export function Blocks({ blocks, most }: { blocks: readonly Block[]; most?: number }): ReactNode {
  const views = (some: readonly Block[]): ReactNode =>
    keyed(some).map(([key, block]) => <BlockView key={key} block={block} most={most} />)
  const images = blocks.filter(({ type }) => type === 'image')
  const others = blocks.filter(({ type }) => type !== 'image')
  const isCritique =
    images.length > 0 && others.length > 0 && others.every(({ type }) => type === 'note' || type === 'plain')
  if (!isCritique) return <div className="stack">{views(blocks)}</div>
  return (
    <div className="critique">
      <div className="stack">{views(images)}</div>
      <div className="stack">{views(others)}</div>
    </div>
  )
}
