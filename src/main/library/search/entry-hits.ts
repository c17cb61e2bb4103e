// Matches in what the library knows of a history without reading it.
import type { Hit, LibraryEntry, SearchFilter } from '../../../shared/library.ts'
import { literalPattern } from '../../../shared/searchable.ts'
import { passesFilter, snippetAround } from './scan.ts'

type Texts = (entry: LibraryEntry) => { node: string | null; text: string | undefined }[]

function hitsIn(textsOf: Texts, entries: readonly LibraryEntry[], query: string, filter: SearchFilter): Hit[] {
  const pattern = literalPattern(query)
  return entries.flatMap((entry) =>
    textsOf(entry).flatMap(({ node, text = '' }) => {
      const [index, hit] = [text.search(pattern), { key: entry.key, node, kind: null, time: entry.updatedAt }]
      return index >= 0 && passesFilter(hit, filter)
        ? { ...hit, snippet: snippetAround(text, index, query.length) }
        : []
    }),
  )
}

const ofHistory = (text: string | undefined): ReturnType<Texts>[number] => ({ node: null, text })

export function hitsInTitles(entries: readonly LibraryEntry[], query: string, filter: SearchFilter): Hit[] {
  return hitsIn(({ title, toolTitle }) => [title, toolTitle].map(ofHistory), entries, query, filter)
}

export function hitsInNotes(entries: readonly LibraryEntry[], query: string, filter: SearchFilter): Hit[] {
  const texts: Texts = ({ note, receivedNote, bookmarks = [] }) => [
    ...[note, receivedNote].map(ofHistory),
    ...bookmarks,
  ]
  return hitsIn(texts, entries, query, filter).map((hit) => ({ ...hit, inNotes: true }))
}
