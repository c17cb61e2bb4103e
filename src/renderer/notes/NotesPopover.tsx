import { Popover } from '../ui/Popover.tsx'
import './notes.css'
import { Bookmark, StickyNote } from 'lucide-react'
import type { ReactNode } from 'react'
import { CommandButton } from '../commands/CommandButton.tsx'
import { useOpenEntry } from '../history/entry.ts'
import { moveTo } from '../history/store.ts'
import { Button, IconButton } from '../ui/controls.tsx'

export function NotesPopover(): ReactNode {
  const { note, receivedNote, bookmarks } = useOpenEntry()
  if (!note && !receivedNote && !bookmarks) return null
  return (
    <Popover
      label="Notes"
      className="notes"
      closesOnClick
      button={(button) => (
        <IconButton
          icon={StickyNote}
          label="Notes and bookmarks"
          data-tooltip={note ?? 'Notes and bookmarks'}
          data-is-on
          {...button}
        />
      )}
    >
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
            <Button key={node} className="link" data-tooltip={text} onClick={() => moveTo({ moment: node })}>
              <Bookmark /> {text || `Bookmark ${index + 1}`}
            </Button>
          ))}
        </div>
      )}
    </Popover>
  )
}
