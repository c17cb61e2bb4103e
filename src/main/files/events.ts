// The events that a history records about its files. A codec reports them in the order in which they happened on the
// disk.

import type { Edit, StatedEdit } from './edit.ts'
import type { SnapshotFile } from './snapshot.ts'
import type { Content } from './text-form.ts'
import type { TreeStore } from './trees/store.ts'

/** The record that an event comes from, and a label for it in messages. */
export interface EventOrigin {
  record: string
  label: string
  /** The history that made the tool call. Its tool remembers the content that it last saw; see `ModifiedExternally`. */
  actor?: string
  /** The record is a command, whose file changes the tool does not track. */
  isCommand?: boolean
  /** The user typed that command. */
  isUsers?: boolean
}

/** How likely it is that something changed a file without a record of it. */
export const RISK = {
  none: 0,
  /** Anything could have: a script ran, or the user had the turn. */
  possible: 1,
  /** A command names the file or its folder. Nothing is derived across it. */
  named: 2,
  /** A command was meant to change the file, or a later event shows different content. */
  likely: 3,
} as const
export type Risk = (typeof RISK)[keyof typeof RISK]

/** The whole file. Content is read when it is needed, and is null where it turns out not to be there. */
export interface FullContent {
  type: 'content'
  path: string
  content: 'absent' | (() => Content | null)
  /** Set where the tool stored the exact bytes. Equal names mean equal bytes. `damage` says why they are lost. */
  recorded?: { name: string; mode(): number | null; damage?: string; file?(): Omit<SnapshotFile, 'path'> }
  /** A commit of the run changed the file to this content; see `GitObservations`. */
  isCommitted?: boolean
  /** The file has just been removed, perhaps with its folder. */
  isRemoval?: boolean
  /** The file has just been written, and the write preserved these traits. */
  keeps?: readonly ('bom' | 'endings' | 'mode')[]
  /** The write preserves uniform line endings, but converts mixed ones to CRLF. */
  convertsMixedEndings?: boolean
}

/** What a recording knows about the time since its previous snapshot. */
export interface Meanwhile {
  /** The files changed at a time when none of the history's calls was running. */
  isIdle?: boolean
  /** The calls that other sessions ran in the same folder, each with the hashes of its own snapshots if it has them. */
  otherCalls: readonly { before?: string; after?: string }[]
}

/** Every file below the folder `path` at once, as a snapshot repository or a recording holds them. */
export interface TreeSnapshot {
  type: 'tree'
  path: string
  /** The hash of the folder's tree. The store may no longer hold that tree, or only part of it. */
  hash: string
  store: TreeStore
  /** A folder below `path`, where only that part of the tree is up to date. */
  within?: string
  /** A tree of the whole disk at the same moment. It lists only what running calls named outside `path`. */
  outside?: { path: string; hash: string }
  /** Set where a hook took the snapshot at the start or the end of a call. `batch` is the index of the call's batch. */
  hook?: { batch: number; edge: 'start' | 'end' }
  meanwhile?: Meanwhile
  /** The snapshot was matched to its step by timestamps alone. */
  isByTime?: boolean
}

/** A change. Without `edit`, or where that gives null, nothing can be derived across it. */
export interface Change {
  type: 'change'
  path: string
  edit?(): Edit | null
  /** The edit as the call states it, for use where the file's content is unknown. */
  stated?(): StatedEdit | null
  /** The file was moved here from that path. */
  movedFrom?: string
  /** The file was copied here from that path. */
  copiedFrom?: string
  /** With `movedFrom` or `copiedFrom`: the content is exactly that of the source. */
  keepsContent?: boolean
  /** The tool saw that the file changed during the call or step. Someone else may have changed it. */
  isObserved?: boolean
  /** The tool calls it a new file, but would have written over an old one without saying so. */
  mayCreate?: boolean
  /** The line endings of the lines that the edit replaced, if it records them. */
  endings?: 'lf' | 'crlf'
  /** The edit's new lines may end in LF whatever the other lines do. */
  mayMixEndings?: boolean
  /** What the edit does to a file with mixed line endings is not known. */
  needsUniformEndings?: boolean
  /** The file had a UTF-8 BOM, and the edit removed it. */
  dropsBom?: boolean
}

