import './notes.css'
import { Bookmark } from 'lucide-react'
import type { ReactNode } from 'react'
import { LabelledIcon } from '../ui/LabelledIcon.tsx'

/** Renders nothing if `text` is undefined. */
export function BookmarkIcon({ text }: { text: string | undefined }): ReactNode {
  return (
    text !== undefined && (
      <LabelledIcon icon={Bookmark} label="Bookmarked" tooltip={text || undefined} className="bookmarked" />
    )
  )
}
