import type { LibraryEntry } from '../../shared/library.ts'
import { runningNode } from '../../shared/liveness.ts'
import { useLibrary } from '../library/store.ts'
import { type Open, useOpen } from './store.ts'

/** The open history as the library has it now: its title and status change as it runs. */
export function useOpenEntry(): LibraryEntry {
  const opened = useOpen(({ entry }) => entry)
  return useLibrary(({ entries }) => entries.get(opened.key)) ?? opened
}

export function entryNow({ entry }: Open): LibraryEntry {
  return useLibrary.getState().entries.get(entry.key) ?? entry
}

/** For the step that is under way. */
export type Doing = 'running' | 'waiting' | undefined

export function useRunning(): { at(node: string): Doing } {
  const entry = useOpenEntry()
  const running = useOpen(({ info }) => runningNode(entry, info))
  return { at: (node) => (node === running ? (entry.waitingFor ? 'waiting' : 'running') : undefined) }
}
