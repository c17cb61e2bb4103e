// What a codec provides about files. Only `openFileHistory` reads it; features use the FileHistory that it returns.
import type { Side } from '../../shared/views.ts'
import type { OpenHistory } from '../history/history.ts'
import { throttle } from '../io/throttle.ts'
import type { EventLog } from './event-log.ts'
import type { Objection, Snapshot } from './snapshot.ts'

/** A subagent can keep working while the open history does not change, so its transcript is checked this often. */
export const REFRESH_MS = 1000

/** One history's part in the event log that it shares with its relatives. */
export interface HistoryEvents {
  log: EventLog
  /** The history's id. */
  actor: string
  /** The ids of the history and its descendants. */
  family: ReadonlySet<string>
}

/** For a tool that stores the whole state of its files. The fields are those of `FileHistory`. */
export interface StoredSource {
  kind: 'stored'
  caveat: string
  root: string | null
  worktrees?: string
  usualSide: Side
  at(node: string, side: Side): Promise<Snapshot | null>
  refuseTarget?(current: Buffer): Objection | null
  followUp?(target: string): string[]
}

/** For a tool whose records show reads, edits, commands and perhaps snapshots. */
export interface EventSource {
  kind: 'events'
  caveat: string
  root: string | null
  /** The first node of the work that the tool has undone on disk, which is no part of the history's net change. */
  undoneFrom?: string
  /** Returns the same log for as long as no transcript has changed. */
  load(): Promise<HistoryEvents>
}

export interface SourceHistory extends OpenHistory {
  /** Absent where the tool records no file content. */
  fileSource?: StoredSource | EventSource
}

/** `load` should import its code late: it needs the shell parser, and most commands never ask for a file. */
export function eventSource(source: Omit<EventSource, 'kind'>): EventSource {
  return { ...source, kind: 'events', load: throttle(REFRESH_MS, source.load) }
}
