import type { ReactNode } from 'react'
import { counted } from '../../shared/format.ts'
import { Notice } from '../ui/notices.tsx'

/** Says that a result for the whole library leaves out some histories. `failures` has one message for each. */
export function UnreadableHistories({ failures }: { failures: readonly string[] }): ReactNode {
  return (
    failures.length > 0 && (
      <Notice severity="warning">
        {counted(failures.length, 'history', 'histories')} could not be read. {failures[0]}
      </Notice>
    )
  )
}
