// What a source must provide. Everything above the codecs works through these types alone.
import type { HistoryGraph, HistorySummary, NodeBody, NodeKind, Origin, RawRecord, Replay } from '../../shared/model.ts'

/** Whose stores to look for. Codecs never read `process.env` or the home folder themselves. */
export interface Host {
  env: Readonly<Record<string, string | undefined>>
  home: string
  platform: NodeJS.Platform
}

/** A file or folder that was opened, or met while searching one. `path` is absolute, with symlinks resolved. */
export interface Place {
  path: string
  /** The names in the folder, litter aside; null for a file. */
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
}

/** Enough to find a history again. Plain JSON, since it crosses threads; a codec may add fields of its own. */
export interface HistoryRef {
  source: string
  id: string
  /** Its main file or folder. With `source` and `id`, the same however the store was reached. */
  path: string
  /** Changes whenever the history does. Cheap: made from sizes and times, never from content. */
  stamp: string
}

export interface Summarized {
  summary: HistorySummary
  /** The status is `interrupted` only because the record stops: a run still going would look the same. */
  openEnded: boolean
  /** Plain JSON that comes back in `previous`, to avoid reading the same bytes again. */
  memo?: unknown
}

export interface SnapshotFile {
  /** Relative to the project with `/` separators, or absolute when outside it. Untrusted. */
  path: string
  /** `absent`: known not to exist at that moment, so restoring deletes it. */
  kind: 'file' | 'symlink' | 'absent'
  /** Equal versions mean equal bytes. A content hash where the source has one. */
  version: string
  origin: Origin
  /** Permission bits, or null where the source records none. */
  mode: number | null
  /** The tool's own bookkeeping rather than the user's work. */
  harness?: boolean
  /** The exact bytes (a symlink's target), hash checked. Throws a `Refusal` that names what is missing or wrong. */
  read(): Promise<Buffer>
}

export interface Snapshot {
  files: SnapshotFile[]
  /** Every file is listed. Otherwise one that is not is unknown, not absent. */
  whole: boolean
}

export interface Snapshots {
  /** One or two sentences on what the source cannot know about files. */
  caveat: string
  /** The folder that an in-place restore writes to, as recorded. Null where the user must choose one. */
  root: string | null
  /** `moment` is a node id or an alias. Null where nothing is recorded for it. */
  at(moment: string): Promise<Snapshot | null>
  /** Only for a source that knows more of the state before a node than its parent's snapshot tells. */
  before?(node: string): Promise<Snapshot | null>
  /** Only for a source whose `at` is the state before a node ran: the state after. */
  after?(node: string): Promise<Snapshot | null>
  /** Why the file with these bytes must not be replaced, or null. */
  refuseTarget?(current: Buffer): string | null
  /** A command to suggest once `target` has been restored. */
  followUp?(target: string): string[]
}

export interface OpenHistory {
  graph: HistoryGraph
  /** Never throws on damage: what cannot be read becomes a note. */
  body(node: string): Promise<NodeBody>
  raw(node: string): Promise<RawRecord[]>
  /** Absent where the source keeps no files. */
  snapshots?: Snapshots
  /** Turns a source's own spelling (a revspec) into a node id. Throws a `Refusal` that says why not. */
  resolve?(spelling: string): string
  /** Null for a node that is not a model call. */
  replay?(node: string): Promise<Replay | null>
  /** Checks every object that the records name; yields the problems beyond `graph.problems`, a batch at a time. */
  verify?(): AsyncIterable<Verified>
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
}

/** For a source whose `ref.path` is JSON Lines with records that stand alone: search without loading the graph. */
export interface RecordSearch {
  /** Gives the function that reads one parsed line of that history. */
  passages(ref: HistoryRef): (record: unknown) => Passage | null
  /** Bytes that occur in every line whose passage holds text from outside that line. */
  outsideMarker: string
  /** Every word that passages add to those of their lines, as in a label. */
  ownWords: string
}

export interface Codec<Ref extends HistoryRef = HistoryRef> {
  source: string
  /** As people write it: "Claude Code". */
  name: string
  /** What `detect` recognises, for the message when nothing is found. */
  lookedFor: string
  /** Where the tool keeps its stores, whether or not they exist. Each goes through the usual search. */
  defaultPlaces(host: Host): string[]
  /** Cheap. A folder that is claimed is not searched further. */
  detect(place: Place): Store | null
  /** An absent or empty store gives no histories, and one that is unreadable never hides the others. */
  list(store: Store): Promise<Ref[]>
  /** The histories in `store` of a working folder or document, by the tool's own rule. */
  lookUp(store: Store, working: Place): Promise<Ref[]>
  /** The ref with its stamp as it is now, or null when the history is gone. Cheap. */
  restamp(ref: Ref): Promise<Ref | null>
  /** Much cheaper than `open` on a large history, and agrees with it. */
  summarize(ref: Ref, previous?: Summarized): Promise<Summarized>
  open(ref: Ref, options?: OpenOptions): Promise<OpenHistory>
  records?: RecordSearch
}
