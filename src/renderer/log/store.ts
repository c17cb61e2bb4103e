// Whose changes the log shows, and which of them.
import { create } from 'zustand'
import type { LogEntry, LogTarget } from '../../shared/file-log.ts'
import { showPage } from '../app/pages.ts'
import { focusSoon } from '../ui/focus.ts'

interface Log {
  /** Null for the list of all changed files. */
  target: LogTarget | null
  /** It was opened as a place, so if nothing changed it the user may have taken it for a store. */
  wasDropped: boolean
  /** See `nameOf`. */
  picked: string | null
  filter: string
}

export const useLog = create<Log>(() => ({ target: null, wasDropped: false, picked: null, filter: '' }))

export const nameOf = ({ key, node, path }: LogEntry): string => `${key} ${node} ${path}`

export function showLog(target: LogTarget | null, wasDropped = false): void {
  useLog.setState({ target, wasDropped, picked: null })
  showPage('log')
}

export function showChangedFiles(): void {
  showLog(null)
  focusSoon('changed-files-filter')
}
