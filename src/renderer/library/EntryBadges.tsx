import './library.css'
import { FolderGit2, GitFork, Star, StickyNote, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { LibraryEntry } from '../../shared/library.ts'
import { shortPath } from '../shell/preferences.ts'
import { LabelledIcon } from '../ui/LabelledIcon.tsx'

export function EntryBadges({ entry }: { entry: LibraryEntry }): ReactNode {
  const { starred, note, fork, worktree, damaged, kept, bundle, example, project, attemptOf } = entry
  return (
    <>
      {starred && <LabelledIcon icon={Star} label="starred" tooltip="Starred" className="starred" />}
      {note && <LabelledIcon icon={StickyNote} label="note" tooltip={note} className="muted" />}
      {attemptOf && (
        <LabelledIcon
          icon={GitFork}
          label="new attempt"
          tooltip={`A new attempt, in ${shortPath(project ?? '')}`}
          className="muted"
        />
      )}
      {fork && !attemptOf && (
        <LabelledIcon
          icon={GitFork}
          label="fork"
          tooltip="A fork: it starts with a copy of another history"
          className="muted"
        />
      )}
      {worktree && !attemptOf && (
        <LabelledIcon
          icon={FolderGit2}
          label="worktree"
          tooltip={`In the worktree ${shortPath(project ?? '')}`}
          className="muted"
        />
      )}
      {damaged && (
        <LabelledIcon
          icon={TriangleAlert}
          label="damaged"
          tooltip="Damaged: part of it cannot be read"
          className="interrupted"
        />
      )}
      {example && entry.parent === null && (
        <span className="badge" data-tooltip="An example that comes with Backtrail">
          example
        </span>
      )}
      {kept && (
        <span className="badge" data-tooltip="Its agent deleted it. This is the copy that Backtrail kept.">
          kept
        </span>
      )}
      {bundle && (
        <span className="badge" data-tooltip={`From ${shortPath(bundle)}`}>
          bundle
        </span>
      )}
    </>
  )
}
