import type { ReactNode } from 'react'
import type { FileDoubt } from '../../shared/views.ts'

const WORDS = { last: 'may be outdated', next: 'from a later step' }

/** Marks content that was recorded at another step. */
export function DoubtMark({ doubt: { seen, reason, isLikely } }: { doubt: FileDoubt }): ReactNode {
  return (
    <span className={`minor ${isLikely ? 'interrupted' : ''}`} data-tooltip={reason}>
      {WORDS[seen]}
    </span>
  )
}
