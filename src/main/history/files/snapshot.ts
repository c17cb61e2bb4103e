// The files of a history at one moment.
import type { Origin } from '../../../shared/model.ts'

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
