// What a source must provide. Everything above the codecs works through these types alone.

import type { SourceHistory } from '../files/source.ts'
import type { Digest } from '../history/digest/digest.ts'
import type { HistoryRef, OpenOptions, Passage, Summarized } from '../history/history.ts'
import type { Host } from '../io/host.ts'
import type { Extract } from '../storage/extract.ts'
import type { Forker } from './forking.ts'

export type { Host }

/** A file or folder that was opened, or met while searching one. `path` is absolute, with symlinks resolved. */
export interface Place {
  path: string
  /** The names in the folder, apart from junk files; null for a file. */
  names: ReadonlySet<string> | null
  /** The user opened this very path, so a file is worth a look whatever its name. */
  chosen?: boolean
}

export interface Store {
  source: string
  /** What was recognised, and what `list` reads: a tool's home, a folder in it, or one file. */
  path: string
  /** The files and folders (watched recursively) that hold its histories. A restore never writes in them. */
  data: string[]
  /** The paths that are worth watching, where that is not all of `data`. */
  watched?: string[]
}

export interface HistoryFile {
  path: string
  /**
   * The file holds other histories too, as a database or a git pack does. Only this history's part of it may be copied.
   */
  shared: boolean
  /** The tool may delete the file and continue the history, and never writes other content at its path. */
  isPrunable?: boolean
}

/** A tool's own record of a process, checked against the running processes. */
export interface RecordedProcess {
  /** The id of the history that the process works on, which lies below `folder`. */
  id: string
  folder: string
  /** `alive` means that the process runs, but its activity is unknown. */
  state: 'busy' | 'waiting' | 'idle' | 'alive' | 'gone'
  waitingFor?: string
  /** Lets the library find the terminal in which the process waits. */
  pid?: number
  startedAt: number | null
}

export interface Retention {
  days: number
  /** By default, the time of the history's last record. */
  since?: number
  /** The records are kept, and only the stored states of the files are deleted. */
  onlyFiles?: boolean
}

/** For a source whose `ref.path` is JSON Lines with records that stand alone: search without loading the graph. */
export interface RecordSearch {
  /** False for a history in another layout, which is then searched through its graph. */
  covers?(ref: HistoryRef): boolean
  /**
   * Where its records are not just all of `ref.path`: the lines that start from `start` up to `end` in each file. A file
   * is indexed once for each `reader`, so histories for which `passages` reads one file differently need their own.
   */
  files?(ref: HistoryRef, summarized?: Summarized): { path: string; start?: number; end?: number; reader?: string }[]
  /** Gives the function that reads one parsed line of that history. */
  passages(ref: HistoryRef): (record: unknown) => Passage | null
  /** One of these occurs in every line whose passage holds text from outside that line. */
  outsideMarkers: readonly string[]
  /** Every word that passages add to those of their lines, as in a label. */
  ownWords: string
}

/** A history's records as they are now, numbered from 0. */
export interface Rows {
  length: number
  /** How many of the first records will not change any more, unless they are removed. */
  settled(): number
  /** Identifies the record at an index. A different record there has a different name. */
  nameAt(index: number): string | undefined
  /** The passage of each record in the range, or null for one without text. */
  passages(start: number, end: number): (Passage | null)[]
}

/** For each ref, the `memo` of its cached summary. Undefined if there is none for the ref's stamp. */
export type MemosOf = (refs: readonly HistoryRef[]) => unknown[]

export interface Codec<Ref extends HistoryRef = HistoryRef> {
  source: string
  /** As people write it: "Claude Code". */
  name: string
  /** What `detect` recognises, for the message when nothing is found. */
  lookedFor: string
  /** Where the tool keeps its stores, whether or not they exist. Each goes through the usual search. */
  defaultPlaces(host: Host): string[]
  /** Recognises a store. Must be cheap. A folder that is recognised is not searched further. */
  detect(place: Place): Store | null
  /**
   * An absent or empty store gives no histories, and one that is unreadable never hides the others. `host` is for
   * what is kept about them outside the store, such as a title. `memosOf` is for a source that must read a file to
   * find the histories in it.
   */
  list(store: Store, host?: Host, memosOf?: MemosOf): Promise<Ref[]>
  /** The histories in `store` of a working folder or document, by the tool's own rule. Asked once for each spelling. */
  lookUp(store: Store, working: Place, host?: Host, memosOf?: MemosOf): Promise<Ref[]>
  /** The ref with its stamp as it is now, or null when the history is gone. Cheap. */
  restamp(ref: Ref): Promise<Ref | null>
  /**
   * For a route from a store's `data` that lies outside each history's own path: the id of the only history that a
   * change there can concern, or null for none. Where it is undefined, the store is listed again.
   */
  ownerOf?(route: string): string | null | undefined
  /**
   * The tool's processes. Must be cheap, as it is called every second. Leaves out those whose state cannot be checked
   * on this machine.
   */
  processesIn?(store: Store): RecordedProcess[]
  /**
   * The regular files that hold this history: its records, its side files and the objects behind its snapshots. Never a
   * credential, and not its children's. A copy of the files of a history and its descendants reads as they do.
   */
  filesOf(ref: Ref): Promise<HistoryFile[]>
  /**
   * All that these histories, a family in one store, need of their shared files, and nothing of any other history. A
   * shared file is otherwise left out of a copy.
   */
  extractsOf?(refs: readonly Ref[]): Promise<Extract[]>
  /**
   * For a tool that copies content from its snapshots into its records: what a bundle holds in place of those files.
   * `isWithheld` takes a file's absolute path. With `isReported`, the bundle counts a withheld file among those that it
   * leaves out.
   */
  redactedFilesOf?(
    refs: readonly Ref[],
    isWithheld: (path: string, isReported?: boolean) => Promise<boolean>,
  ): Promise<Extract[]>
  /** Whole files of other histories that this one draws on. */
  borrowedFilesOf?(ref: Ref): Promise<string[]>
  /** How long the tool keeps the history by default. The tool's settings, which can hold keys, are not opened. */
  retentionOf?(ref: Ref): Retention | null
  /** Why the tool cannot resume a history from its files, once they are put back. */
  whyNoPutBack?(ref: Ref): string | null
  /** Much cheaper than `open` on a large history, and agrees with it. */
  summarize(ref: Ref, previous?: Summarized): Promise<Summarized>
  open(ref: Ref, options?: OpenOptions): Promise<SourceHistory>
  /** How the agent continues a conversation from an earlier node. Without it, a fork gets the files and a summary. */
  forker?: Forker<Ref>
  records?: RecordSearch
  /**
   * Makes the digest faster than opening the history would. It reads only what was added since `previous`, and may
   * modify `previous`. If that has edits, they are continued.
   */
  digest?(ref: Ref, withEdits: boolean, previous?: Digest): Promise<Digest>
  /** A fork holds copies of its source's calls that are not marked as inherited. */
  hasUnmarkedCopies?: boolean
  /** For a source whose records lie in a database: search without loading the graph, and index only the new ones. */
  rows?(ref: Ref): Rows
}
