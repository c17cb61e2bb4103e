// The files of a history at one moment.
import type { Origin } from '../../shared/model.ts'
import type { FileDoubt } from '../../shared/views.ts'

import type { StatedEdit } from './edit.ts'

/** A call that changed a file, or ran a command that was meant to. */
export interface RecordedChange {
  record: string
  label: string
  /** False for a command that was made to change the file, where nothing shows whether it did. */
  isCertain?: boolean
  stated?(): StatedEdit | null
  movedFrom?: string
  mayCreate?: boolean
}

export interface SnapshotFile {
  /** Relative to the project with `/` separators, or absolute when outside it. Untrusted. */
  path: string
  /** `absent`: known not to exist at that moment, so restoring deletes it. */
  kind: 'file' | 'symlink' | 'absent'
  /** Equal versions mean equal bytes. A content hash where the source has one. */
  version: string
  /** The kind of hash that `version` is, if it is one. Different hashes of one kind mean different bytes. */
  hashing?: string
  /** The length of its text with LF endings, where that is known without reading it. */
  textLength?: number
  origin: Origin
  /** Permission bits, or null where the source records none. */
  mode: number | null
  /** Set where `mode` is null although a command of the history may have changed it. A sentence that says so. */
  modeWarning?: string
  /** The tool's own bookkeeping rather than the user's work. */
  harness?: boolean
  /** Set where this is the file as it was seen at another step, and something may have changed it in between. */
  doubt?: FileDoubt
  /**
   * Set where the content was replayed from edits and nothing confirms it, so that the file may never have had it. Tests
   * whether a file's present bytes do confirm it.
   */
  isReplayConfirmedBy?(disk: Buffer): boolean
  /** Differs between two moments when a recorded call changed the file, or ran a command that was meant to. */
  lastChange?: number
  /** The calls that changed it after the moment whose `lastChange` is given, oldest first. */
  changesSince?(lastChange: number): RecordedChange[]
  /** The tick of the snapshot or the observation that the content comes from. */
  seenAt?: number
  /** Why its stored bytes are known to be lost. `read` then refuses with this sentence. */
  damage?: string
  /** An ignored file that a recording holds. Its content must not leave this machine. */
  isPrivate?: boolean
  /** The history never changes the file, so any difference on disk is probably someone else's work. */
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
  /** The file is known to exist. */
  exists: boolean
  /** The content's hash, where a tree lists the file but its blob is lost. */
  version?: string
  lastChange: number
  changesSince?(lastChange: number): RecordedChange[]
}

export interface Snapshot {
  files: SnapshotFile[]
  unknown?: UnknownFile[]
  /** Every file is listed. Otherwise one that is not is unknown, not absent. */
  whole: boolean
}

export function narrowed({ files, unknown, whole }: Snapshot, only: string): Snapshot {
  const isWanted = ({ path }: { path: string }): boolean => path === only
  return { files: files.filter(isWanted), unknown: unknown?.filter(isWanted), whole }
}

export function fileIn(snapshot: Snapshot | null, path: string): SnapshotFile | undefined {
  return snapshot?.files.find((file) => file.path === path)
}

export function existing(file: SnapshotFile | undefined): SnapshotFile | undefined {
  return file?.kind === 'absent' ? undefined : file
}

export function isExecutable(file: SnapshotFile): boolean {
  return ((file.mode ?? 0) & 0o100) !== 0
}

/** Why a file on disk should not be replaced. Unless that is certain, the user can overrule it. */
export interface Objection {
  reason: string
  isCertain: boolean
}
