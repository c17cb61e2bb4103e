import '../notes/notes.css'
import { FolderGit2, GitFork, Star, StickyNote, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { LibraryEntry } from '../../shared/library.ts'
import { shortPath } from '../app/preferences.ts'
import { LabelledIcon } from '../ui/LabelledIcon.tsx'

export function EntryBadges({ entry }: { entry: LibraryEntry }): ReactNode {
  const { starred, note, fork, worktree, damaged, kept, bundle, project } = entry
  return (
    <>
      {starred && <LabelledIcon icon={Star} label="starred" title="Starred" className="starred" />}
      {note && <LabelledIcon icon={StickyNote} label="note" title={note} className="muted" />}
      {fork && (
        <LabelledIcon
          icon={GitFork}
          label="fork"
          title="A fork: it starts with a copy of another history"
          className="muted"
        />
      )}
      {worktree && (
        <LabelledIcon
          icon={FolderGit2}
          label="worktree"
          title={`In the worktree ${shortPath(project ?? '')}`}
          className="muted"
        />
      )}
      {damaged && (
        <LabelledIcon
          icon={TriangleAlert}
          label="damaged"
          title="Damaged: see its Problems tab"
          className="interrupted"
        />
      )}
      {kept && (
        <span className="badge" title="Its tool no longer has it">
          kept
        </span>
      )}
      {bundle && (
        <span className="badge" title={`From ${shortPath(bundle)}`}>
          bundle
        </span>
      )}
    </>
  )
}
