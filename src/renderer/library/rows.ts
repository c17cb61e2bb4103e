// From the library's entries to the rows of its tree.

import type { LibraryEntry } from '../../shared/library.ts'
import { flatten, nest } from '../../shared/nesting.ts'
import { projectKey } from '../../shared/projects.ts'
import type { LibraryFilter } from './store.ts'

export interface LibraryRow {
  id: string
  depth: number
  /** Undefined for a row with nothing under it. */
  isOpen?: boolean
  project: string | null
  /** Null for a project's own row. */
  entry: LibraryEntry | null
  count: number
}

/** More children than this start folded. */
const MOST_UNFOLDED = 8

export function passing(
  entries: Iterable<LibraryEntry>,
  { text, source, status, place, only }: LibraryFilter,
): LibraryEntry[] {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean)
  return [...entries].filter(
    (entry) =>
      (source === null || entry.source === source) &&
      (status === null || entry.status === status) &&
      (only === null || entry[only]) &&
      (place === null || entry.places.includes(place)) &&
      words.every((word) =>
        `${entry.title} ${entry.toolTitle ?? ''} ${entry.project ?? ''} ${entry.id}`.toLowerCase().includes(word),
      ),
  )
}

export function libraryRows(entries: readonly LibraryEntry[], turned: ReadonlySet<string>): LibraryRow[] {
  const newestFirst = entries.toSorted((a, b) => (b.updatedAt ?? 0) - (a.updatedAt ?? 0) || a.id.localeCompare(b.id))
  const isOpen = (key: string, children: number): boolean => children <= MOST_UNFOLDED !== turned.has(key)
  return nest(newestFirst).flatMap(([project, histories]): LibraryRow[] => {
    const id = `project ${project && projectKey(project)}`
    const heading = { id, depth: 0, isOpen: !turned.has(id), project, entry: null, count: histories.length }
    const shown = flatten(heading.isOpen ? histories : [], ({ entry, children }) => isOpen(entry.key, children.length))
    return [
      heading,
      ...shown.map(({ entry, children: { length: count }, depth }) => ({
        id: entry.key,
        depth: depth + 1,
        isOpen: count > 0 ? isOpen(entry.key, count) : undefined,
        project,
        entry,
        count,
      })),
    ]
  })
}
