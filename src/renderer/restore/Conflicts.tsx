import type { ReactNode } from 'react'
import type { Conflict } from '../../shared/restore.ts'
import { Code } from '../content/Code.tsx'
import { keyed } from '../content/keyed.ts'

const EXCERPT_LINES = 20
const SIDES = [
  ['now', 'On disk now'],
  ['reverted', 'The revert would write'],
  ['left', 'As the change left it'],
] as const

export function Conflicts({ conflicts, path }: { conflicts: Conflict[]; path: string }): ReactNode {
  return keyed(conflicts).map(([key, conflict]) => (
    <section key={key} className="conflict padded" aria-label="Conflict">
      <h3>Conflict{conflict.line !== null && ` at line ${conflict.line}`}</h3>
      {SIDES.map(([side, title]) => (
        <figure key={side} className={`side-${side}`}>
          <figcaption className="minor">{title}</figcaption>
          {conflict[side] === '' ? (
            <em className="muted">No lines</em>
          ) : (
            <Code text={conflict[side]} hint={path} maxLines={EXCERPT_LINES} />
          )}
        </figure>
      ))}
    </section>
  ))
}
