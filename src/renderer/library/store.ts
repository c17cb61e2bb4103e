import { create } from 'zustand'
import type { LibraryChange, LibraryEntry, SourceInfo } from '../../shared/library.ts'
import { nearest } from '../../shared/nesting.ts'
import { call } from '../bridge.ts'
import type { LibraryFilter } from './rows.ts'

interface LibraryState {
  entries: ReadonlyMap<string, LibraryEntry>
  /** The runs that Home shows at launch, until the first entries arrive. They may be out of date. */
  lastListed: LibraryEntry[]
  sources: SourceInfo[]
  /** Every remembered place has been read. */
  isReady: boolean
  /** The place last opened, if it held no history. */
  emptyPlace: string | null
  filter: LibraryFilter
  /** The ids of the rows that the user has expanded or collapsed from their default state. */
  toggledIds: ReadonlySet<string>
}

export const NO_FILTER: LibraryFilter = { source: null, status: null, places: null, only: null }

export const useLibrary = create<LibraryState>(() => ({
  entries: new Map(),
  lastListed: [],
  sources: [],
  isReady: false,
  emptyPlace: null,
  filter: NO_FILTER,
  toggledIds: new Set(),
}))

let loading: Promise<void> = Promise.resolve()

export function loadLibrary(): Promise<void> {
  useLibrary.setState({ isReady: false })
  loading = call('library').then(({ entries, sources, ready }) =>
    useLibrary.setState({ entries: new Map(entries.map((entry) => [entry.key, entry])), sources, isReady: ready }),
  )
  return loading
}

/** Whether Home shows `lastListed` instead of the entries. */
export const showsLastListed = ({ entries, isReady, lastListed }: LibraryState): boolean =>
  !isReady && entries.size === 0 && lastListed.some(({ example }) => !example)

/** Resolves once the first entries have arrived. */
export const firstEntries = (): Promise<void> => loading

/** The `libraryReady` event can arrive before the entries do, so this waits for them. */
export async function noteLibraryReady(): Promise<void> {
  await loading
  useLibrary.setState({ isReady: true })
}

export function applyChange(change: LibraryChange): void {
  const entries = new Map(useLibrary.getState().entries)
  for (const key of change.removed) entries.delete(key)
  for (const entry of change.entries) entries.set(entry.key, entry)
  useLibrary.setState({ entries })
}

export function filterLibrary(change: Partial<LibraryFilter>): void {
  useLibrary.setState(({ filter }) => ({ filter: { ...filter, ...change } }))
}

/** The parent or child that `from` names by its id. */
export function relativeOf(from: LibraryEntry, id: string | null | undefined): LibraryEntry | undefined {
  const candidates = useLibrary
    .getState()
    .entries.values()
    .filter((entry) => entry.id === id)
  return nearest([...candidates], from)
}

export function sourceName(source: string): string {
  return useLibrary.getState().sources.find((info) => info.source === source)?.name ?? source
}
