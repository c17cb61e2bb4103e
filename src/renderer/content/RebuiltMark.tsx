import type { ReactNode } from 'react'

const TOOLTIP = 'The tool kept no copy of this version. It is rebuilt from the reads and edits in the history.'

export function RebuiltMark(): ReactNode {
  return (
    <span className="badge" data-tooltip={TOOLTIP}>
      rebuilt from edits
    </span>
  )
}
