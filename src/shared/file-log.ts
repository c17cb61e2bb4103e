// Every change that the library's histories made to one file or folder.
import type { Change } from './views.ts'

/** `path` is absolute, or relative to any project. With `key` it is as that history's snapshots give it. */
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
  /** As its history's snapshots give it. */
  path: string
  /** Absolute, where the history tells. */
  file: string
  /** Of the call or the version. */
  label: string
  prompt: { node: string; label: string } | null
  /** A command was made to change it, and the record does not show whether it did. */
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
  /** Of the last change. */
  time: number | null
  isDeleted: boolean
}
