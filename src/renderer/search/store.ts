// Search over every history.
import { create } from 'zustand'
import { messageOf } from '../../shared/errors.ts'
import type { Events } from '../../shared/ipc.ts'
import type { Hit, SearchFilter, SearchOutcome } from '../../shared/library.ts'
import { call } from '../bridge.ts'
import { showComment } from '../changes/store.ts'
import { setFindQuery } from '../history/find.ts'
import { moveTo, openHistory, setRange, useHistory } from '../history/store.ts'
import { showStep } from '../shell/layout.ts'

interface Search {
  query: string
  filter: SearchFilter
  /** The hits on screen, and their query. The previous search's hits stay until the next one finds some or ends. */
  results: { id: number; query: string; hits: Hit[] }
  /** Null while searching. `error` is set if the search as a whole failed. */
  outcome: (SearchOutcome & { error?: string }) | null
}

export const useSearch = create<Search>(() => ({
  query: '',
  filter: {},
  results: { id: 0, query: '', hits: [] },
  outcome: { truncated: false, failures: [] },
}))

let lastId = 0

export function addHits({ id, hits }: Events['hits']): void {
  if (id !== lastId) return
  useSearch.setState(({ results, query }) => ({
    results: { id, query, hits: results.id === id ? [...results.hits, ...hits] : hits },
  }))
}

export async function search(change: Partial<Pick<Search, 'query' | 'filter'>>): Promise<void> {
  const id = ++lastId
  useSearch.setState({ ...change, outcome: null })
  const { query, filter } = useSearch.getState()
  const outcome = await call('search', id, query, filter).catch((error: unknown) => ({
    truncated: false,
    failures: [],
    error: messageOf(error),
  }))
  addHits({ id, hits: [] })
  if (id === lastId) useSearch.setState({ outcome })
}

export async function openHit({ key, node, inNotes, comment }: Hit): Promise<void> {
  showStep()
  const { open, opening } = useHistory.getState()
  if (opening !== null || open?.info.key !== key) {
    if (!(await openHistory(key, node ?? undefined))) return
  } else if (node !== null) {
    setRange(null)
    await moveTo({ moment: node })
  }
  if (comment) showComment(comment)
  if (node !== null && !inNotes) setFindQuery(useSearch.getState().results.query, true)
}
