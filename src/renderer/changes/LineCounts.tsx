import './changes.css'
import type { ReactNode } from 'react'
import { type ChangeCounts, describeCounts } from '../../shared/changes.ts'
import { compactNumber, counted } from '../../shared/format.ts'

export function AddedRemoved({ added, removed }: { added: number | null; removed: number | null }): ReactNode {
  if (!added && !removed) return null
  return (
    <span className="line-counts">
      <span className="added">+{compactNumber(added ?? 0)}</span>{' '}
      <span className="deleted">−{compactNumber(removed ?? 0)}</span>
    </span>
  )
}

const PARTIAL = 'The content of some files is not known, so only their recorded edits are counted.'
const BLIND = 'The agent may have changed more: what some calls did is not recorded, or who made a change is unclear.'

/**
 * `isBrief` is for rows. It counts the files only where no line can be counted, and leaves blind spots to the tooltip,
 * since nearly every turn runs some script.
 */
export function LineCounts({ counts, isBrief }: { counts: ChangeCounts; isBrief?: boolean }): ReactNode {
  const hasLines = counts.added + counts.removed > 0
  const isPartial = hasLines && counts.isPartial
  const tooltip = [counts.files > 0 && describeCounts(counts), isPartial && PARTIAL, counts.hasBlindSpots && BLIND]
  const mayBeMore = isPartial || (counts.hasBlindSpots && !isBrief)
  return (
    <span className="counts" data-tooltip={tooltip.filter(Boolean).join('\n')}>
      {counts.files === 0 && counts.hasBlindSpots ? (
        'effect on files unknown'
      ) : (
        <>
          {mayBeMore && 'at least '}
          {!(isBrief && hasLines) && `${counted(counts.files, 'file')} `}
          <AddedRemoved {...counts} />
        </>
      )}
    </span>
  )
}
