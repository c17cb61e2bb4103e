import { create } from 'zustand'
import type { LogEntry } from '../../shared/file-log.ts'

interface Log {
  /** The selected entry's id, from `logEntryId`. */
  picked: string | null
  view: 'changes' | 'blame'
  /** The filter of the list of changed files. */
  filter: string
}

export const useLog = create<Log>(() => ({ picked: null, view: 'changes', filter: '' }))

export const logEntryId = ({ key, node, path }: Pick<LogEntry, 'key' | 'node' | 'path'>): string =>
  `${key} ${node} ${path}`
