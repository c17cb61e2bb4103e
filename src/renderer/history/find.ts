// Find-in-history: the query, and the rows of the open history that hold it.

import { create } from 'zustand'
import { literalPattern, wordsIn } from '../../shared/searchable.ts'
import { call } from '../bridge.ts'
import { showFailure } from '../shell/messages.ts'
import { currentHistory, moveTo, setRange, useHistory } from './store.ts'

interface Find {
  isOpen: boolean
  query: string
  /** The query came from a search of every history, and is matched the same way: as words in any order. */
  asWords: boolean
  pattern: RegExp | null
  /** The matching rows, in ascending order. Null until the results arrive. */
  matches: ReadonlySet<number> | null
  /** Increases with each result, so that the timeline fetches its match markers again. */
  revision: number
}

const CLOSED = { isOpen: false, query: '', asWords: false, pattern: null, matches: null }

export const useFind = create<Find>(() => ({ ...CLOSED, revision: 0 }))

useHistory.subscribe(({ open }, before) => {
  if (open?.entry.id !== before.open?.entry.id) useFind.setState(CLOSED)
})

let lastRequestId = 0
let matchesLoaded: Promise<void> = Promise.resolve()

export function setFindQuery(query: string, asWords = false): void {
  const terms = asWords ? wordsIn(query) : [query]
  useFind.setState({ isOpen: true, query, asWords, pattern: terms[0] ? literalPattern(...terms) : null })
}

export function refreshMatches(key: string, query: string): void {
  const requestId = ++lastRequestId
  const isWanted = (): boolean => requestId === lastRequestId && currentHistory()?.info.key === key
  function show(rows: number[] | null): void {
    if (isWanted())
      useFind.setState(({ revision }) => ({
        matches: rows && query !== '' ? new Set(rows) : null,
        revision: revision + 1,
      }))
  }
  matchesLoaded = call('find', key, query, useFind.getState().asWords).then(show, (error: unknown) => {
    show(null)
    if (isWanted() && query !== '') showFailure(error)
  })
}

export function closeFind(): void {
  const open = currentHistory()
  useFind.setState(CLOSED)
  if (open) refreshMatches(open.info.key, '')
}

/** Moves to the next or previous match, wrapping around at either end. */
export async function walkMatches(direction: 1 | -1): Promise<void> {
  await matchesLoaded
  const rows = [...(useFind.getState().matches ?? [])]
  if (direction < 0) rows.reverse()
  if (rows.length === 0) return
  setRange(null)
  await moveTo(({ row: from }) => ({ row: rows.find((row) => (row - from) * direction > 0) ?? (rows[0] as number) }))
}
