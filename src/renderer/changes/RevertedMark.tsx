import type { ReactNode } from 'react'

export function RevertedMark({ isWhole }: { isWhole: boolean }): ReactNode {
  return (
    <span
      className="badge warning"
      data-tooltip={`${isWhole ? 'This change' : 'Part of this change'} is no longer on disk.`}
    >
      {isWhole ? 'reverted' : 'partly reverted'}
    </span>
  )
}
