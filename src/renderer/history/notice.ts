import type { ReactNode } from 'react'
import type { NoteBlock } from '../../shared/model.ts'

/** Something that the user should know about the open history, wherever the cursor is. */
export interface HistoryNotice {
  /** The notice's accessible name, such as "Why it stopped". */
  name: string
  severity: NoteBlock['severity']
  /** Words in bold before the text. */
  lead?: string
  text: string
  actions?: ReactNode
  /** Shown only in the list of all notices. */
  details?: ReactNode
}
