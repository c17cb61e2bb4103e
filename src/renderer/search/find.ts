// Find-in-history: the query, and the rows of the open history that hold it.
import { create } from 'zustand'
import { literalPattern } from '../../shared/searchable.ts'
import { call } from '../bridge.ts'
import { currentHistory, moveTo, setRange } from '../history/store.ts'

interface Find {
  isOpen: boolean
  query: string
  pattern: RegExp | null
  /** Ascending. Null until the query is answered. */
  matches: ReadonlySet<number> | null
  /** Grows with each answer, since the timeline marks the matches. */
  revision: number
}

export const useFind = create<Find>(() => ({ isOpen: false, query: '', pattern: null, matches: null, revision: 0 }))

let lastAsked = 0
let answered: Promise<void> = Promise.resolve()

export function setFindQuery(query: string): void {
  useFind.setState({ isOpen: true, query, pattern: query === '' ? null : literalPattern(query) })
}

export function refreshMatches(key: string, query: string): void {
  const asked = ++lastAsked
  answered = call('find', key, query)
    // A history that was closed meanwhile has no matches.
    .catch(() => [])
    .then((rows) => {
      if (asked === lastAsked)
        useFind.setState(({ revision }) => ({ matches: query === '' ? null : new Set(rows), revision: revision + 1 }))
    })
}

export function closeFind(): void {
  const open = currentHistory()
  useFind.setState({ isOpen: false, query: '', pattern: null, matches: null })
  if (open) refreshMatches(open.info.key, '')
}

/** Wraps round at either end. */
export async function walkMatches(direction: 1 | -1): Promise<void> {
  await answered
  const rows = [...(useFind.getState().matches ?? [])]
  if (direction < 0) rows.reverse()
  if (rows.length === 0) return
  setRange(null)
  await moveTo(({ row: from }) => ({ row: rows.find((row) => (row - from) * direction > 0) ?? (rows[0] as number) }))
}
