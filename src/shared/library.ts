// The library and search, as the window and the commands see them.
import type { HistorySummary, NodeKind, Status } from './model.ts'
import type { HistoryNotes } from './notes.ts'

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
}

export interface LibraryChange {
  entries: LibraryEntry[]
  removed: string[]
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

export const TASKS = ['open', 'scan', 'index', 'digest', 'verify', 'restore', 'export', 'keep'] as const
export type Task = (typeof TASKS)[number]

export interface OpenedPlace {
  path: string
  histories: number
  /** The history to show first. */
  first: string | null
  /** The search was cancelled, or reached a limit. */
  cutShort: boolean
}

export interface SearchFilter {
  project?: string
  source?: string
  status?: Status
  kind?: NodeKind
  since?: number
  until?: number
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
