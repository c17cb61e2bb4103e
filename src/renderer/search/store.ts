// Search over every history.
import { create } from 'zustand'
import { messageOf } from '../../shared/errors.ts'
import type { Events } from '../../shared/ipc.ts'
import type { Hit, SearchFilter, SearchOutcome } from '../../shared/library.ts'
import { show, useLayout } from '../app/layout.ts'
import { call } from '../bridge.ts'
import { currentHistory, moveTo, openHistory, setRange } from '../history/store.ts'
import { setFindQuery } from './find.ts'

interface Search {
  query: string
  filter: SearchFilter
  /** The query that `hits` answer. The last one's hits stay until the next has some, or ends. */
  found: { id: number; query: string; hits: Hit[] }
  /** Null while searching. */
  outcome: SearchOutcome | null
}

export const useSearch = create<Search>(() => ({
  query: '',
  filter: {},
  found: { id: 0, query: '', hits: [] },
  outcome: { truncated: false, failures: [] },
}))

let lastId = 0

export function addHits({ id, hits }: Events['hits']): void {
  if (id !== lastId) return
  useSearch.setState(({ found, query }) => ({
    found: { id, query, hits: found.id === id ? [...found.hits, ...hits] : hits },
  }))
}

export async function search(change: Partial<Pick<Search, 'query' | 'filter'>>): Promise<void> {
  const id = ++lastId
  useSearch.setState({ ...change, outcome: null })
  const { query, filter } = useSearch.getState()
  const outcome = await call('search', id, query, filter).catch((error: unknown) => ({
    truncated: false,
    failures: [messageOf(error)],
  }))
  addHits({ id, hits: [] })
  if (id === lastId) useSearch.setState({ outcome })
}

export async function openHit({ key, node, inNotes }: Hit): Promise<void> {
  if (useLayout.getState().steps !== 'conversation') show({ inspector: 'detail' })
  if (currentHistory()?.info.key !== key) {
    await openHistory(key, node ?? undefined)
  } else if (node !== null) {
    setRange(null)
    await moveTo({ moment: node })
  }
  if (node !== null && !inNotes) setFindQuery(useSearch.getState().found.query, true)
}
