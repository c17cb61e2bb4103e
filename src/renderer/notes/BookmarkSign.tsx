import './notes.css'
import { Bookmark } from 'lucide-react'
import type { ReactNode } from 'react'

/** Nothing where `text` is undefined. */
export function BookmarkSign({ text }: { text: string | undefined }): ReactNode {
  return (
    text !== undefined && (
      <Bookmark className="bookmarked" role="img" aria-label="Bookmarked">
        <title>{text || 'Bookmarked'}</title>
      </Bookmark>
    )
  )
}
