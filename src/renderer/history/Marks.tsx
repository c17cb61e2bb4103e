import type { ReactNode } from 'react'
import { counted } from '../../shared/format.ts'
import type { Mark } from '../../shared/model.ts'
import type { ShownNode } from '../../shared/views.ts'

export function Marks({ node }: { node: ShownNode }): ReactNode {
  const retried: Mark[] = node.retries ? [{ kind: 'warning', text: counted(node.retries, 'retry', 'retries') }] : []
  const badges = node.marks?.filter(({ kind }) => kind !== 'heading') ?? []
  const byText = new Map([...badges, ...retried].map(({ kind, text }) => [text, kind]))
  return [...byText].map(([text, kind]) => (
    <span key={text} className={`badge ${kind}`} data-tooltip={text}>
      {text}
    </span>
  ))
}
