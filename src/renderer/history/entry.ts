import type { LibraryEntry } from '../../shared/library.ts'
import { runningNode } from '../../shared/liveness.ts'
import { useLibrary } from '../library/store.ts'
import { type OpenHistoryState, useOpen } from './store.ts'

/** The open history as the library has it now: its title and status change as it runs. */
export function useOpenEntry(): LibraryEntry {
  const opened = useOpen(({ entry }) => entry)
  return useLibrary(({ entries }) => entries.get(opened.key)) ?? opened
}

export function currentEntryOf({ entry }: OpenHistoryState): LibraryEntry {
  return useLibrary.getState().entries.get(entry.key) ?? entry
}

/** The state of the step that is in progress. Undefined for every other step. */
export type StepActivity = 'running' | 'waiting' | undefined

export function useRunning(): { at(node: string): StepActivity } {
  const entry = useOpenEntry()
  const running = useOpen(({ info }) => runningNode(entry, info))
  return { at: (node) => (node === running ? (entry.waitingFor ? 'waiting' : 'running') : undefined) }
}
