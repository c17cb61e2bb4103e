// The state of the file log: the file or folder that it shows, and the selected change.
import { create } from 'zustand'
import type { LogEntry, LogTarget } from '../../shared/file-log.ts'
import { showPage } from '../app/pages.ts'
import { focusSoon } from '../ui/focus.ts'

interface Log {
  /** Null for the list of all changed files. */
  target: LogTarget | null
  /** The user opened or dropped this path. If no history changed it, they may have expected it to hold histories. */
  wasDropped: boolean
  /** The selected entry's id, from `logEntryId`. */
  picked: string | null
  filter: string
}

export const useLog = create<Log>(() => ({ target: null, wasDropped: false, picked: null, filter: '' }))

export const logEntryId = ({ key, node, path }: LogEntry): string => `${key} ${node} ${path}`

export function showLog(target: LogTarget | null, wasDropped = false): void {
  useLog.setState({ target, wasDropped, picked: null })
  showPage('log')
}

export function showChangedFiles(): void {
  showLog(null)
  focusSoon('changed-files-filter')
}
