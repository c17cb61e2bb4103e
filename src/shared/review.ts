// The user's review of a history's changes: comments, and which changes they have viewed.
import type { Side } from './views.ts'

export interface ReviewComment {
  id: string
  /** As the history's snapshots spell it. */
  path: string
  /** `before` for lines that the change removed. */
  side: Side
  /** The first and last line, counted from 1. Null in a recorded edit that has no line numbers. */
  from: number | null
  to: number | null
  /** The text of those lines. Empty where it was withheld from a bundle. */
  quote: string[]
  text: string
  time: number
  resolved?: true
}

/** A file's change, as the hashes of its two states. */
export interface FileVersions {
  path: string
  before: string
  after: string
}

/** How far the review of one scope has come. */
export interface ReviewState {
  files: (FileVersions & { isViewed: boolean })[]
  /** By comment id, the first line that the comment has in this scope's files. Null if its lines are not there. */
  lines: Record<string, number | null>
  /** The last node that the last finished review covered. */
  reviewedUpTo: string | null
  /** What `reviewedUpTo` becomes if the user finishes a review now. */
  lastCompleteNode: string | null
}

export interface ReviewPrompt {
  /** Empty if there is nothing to tell the agent. */
  text: string
  comments: number
  /** How many files were reverted or have changed since the agent's last edit. Null if no folder could be read. */
  reverted: number | null
}

/** A step that wrote or removed lines of a hunk. */
export interface HunkOrigin {
  step: { node: string; label: string }
  prompt: { node: string; label: string } | null
}

/** "src/cart.js:22-24" */
export function placeOf({ path, from, to }: Pick<ReviewComment, 'path' | 'from' | 'to'>): string {
  return from === null ? path : `${path}:${from}${to === null || to === from ? '' : `-${to}`}`
}

export function inReadingOrder(comments: readonly ReviewComment[]): ReviewComment[] {
  return comments.toSorted((a, b) => a.path.localeCompare(b.path) || (a.from ?? 0) - (b.from ?? 0) || a.time - b.time)
}
