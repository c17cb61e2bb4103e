// The files of a history at one moment.
import type { Origin } from '../../shared/model.ts'
import type { Coverage } from '../../shared/recording.ts'
import type { FileDoubt, Side } from '../../shared/views.ts'
import type { HistoryEvents } from './derived-snapshots.ts'
import type { StatedEdit } from './stated.ts'

/** A call that changed a file, or was made to. */
export interface RecordedChange {
  record: string
  label: string
  stated?(): StatedEdit | null
  movedFrom?: string
  mayCreate?: boolean
}

/** `outside` the agent's calls, or `either` this agent or another that had a call running in the same folder. */
export type ChangeAuthor = 'outside' | 'either'

/** One change of a file, from one whole tree to the next. */
export interface TreeChange {
  doer: ChangeAuthor | undefined
  /** Undefined where its content is not known. */
  sides(): [before: SnapshotFile | undefined, after: SnapshotFile | undefined]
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
  /** Set where this is the file as it was seen at another step, and something may have changed it in between. */
  doubt?: FileDoubt
  /** Differs between two moments when a recorded call changed the file, or was made to. */
  lastChange?: number
  /** The calls that changed it after the moment whose `lastChange` is given, oldest first. */
  changesSince?(lastChange: number): RecordedChange[]
  /** As `changesSince`, by the trees of a recording. */
  recordedSince?(lastChange: number): TreeChange[]
  /** An ignored file that a recording holds. Its content must not leave this machine. */
  isPrivate?: boolean
  /** The history does not change it, so what differs on disk is probably someone else's work. */
  isUntouched?: boolean
  /** The exact bytes (a symlink's target), hash checked. Throws a `Refusal` that names what is missing or wrong. */
  read(): Promise<Buffer>
  /**
   * Only where the history holds the text but not its line endings or encoding: the bytes with those taken from
   * `disk` where nothing better is known, and a sentence that says what was assumed.
   */
  readLike?(disk: Buffer | null): { bytes: Buffer; note?: string }
}

/** A file that the history touches, but whose content it does not hold at this moment. */
export interface UnknownFile {
  path: string
  reason: string
  /** It is known to exist. */
  exists: boolean
  /** As a known file's, where a tree gives the hash of content that is lost. */
  version?: string
  lastChange: number
  changesSince?(lastChange: number): RecordedChange[]
  recordedSince?(lastChange: number): TreeChange[]
}

export interface Snapshot {
  files: SnapshotFile[]
  unknown?: UnknownFile[]
  /** Every file is listed. Otherwise one that is not is unknown, not absent. */
  whole: boolean
}

/** A node id or an alias, and which side of it. */
export type Moment = [moment: string, side: Side]

export type Ends = [before: Snapshot | null, after: Snapshot | null]

export interface Snapshots {
  /** One or two sentences on what the source cannot know about files. */
  caveat: string
  /** The folder that an in-place restore writes to, as recorded. Null where the user must choose one. */
  root: string | null
  /** Without a `root`: the folder that holds the agents' own working copies of the project, one in each subfolder. */
  worktrees?: string
  /** The side that a node stands for when the user names none. */
  usualSide: Side
  /**
   * The files just before or just after `moment`, a node id or an alias. Null where nothing is recorded for it.
   * With `only`, a path as snapshots give it, the others may be left out.
   */
  at(moment: string, side: Side, only?: string): Promise<Snapshot | null>
  /** Every path that differs between two moments, and maybe others. Without it, or given null, all are compared. */
  changedBetween?(from: Moment, to: Moment): Promise<string[] | null>
  /** Only where work can go on outside the nodes, as a child's does: `around` all of it. */
  ends?(): Promise<Ends>
  /** As `at` for both moments, but files that do not differ may be left out. */
  around?(from: Moment, to: Moment): Promise<Ends>
  /** Whether the file had these bytes at any moment. Without it, every node's snapshot is looked through. */
  holds?(path: string, bytes: Buffer): Promise<boolean>
  /** The evidence, where these are an account of it. */
  share?(): Promise<HistoryEvents>
  /** Null where the recorder has nothing of the history. */
  coverage?(): Promise<Coverage | null>
  /** Why the file with these bytes must not be replaced, or null. */
  refuseTarget?(current: Buffer): string | null
  /** A command to suggest once `target` has been restored. */
  followUp?(target: string): string[]
}
