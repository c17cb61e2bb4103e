// Converts the library's entries to the rows of its tree.

import type { LibraryEntry } from '../../shared/library.ts'
import type { Status } from '../../shared/model.ts'
import { flatten, type NestedHistory, nest } from '../../shared/nesting.ts'
import { projectKey } from '../../shared/projects.ts'
import { wordsIn } from '../../shared/searchable.ts'

export interface LibraryFilter {
  source: string | null
  status: Status | null
  places: string[] | null
  only: 'starred' | 'kept' | 'damaged' | null
}

interface Common {
  id: string
  depth: number
  /** Undefined for a row with nothing under it. */
  isOpen?: boolean
}

export type LibraryRow = Common &
  (
    | { type: 'project'; project: string | null; count: number }
    | { type: 'history'; entry: LibraryEntry }
    /** A collapsible row that groups warm-ups and empty sessions. */
    | { type: 'minor'; count: number }
  )

export interface Arrangement {
  isByTime: boolean
  /** The ids of the rows that the user has expanded or collapsed from their default state. */
  toggledIds: ReadonlySet<string>
  /** Whether a warm-up or an empty session is listed normally instead of in the collapsed group. */
  isWanted(entry: LibraryEntry): boolean
}

/** A history with more children than this starts collapsed. */
const MOST_UNFOLDED = 8

export function isMinor({ status, warmUp, starred, note, damaged }: LibraryEntry): boolean {
  return (status === 'empty' || warmUp === true) && !starred && !note && !damaged
}

export function filterEntries(
  entries: Iterable<LibraryEntry>,
  { source, status, places, only }: LibraryFilter,
): LibraryEntry[] {
  return [...entries].filter(
    (entry) =>
      (source === null || entry.source === source) &&
      (status === null || entry.status === status) &&
      (only === null || entry[only]) &&
      (places === null || places.some((place) => entry.places.includes(place))),
  )
}

/** Returns the entries whose title, project or id holds every word of `text`. */
export function entriesNamed(entries: Iterable<LibraryEntry>, text: string): LibraryEntry[] {
  const words = wordsIn(text.toLowerCase())
  return [...entries].filter(({ title, toolTitle = '', project, id }) => {
    const name = `${title} ${toolTitle} ${project ?? ''} ${id}`.toLowerCase()
    return words.length > 0 && words.every((word) => name.includes(word))
  })
}

/** Returns `histories` without the warm-ups and empty sessions at any depth, and appends those to `minor`. */
function withoutMinor(
  histories: readonly NestedHistory[],
  minor: NestedHistory[],
  isWanted: Arrangement['isWanted'],
): NestedHistory[] {
  return histories.flatMap(({ entry, children }) => {
    const item = { entry, children: withoutMinor(children, minor, isWanted) }
    if (item.children.length > 0 || !isMinor(entry) || isWanted(entry)) return item
    minor.push(item)
    return []
  })
}

function groupRows(
  id: string,
  all: readonly NestedHistory[],
  depth: number,
  { toggledIds, isWanted }: Arrangement,
): LibraryRow[] {
  const isOpen = ({ entry, children }: NestedHistory): boolean =>
    children.length <= MOST_UNFOLDED !== toggledIds.has(entry.key)
  const rowsOf = (histories: readonly NestedHistory[], below: number): LibraryRow[] =>
    flatten(histories, isOpen).map((item) => ({
      type: 'history',
      id: item.entry.key,
      depth: below + item.depth,
      isOpen: item.children.length > 0 ? isOpen(item) : undefined,
      entry: item.entry,
    }))
  const minor: NestedHistory[] = []
  const rows = rowsOf(withoutMinor(all, minor, isWanted), depth)
  if (minor.length === 0) return rows
  const fold = {
    type: 'minor',
    id: `minor ${id}`,
    depth,
    isOpen: toggledIds.has(`minor ${id}`),
    count: minor.length,
  } as const
  return [...rows, fold, ...(fold.isOpen ? rowsOf(minor, depth + 1) : [])]
}

const newestFirst = (a: LibraryEntry, b: LibraryEntry): number =>
  (b.updatedAt ?? 0) - (a.updatedAt ?? 0) || a.id.localeCompare(b.id)

export function libraryRows(entries: readonly LibraryEntry[], arrangement: Arrangement): LibraryRow[] {
  const projects = nest(entries.toSorted(newestFirst), true)
  if (arrangement.isByTime) {
    const all = projects.flatMap(([, histories]) => histories).sort((a, b) => newestFirst(a.entry, b.entry))
    return groupRows('all', all, 0, arrangement)
  }
  return projects.flatMap(([project, histories]): LibraryRow[] => {
    const id = `project ${project && projectKey(project)}`
    const isOpen = !arrangement.toggledIds.has(id)
    const count = histories.filter(({ entry }) => !isMinor(entry)).length
    return [
      { type: 'project', id, depth: 0, isOpen, project, count },
      ...(isOpen ? groupRows(id, histories, 1, arrangement) : []),
    ]
  })
}
