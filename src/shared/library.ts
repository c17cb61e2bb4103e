// The library and search, as the window and the commands see them.

import type { ChangeCounts } from './changes.ts'
import type { GitStatus } from './commits.ts'
import type { Finding } from './findings.ts'
import type { ForkOrigin } from './fork.ts'
import type { HistorySummary, NodeKind, Status } from './model.ts'
import type { HistoryNotes } from './notes.ts'
import type { ReviewComment } from './review.ts'
import type { Cost } from './usage.ts'

export interface LibraryEntry extends HistorySummary, HistoryNotes {
  /** Unique in the library, where two copies of a store can hold the same id. */
  key: string
  path: string
  /** The places (folders or files that the user opened) through which it was found. '' means the default stores. */
  places: string[]
  /** The history is read from the vault, because the original at `path` was deleted or truncated. */
  kept?: true
  /** The path of the bundle that the history is read from. */
  bundle?: string
  /** The agent tool's own title. Set when the user has renamed the history, so that `title` is the user's. */
  toolTitle?: string
  /** For a running history: `waitingFor` is what it needs from the user, and `doing` is its current call or wait. */
  waitingFor?: string
  doing?: string
  /** Where a waiting history's agent runs, such as "tmux pane %3 (pts/1)". */
  terminal?: string
  /**
   * For a history whose records stop mid-run: `exit` if its process is known to have ended, or `silence` if that is
   * only assumed from a lack of new records.
   */
  endedBy?: 'exit' | 'silence'
  /** When its last turn ended, if the agent has since written more, such as a title or a record of its exit. */
  endedAt?: number
  /** The project to list the history under: the one that its worktree was made from, or its document's folder. */
  filedUnder?: string
  worktree?: true
  fork?: true
  /** The history ran in the folder of a fork that Backtrail made, whose id is `fork`. */
  attemptOf?: ForkOrigin & { fork: string }
  warmUp?: true
  /** The history is a list of a document's versions, so its status says nothing about a run. */
  document?: true
  /** The history is part of the built-in example. */
  example?: true
  /** Damage was found when the history was last read in full or verified. Only the window tracks this. */
  damaged?: true
  /** The findings in the catalogue, dismissed ones included. Only the window tracks these. */
  findings?: Pick<Finding, 'id' | 'kind'>[]
}

export interface LibraryChange {
  entries: LibraryEntry[]
  removed: string[]
}

/** What Home shows of a history, beyond its entry. */
export interface RunSummary {
  reply: string | null
  /** Why the history stopped. */
  reason: string | null
  /** Null if the source does not record changes to files. */
  changes: ChangeCounts | null
  /**
   * `changes` counts only the files named in tool calls, because the history is too large to diff in the background.
   */
  isApproximate: boolean
  cost: Cost | null
  /** Absent or null outside git, and for a history that is too large to open in the background. */
  git?: GitStatus | null
  /** The gravest first, dismissed ones included. Absent if the history has not been checked. */
  findings?: Finding[]
}

export interface SourceInfo {
  source: string
  name: string
  lookedFor: string
}

export interface Progress {
  label: string
  /** Null while the total is unknown. */
  fraction: number | null
}

export const TASKS = [
  'open',
  'scan',
  'index',
  'digest',
  'verify',
  'restore',
  'export',
  'keep',
  'runSummary',
  'fork',
  'bisect',
] as const
export type Task = (typeof TASKS)[number]

export interface OpenedPlace {
  path: string
  histories: number
  /** The history to show first. */
  first: string | null
  /** The step to show first, where that is not the history's last. */
  node?: string
  /** The search was cancelled, or reached a limit. */
  cutShort: boolean
}

/** The result of opening several paths at once. */
export interface OpenResult {
  places: OpenedPlace[]
  failures: string[]
}

export interface SearchFilter {
  project?: string
  source?: string
  status?: Status
  kind?: NodeKind
  since?: number
  until?: number
  /** Only prompts and commands that the user typed. */
  typed?: boolean
}

export interface Hit {
  key: string
  /** A node id or an alias; null for a match in the history's title. */
  node: string | null
  kind: NodeKind | null
  time: number | null
  snippet: string
  /** The match is in the user's note on the history, in a bookmark or in a review comment. */
  inNotes?: true
  /** The review comment that matches: its id, its file and its lines. */
  comment?: Pick<ReviewComment, 'id' | 'path' | 'from' | 'to'>
}

export interface SearchOutcome {
  /** The search stopped at its limit of hits. */
  truncated: boolean
  /** Why some histories could not be searched. */
  failures: string[]
}
