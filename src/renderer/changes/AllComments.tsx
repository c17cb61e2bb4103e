import type { ReactNode } from 'react'
import { CommentsDialog } from '../comments/CommentsDialog.tsx'
import { closeDialog } from '../shell/layout.ts'
import { showComment } from './store.ts'

export const AllComments = (): ReactNode => <CommentsDialog onGoTo={showComment} onClose={closeDialog} />
