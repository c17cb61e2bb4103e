// Every change that the library's histories made to one file or folder.
import type { Change } from './views.ts'

/** `path` is absolute, or relative to any project. With `key`, it is spelled as in that history's snapshots. */
export interface LogTarget {
  path: string
  key?: string
}

export interface LogEntry {
  key: string
  node: string
  time: number | null
  /** `modified` also where it is not known whether the file was there before. */
  change: Change
  /** The path as it is spelled in the history's snapshots. */
  path: string
  /** The absolute path, if the history records enough to work it out. */
  file: string
  /** The label of the tool call or document version that made the change. */
  label: string
  prompt: { node: string; label: string } | null
  /** A shell command was meant to change the file, but the history does not show whether it did. */
  unsure: boolean
}

export interface FileLog {
  /** The file or folder. */
  path: string
  /** Newest first. */
  entries: LogEntry[]
  /** Why some histories could not be read. */
  failures: string[]
}

export interface ChangedPath {
  file: string
  changes: number
  /** The time of the last change. */
  time: number | null
  isDeleted: boolean
}
