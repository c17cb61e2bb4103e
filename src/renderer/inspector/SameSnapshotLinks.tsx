import type { ReactNode } from 'react'
import type { NodeContent } from '../../shared/views.ts'
import { NodeLink } from '../history/NodeLink.tsx'

export function SameSnapshotLinks({ nodes, count }: NonNullable<NodeContent['sameSnapshot']>): ReactNode {
  return (
    <p className="twins">
      <span className="muted">Same snapshot as</span>
      {nodes.map(({ id, marks }) => {
        const name = marks?.find(({ kind }) => kind === 'name')?.text
        return (
          <NodeLink key={id} node={id}>
            {name ? `${id} “${name}”` : id}
          </NodeLink>
        )
      })}
      {count > nodes.length && <span className="muted">and {(count - nodes.length).toLocaleString('en-US')} more</span>}
    </p>
  )
}
