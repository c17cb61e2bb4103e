import { create } from 'zustand'
import type { LogEntry } from '../../shared/file-log.ts'

interface Log {
  /** The selected entry's id, from `logEntryId`. */
  picked: string | null
  /** The filter of the list of changed files. */
  filter: string
}

export const useLog = create<Log>(() => ({ picked: null, filter: '' }))

export const logEntryId = ({ key, node, path }: LogEntry): string => `${key} ${node} ${path}`
