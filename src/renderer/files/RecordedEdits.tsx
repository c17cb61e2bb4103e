import { Fragment, type ReactNode } from 'react'
import type { StatedChange } from '../../shared/changes.ts'
import { Diff } from '../content/Diff.tsx'
import { keyed } from '../ui/keyed.ts'
import { Notice } from '../ui/notices.tsx'

/** Stands in for the diff of a file whose whole content is not known. */
export function RecordedEdits({ edits, path }: { edits: StatedChange[]; path: string }): ReactNode {
  return (
    <>
      <Notice>The whole file is not known. These are its recorded edits.</Notice>
      {keyed(edits).map(([key, { label, lines }]) => (
        <Fragment key={key}>
          <div className="lines">
            <div className="line gap">{lines ? label : `${label} has no recorded diff.`}</div>
          </div>
          {lines && (
            <Diff lines={lines} path={path} layout={(lines[0]?.before ?? lines[0]?.after) ? 'unified' : 'fragment'} />
          )}
        </Fragment>
      ))}
    </>
  )
}
