// Searches titles and notes, which the library has without reading the histories.
import type { Hit, LibraryEntry, SearchFilter } from '../../../shared/library.ts'
import type { Library } from '../library.ts'
import type { ListedHistory } from '../listed-history.ts'
import { matcherOf } from './matching.ts'
import { passesFilter } from './scan.ts'

type Texts = (entry: LibraryEntry) => (Pick<Hit, 'node' | 'comment'> & { text: string | undefined })[]

function hitsIn(textsOf: Texts, entries: readonly LibraryEntry[], terms: string[], filter: SearchFilter): Hit[] {
  const snippetOf = matcherOf(terms)
  const hits: Hit[] = []
  for (const entry of filter.typed ? [] : entries) {
    for (const candidate of textsOf(entry)) {
      const snippet = candidate.text ? snippetOf(candidate.text) : null
      if (snippet === null) continue
      const { text: _text, ...where } = candidate
      hits.push({ key: entry.key, ...where, kind: null, time: entry.updatedAt, snippet })
    }
  }
  return hits.filter((hit) => passesFilter(hit, filter))
}

/** The histories that have notes or whose title matches. No other can have a hit in its entry. */
export function mayMatchEntry(
  { notes }: Library,
  histories: readonly ListedHistory[],
  terms: string[],
): ListedHistory[] {
  const snippetOf = matcherOf(terms)
  return histories.filter(
    ({ ref, summarized }) => notes.stored(ref) || snippetOf(summarized?.summary.title ?? '') !== null,
  )
}

const ofHistory = (text: string | undefined): ReturnType<Texts>[number] => ({ node: null, text })

export function hitsInTitles(entries: readonly LibraryEntry[], terms: string[], filter: SearchFilter): Hit[] {
  return hitsIn(({ title, toolTitle }) => [title, toolTitle].map(ofHistory), entries, terms, filter)
}

export function hitsInNotes(entries: readonly LibraryEntry[], terms: string[], filter: SearchFilter): Hit[] {
  const texts: Texts = ({ note, receivedNote, bookmarks = [], comments = [] }) => [
    ...[note, receivedNote].map(ofHistory),
    ...bookmarks,
    ...comments.map(({ id, path, from, to, text }) => ({ node: null, text, comment: { id, path, from, to } })),
  ]
  return hitsIn(texts, entries, terms, filter).map((hit) => ({ ...hit, inNotes: true }))
}
