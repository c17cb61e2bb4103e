// The library and search, as the window and the commands see them.
import type { Counts } from './changes.ts'
import type { HistorySummary, NodeKind, Status } from './model.ts'
import type { HistoryNotes } from './notes.ts'
import type { Cost } from './usage.ts'

export interface LibraryEntry extends HistorySummary, HistoryNotes {
  /** Unique in the library, where two copies of a store can hold the same id. */
  key: string
  path: string
  /** The opened places that it was found through; the default stores count as the place ''. */
  places: string[]
  /** It is read from the vault, since the original at `path` has gone or was cut. */
  kept?: true
  /** The bundle that it is read from. */
  bundle?: string
  /** What its tool calls it, where `title` is the user's. */
  toolTitle?: string
  /** For one that is running: what it needs from the user, and the call or the wait that it is in. */
  waitingFor?: string
  doing?: string
  /** For one whose records just stop: its process is known to have gone, or there is only silence to go by. */
  endedBy?: 'exit' | 'silence'
  /** The project that its worktree was made from, or the folder of its document. */
  filedUnder?: string
  worktree?: true
  fork?: true
  warmUp?: true
  /** Damage was found when it was last read whole or verified. Only the window keeps track of that. */
  damaged?: true
}

export interface LibraryChange {
  entries: LibraryEntry[]
  removed: string[]
}

/** What Home shows of a history, beyond its entry. */
export interface RunSummary {
  reply: string | null
  /** Why it stopped. */
  reason: string | null
  /** Null where its source does not tell. */
  changes: Counts | null
  /** `changes` counts only the files that its calls name, since it is too large to work out unasked. */
  isRough: boolean
  cost: Cost | null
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

export const TASKS = ['open', 'scan', 'index', 'digest', 'verify', 'restore', 'export', 'keep', 'glance'] as const
export type Task = (typeof TASKS)[number]

export interface OpenedPlace {
  path: string
  histories: number
  /** The history to show first. */
  first: string | null
  /** The search was cancelled, or reached a limit. */
  cutShort: boolean
}

/** All that was opened at once. */
export interface Opened {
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
  /** The match is in the user's note on the history, or in a bookmark. */
  inNotes?: true
}

export interface SearchOutcome {
  /** It stopped at its limit of hits. */
  truncated: boolean
  /** Why some histories could not be searched. */
  failures: string[]
}
