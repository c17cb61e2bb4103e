import './notes.css'
import { Bookmark, StickyNote } from 'lucide-react'
import type { ReactNode } from 'react'
import { CommandButton } from '../commands/CommandButton.tsx'
import { useOpenEntry } from '../history/entry.ts'
import { moveTo, setRange } from '../history/store.ts'
import { Button } from '../ui/controls.tsx'

function goTo(moment: string): Promise<void> {
  setRange(null)
  return moveTo({ moment })
}

export function NotesBanner(): ReactNode {
  const { note, receivedNote, bookmarks } = useOpenEntry()
  if (!note && !bookmarks) return null
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <section className="notes-banner" aria-label="Notes" tabIndex={0}>
      {note && (
        <div>
          <StickyNote />
          <p className="fill">{note}</p>
          <CommandButton command="note" className="link">
            Edit
          </CommandButton>
        </div>
      )}
      {receivedNote && (
        <div>
          <StickyNote />
          <p className="fill">
            <span className="muted">In the bundle:</span> {receivedNote}
          </p>
        </div>
      )}
      {bookmarks && (
        <div className="bookmarks">
          {bookmarks.map(({ node, text }, index) => (
            <Button key={node} className="link" title={text} onClick={() => goTo(node)}>
              <Bookmark /> {text || `Bookmark ${index + 1}`}
            </Button>
          ))}
        </div>
      )}
    </section>
  )
}
