// What the user has written about a history. docs/internals/formats.md has the format.
import type { FileVersions, ReviewComment } from './review.ts'

export const MAX_LENGTH = { name: 300, text: 100_000 }

export interface Bookmark {
  node: string
  /** The bookmark's text, which may be empty. */
  text: string
}

/** Empty fields are omitted. */
export interface HistoryNotes {
  starred?: true
  note?: string
  /** The note that came in a bundle, where the user has another of their own. */
  receivedNote?: string
  bookmarks?: Bookmark[]
  comments?: ReviewComment[]
}

/** Fields that are omitted are left unchanged. */
export interface NotesChange {
  starred?: boolean
  /** An empty name restores the agent tool's own title. */
  name?: string
  note?: string
  /** A null `text` removes the bookmark. */
  bookmark?: { node: string; text: string | null }
  /** Each is added, or replaces the comment with its id. */
  comments?: ReviewComment[]
  /** The id of a comment to remove. */
  removedComment?: string
  viewed?: { change: FileVersions; isOn: boolean }
  /** The last node that the review which the user has just finished covers. */
  reviewedUpTo?: string
}
