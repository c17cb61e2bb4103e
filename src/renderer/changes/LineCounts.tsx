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

/** With `isBrief`, the files are counted only where no line can be. */
export function LineCounts({ counts, isBrief }: { counts: ChangeCounts; isBrief?: boolean }): ReactNode {
  const hasLines = counts.added + counts.removed > 0
  return (
    <span className="counts" title={describeCounts(counts)}>
      {!(isBrief && hasLines) && `${counted(counts.files, 'file')} `}
      <AddedRemoved {...counts} />
      {hasLines && counts.isPartial && ' ?'}
    </span>
  )
}