/** A read of part of the file. `fits` tests whether a whole text is consistent with it. */
export interface PartialRead {
  type: 'partial-read'
  path: string
  fits(text: string): boolean
  /** The file was read in order to be copied or moved to this path, which is the next event. */
  copiedTo?: string
}

/** The actor's tool reported that the file had changed since the tool last saw it. */
export interface ModifiedExternally {
  type: 'modified-externally'
  path: string
  /** The tool has then read it again. */
  isReadAgain?: boolean
}

/** The file, or the folder with all in it, is gone. */
export interface Removal {
  type: 'removal'
  path: string
  isFile: boolean
}

/** A file or folder was copied or moved to `target`, or into it if that was a folder. */
export interface SureTransfer {
  source: string
  target: string
  isMove: boolean
  /** What the command itself shows the target to be: an existing folder, or the new name of a file. */
  targetIs?: 'folder' | 'file'
  /** The source's name is that of a file. */
  isFileName: boolean
  /** The temporary names that the source had on its way. */
  via: string[]
}

export type NewMode = number | 'executable' | 'not executable'

/** Something may have changed the file at `path` or those below it; '' is everywhere. */
export interface PossibleWrite {
  type: 'possible-write'
  path: string
  /** Limits the write to paths with this suffix, and what lies below them. `mayReach` applies all three limits. */
  suffix?: string
  /** Limits it to paths that continue with this prefix after `path` and a slash. */
  prefix?: string
  /** Limits it to paths that many levels below `path`. */
  depth?: number
  risk: Risk
  /** `path` is surely a file, and so worth naming even if nothing else does. */
  isFile?: boolean
  /** The command replaces the file with its own output. */
  isOutput?: boolean
  /** Limits the write to files that have an earlier event, as when a tool rewinds the files that it has changed. */
  onlyKnownFiles?: boolean
  /** Files that the write does not apply to, because other events describe their changes. */
  except?: ReadonlySet<string>
  /**
   * Set for a git command that brings content from existing commits, such as `merge` or `checkout`. A `safe` one stops
   * rather than destroy uncommitted work; a `forced` one does not.
   */
  git?: 'safe' | 'forced'
  /** Set where a move may have put a file or folder at `path`: its source, or '' if the command does not spell it out. */
  movedFrom?: string
  /** The same for a copy whose source is spelled out. */
  copiedFrom?: string
  /** The command was started with `&`, so it may write at any later moment. */
  isDetached?: boolean
  /** Only the mode may change. The risk, which is that to the content, is then `none`. */
  changesMode?: boolean
  /** With `changesMode`, where the command surely succeeded: the mode of `path` itself, not of the files below it. */
  newMode?: NewMode
  /** Set where `cp` or `mv` surely succeeded. `withTransfers` works out which files went where. */
  transfer?: SureTransfer
  /** Replaces the default explanation, which names the event's origin. */
  why?: string
}

export const USERS_TURN: PossibleWrite = {
  type: 'possible-write',
  path: '',
  risk: RISK.possible,
  why: 'it may have been changed by hand',
}

/** Paths come from `resolvePath`. */
export type FileEvent = FullContent | TreeSnapshot | Change | PartialRead | ModifiedExternally | Removal | PossibleWrite

/** `at` is a tick of the `EventIndex` clock. */
export type Dated<T extends FileEvent> = T & { at: number; by: EventOrigin }

/** An event that concerns one file. A removal is held as the content "absent". */
export type DatedFileEvent = Dated<FullContent> | Dated<Change> | Dated<PartialRead> | Dated<ModifiedExternally>

export type DatedEvent = DatedFileEvent | Dated<PossibleWrite> | Dated<TreeSnapshot>
