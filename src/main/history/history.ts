// A history as everything above the codecs sees it.
import type { HistoryGraph, HistorySummary, NodeBody, NodeKind, RawRecord, Replay } from '../../shared/model.ts'

/** Enough to find a history again. Plain JSON, since it crosses threads; a codec may add fields of its own. */
export interface HistoryRef {
  source: string
  id: string
  /** The history's main file or folder. With `source` and `id`, the same however the store was reached. */
  path: string
  /** Changes whenever the history does. Cheap: made from sizes and times, never from content. */
  stamp: string
  /** Replaces `path` in the history's identity, for a tool that moves or renames that file. */
  site?: string
  /** When the agent last wrote to the history, for a source whose `stamp` also changes with a move or a rename. */
  writtenAt?: number
  /** How many other histories its file holds. When that changes, its store is listed again. */
  innerHistories?: number
}

/** The end of a history, in a few words. */
export interface Latest {
  /** The start of the last thing that the model said. */
  reply?: string
  /** The label of the call that has no result yet. */
  call?: string
  /** That call asks the user something. */
  asksUser?: boolean
  /** When that call was made. */
  calledAt?: number
  /**
   * `possible` if each call without a result starts a process or ends at once, so that only a wait for approval explains
   * a pause without a process. `never` if the agent is set not to ask the user.
   */
  approval?: 'possible' | 'never'
  /** The history ends with a call that the user declined. */
  wasDeclined?: boolean
  /** The time of the record that decides the status. Only bookkeeping follows it. */
  time?: number
}

export interface Summarized {
  summary: HistorySummary
  /** The status is `interrupted` only because the record stops: a run still going would look the same. */
  openEnded: boolean
  latest?: Latest
  /** The history starts with a copy of another history. */
  isFork?: boolean
  /** For a source that does not mark its forks: histories with one `id` share their start, and the oldest made it. */
  origin?: { id: string; openedAt: number | null; bornAt: number | null }
  /** The id of a history whose ending this one explains, so that its summary has to be made again. */
  continues?: string
  /** The tool started this session by itself, to warm up a model. */
  isWarmUp?: boolean
  /** The history is a list of a document's versions, not an agent's run. */
  isDocument?: boolean
  /** The folder that the library files it under, where that is not its project. */
  filedUnder?: string
  /** The project that its worktree was made from. The library finds that out. */
  mainProject?: string
  /** Plain JSON that comes back in `previous`, and through `MemosOf`, to avoid reading the same bytes again. */
  memo?: unknown
}

export interface OpenHistory {
  graph: HistoryGraph
  /** Never throws on damage: what cannot be read becomes a note. */
  body(node: string): Promise<NodeBody>
  raw(node: string): Promise<RawRecord[]>
  /** Turns a source's own spelling (a revspec) into a node id. Throws a `Refusal` that says why not. */
  resolve?(spelling: string): string
  /** Null for a node that is not a model call. */
  replay?(node: string): Promise<Replay | null>
  /** Checks every object that the records name; yields the problems beyond `graph.problems`, a batch at a time. */
  verify?(): AsyncIterable<Verified>
  /**
   * For a source that records one state in several logs: the history with one node for each such state. The other
   * nodes' ids become aliases. The window shows this form, and the commands print every record.
   */
  forWindow?(): Promise<OpenHistory>
  /** Reads only what was added since. Null when the history was rewritten or cut, and must be opened again. */
  update?(ref: HistoryRef): Promise<OpenHistory | null>
}

export interface Verified {
  done: number
  total: number
  problems: HistoryGraph['problems']
}

export interface OpenOptions {
  signal?: AbortSignal
  /** Called while a large history loads, with a way to get what has been read so far. */
  onProgress?(fraction: number, soFar: () => OpenHistory): void
}

/** The searchable text of one record. `node` is a node id or an alias. */
export interface Passage {
  node: string
  kind: NodeKind
  time: number | null
  text: string
  /** The part of `text` that a user typed, if this is a prompt or a command. */
  typed?: string
}
