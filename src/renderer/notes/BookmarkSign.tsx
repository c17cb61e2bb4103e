import './notes.css'
import { Bookmark } from 'lucide-react'
import type { ReactNode } from 'react'
import { Sign } from '../ui/Sign.tsx'

/** Nothing where `text` is undefined. */
export function BookmarkSign({ text }: { text: string | undefined }): ReactNode {
  return (
    text !== undefined && <Sign icon={Bookmark} label="Bookmarked" title={text || undefined} className="bookmarked" />
  )
}
