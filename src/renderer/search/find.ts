// Find-in-history: the query, and the rows of the open history that hold it.
import { create } from 'zustand'
import { literalPattern, wordsIn } from '../../shared/searchable.ts'
import { call } from '../bridge.ts'
import { currentHistory, moveTo, setRange, useHistory } from '../history/store.ts'

interface Find {
  isOpen: boolean
  query: string
  /** It came from a search of every history, and is taken as that was. */
  asWords: boolean
  pattern: RegExp | null
  /** Ascending. Null until the query is answered. */
  matches: ReadonlySet<number> | null
  /** Grows with each answer, since the timeline marks the matches. */
  revision: number
}

const CLOSED = { isOpen: false, query: '', asWords: false, pattern: null, matches: null }

export const useFind = create<Find>(() => ({ ...CLOSED, revision: 0 }))

useHistory.subscribe(({ open }, before) => {
  if (open?.entry.id !== before.open?.entry.id) useFind.setState(CLOSED)
})

let lastAsked = 0
let answered: Promise<void> = Promise.resolve()

export function setFindQuery(query: string, asWords = false): void {
  const terms = asWords ? wordsIn(query) : [query]
  useFind.setState({ isOpen: true, query, asWords, pattern: terms[0] ? literalPattern(...terms) : null })
}

export function refreshMatches(key: string, query: string): void {
  const asked = ++lastAsked
  answered = call('find', key, query, useFind.getState().asWords)
    // A history that was closed meanwhile has no matches.
    .catch(() => [])
    .then((rows) => {
      if (asked === lastAsked && currentHistory()?.info.key === key)
        useFind.setState(({ revision }) => ({ matches: query === '' ? null : new Set(rows), revision: revision + 1 }))
    })
}

export function closeFind(): void {
  const open = currentHistory()
  useFind.setState(CLOSED)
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
