// What a history can tell of its files. A codec reports these in the order in which they happened on the disk.

import type { Edit, StatedEdit } from './edit.ts'
import type { ChangeAuthor, SnapshotFile } from './snapshot.ts'
import type { Content } from './text-form.ts'
import type { TreeStore } from './trees/store.ts'

/** The record that gives a piece of evidence, and how to call it in a sentence. */
export interface EventOrigin {
  record: string
  label: string
  /** The history whose own tool call this is. Such a tool remembers what it saw; see `Alarm`. */
  actor?: string
  /** It is a command, of whose changes the tool does not learn. */
  isCommand?: boolean
}

/** How likely it is that something changed a file unseen. */
export const RISK = {
  none: 0,
  /** Anything could have: a script ran, or the user had the turn. */
  possible: 1,
  /** A command names the file or its folder. Nothing is derived across it. */
  named: 2,
  /** A command was made to change it, or later evidence differs. */
  likely: 3,
} as const
export type Risk = (typeof RISK)[keyof typeof RISK]

/** The whole file. Content is read when it is needed, and is null where it turns out not to be there. */
export interface FullContent {
  type: 'content'
  path: string
  content: 'absent' | (() => Content | null)
  /** Set where the tool stored the very bytes. Equal names mean equal bytes. `damage` says why they are lost. */
  recorded?: { name: string; mode(): number | null; damage?: string; file?(): Omit<SnapshotFile, 'path'> }
  /** It has just been removed, perhaps with its folder. */
  isRemoval?: boolean
  /** It has just been written, and these traits are as they were before. */
  keeps?: readonly ('mark' | 'endings' | 'mode')[]
  /** Although it keeps its endings, mixed ones have all become CRLF. */
  convertsMixedEndings?: boolean
}

/** Every file below the folder `path` at once, as a snapshot repository or a recording holds them. */
export interface TreeSnapshot {
  type: 'tree'
  path: string
  /** Of the folder's own tree. The store may no longer hold it, or only part of it. */
  hash: string
  store: TreeStore
  /** A folder below `path`, where only that part of the tree is up to date. */
  within?: string
  /** Who made the changes since the last sighting, where it was surely not just the agent's calls. */
  doer?: ChangeAuthor
  /** Only the clocks tie it to its step. */
  isByTime?: boolean
}

/** A change. Without `edit`, or where that gives null, nothing can be derived across it. */
export interface Change {
  type: 'change'
  path: string
  edit?(): Edit | null
  /** As the call states it, for where the content is not known. */
  stated?(): StatedEdit | null
  /** It was moved here from that path. */
  movedFrom?: string
  /** With `movedFrom`: it has just the content that was there. */
  keepsContent?: boolean
  /** The tool calls it a new file, but would have written over an old one without saying so. */
  mayCreate?: boolean
  /** Those of the lines that the edit found, where it records them. */
  endings?: 'lf' | 'crlf'
  /** Its new lines may end in LF whatever the others do. */
  mayMixEndings?: boolean
}

/** Part of the file. */
export interface PartialRead {
  type: 'partial-read'
  path: string
  fits(text: string): boolean
}

/** The actor's tool found the file other than as it had last seen it. */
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

/** Something may have changed the file at `path` or those below it; '' is everywhere. */
export interface PossibleWrite {
  type: 'possible-write'
  path: string
  /** Only the paths that end so. */
  suffix?: string
  risk: Risk
  /** `path` is surely a file, and so worth naming even if nothing else does. */
  isFile?: boolean
  /** Only the files of which there is earlier evidence, as when a tool puts back those that it has changed. */
  onlyKnownFiles?: boolean
  /** Files that are known otherwise. */
  except?: ReadonlySet<string>
  /** In place of the usual sentence, which blames the witness. */
  why?: string
}

/** Paths come from `resolvePath`. */
export type FileEvent = FullContent | TreeSnapshot | Change | PartialRead | ModifiedExternally | Removal | PossibleWrite

/** `at` is a tick of the ledger's clock. */
export type Dated<T extends FileEvent> = T & { at: number; by: EventOrigin }

/** An event that concerns one file. A removal is held as the content "absent". */
export type DatedFileEvent = Dated<FullContent> | Dated<Change> | Dated<PartialRead> | Dated<ModifiedExternally>

export type DatedEvent = DatedFileEvent | Dated<PossibleWrite> | Dated<TreeSnapshot>
