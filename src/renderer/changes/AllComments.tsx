import type { ReactNode } from 'react'
import { CommentsDialog } from '../comments/CommentsDialog.tsx'
import { useHistory } from '../history/store.ts'
import { closeDialog } from '../shell/layout.ts'
import { showComment } from './store.ts'

export function AllComments(): ReactNode {
  // The history is closed for a moment when the engine restarts.
  const hasHistory = useHistory(({ open }) => open !== null)
  return hasHistory && <CommentsDialog onGoTo={showComment} onClose={closeDialog} />
}
