import { UserPen } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ChangedFile } from '../../shared/changes.ts'
import { LabelledIcon } from '../ui/LabelledIcon.tsx'

const WORDS = { outside: 'not the agent', git: 'from git', other: 'other call', unclear: 'unclear', either: 'unclear' }

/** Says who changed a file, unless the agent alone did. The tooltip has the reason. */
export function AuthorMark({ file: { doer, notes } }: { file: ChangedFile }): ReactNode {
  if (doer === undefined) return null
  const reason = notes.join(' ')
  if (doer === 'both')
    return <LabelledIcon icon={UserPen} className="muted" label="partly by others" tooltip={reason} />
  return (
    <span className="badge" data-tooltip={reason}>
      {WORDS[doer]}
    </span>
  )
}
