import type { ReactNode } from 'react'
import type { UnknownPath } from '../../shared/fork.ts'

const MOST_LISTED = 200
const MOST_UNFOLDED = 5

export function UnknownPaths({ heading, paths }: { heading: string; paths: readonly UnknownPath[] }): ReactNode {
  return (
    paths.length > 0 && (
      <details className="unknown-paths" open={paths.length <= MOST_UNFOLDED}>
        <summary>{heading}</summary>
        <ul>
          {paths.slice(0, MOST_LISTED).map(({ path, reason }) => (
            <li key={path}>
              <code>{path}</code> <span className="muted">{reason}</span>
            </li>
          ))}
          {paths.length > MOST_LISTED && <li className="muted">And {paths.length - MOST_LISTED} more.</li>}
        </ul>
      </details>
    )
  )
}
