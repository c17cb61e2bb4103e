// A file's conflicts, each with its sides and the choice of what to write.
import type { ReactNode } from 'react'
import { type Conflict, type ConflictChoice, RESOLUTIONS, type Resolution } from '../../shared/restore.ts'
import { Code } from '../content/Code.tsx'
import { Segmented } from '../ui/controls.tsx'

const EXCERPT_LINES = 20
const SIDES = [
  ['now', 'On disk now'],
  ['reverted', 'The revert would write'],
  ['left', 'Just after the change'],
] as const
const LABELS: Record<Resolution, string> = { keep: 'Keep current', revert: 'Take reverted', markers: 'Write markers' }

interface ChoiceProps {
  label: string
  conflicts: Conflict[]
  onChoose(resolution: Resolution): void
}

/** Offers the resolutions that all of `conflicts` allow. */
function Choice({ label, conflicts, onChoose }: ChoiceProps): ReactNode {
  const possible = RESOLUTIONS.filter((each) => conflicts.every(({ choices }) => choices.includes(each)))
  const chosen = possible.find((each) => conflicts.every(({ resolution }) => resolution === each))
  return (
    <Segmented<Resolution | ''>
      label={label}
      value={chosen ?? ''}
      options={possible.map((each) => [each, LABELS[each]])}
      onChange={(resolution) => resolution && onChoose(resolution)}
    />
  )
}

function placeOf({ kind, line }: Conflict): string {
  if (kind !== 'lines') return kind === 'binary' ? 'in the whole binary file' : 'in the whole file'
  return line === null ? 'at lines that are no longer found' : `at line ${line}`
}

interface Props {
  conflicts: Conflict[]
  path: string
  onChoose(choice: ConflictChoice): void
}

export function Conflicts({ conflicts, path, onChoose }: Props): ReactNode {
  return (
    <>
      {conflicts.length > 1 && (
        <div className="bar">
          <span className="fill muted">All {conflicts.length} conflicts in this file</span>
          <Choice
            label="All conflicts"
            conflicts={conflicts}
            onChoose={(resolution) => onChoose({ path, resolution })}
          />
        </div>
      )}
      {conflicts.map((conflict) => (
        <section key={conflict.number} className="conflict padded" aria-label="Conflict">
          <header>
            <h3>Conflict {placeOf(conflict)}</h3>
            <Choice
              label={`Conflict ${conflict.number}`}
              conflicts={[conflict]}
              onChoose={(resolution) => onChoose({ path, number: conflict.number, resolution })}
            />
          </header>
          {conflict.kind !== 'binary' &&
            SIDES.map(([side, title]) => (
              <figure key={side} className={`side-${side}`}>
                <figcaption className="minor">{title}</figcaption>
                {conflict[side] === '' ? (
                  <em className="muted">{conflict.kind === 'file' ? 'The file is missing or empty' : 'No lines'}</em>
                ) : (
                  <Code text={conflict[side]} hint={path} maxLines={EXCERPT_LINES} />
                )}
              </figure>
            ))}
        </section>
      ))}
    </>
  )
}
