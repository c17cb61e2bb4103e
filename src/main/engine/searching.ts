// Runs a complete search for the `search` command.

import { resolve } from 'node:path'
import type { Hit, LibraryEntry, SearchFilter, SearchOutcome } from '../../shared/library.ts'
import { isSameProject } from '../../shared/projects.ts'
import type { Warn } from '../library/finding.ts'
import type { Library } from '../library/library.ts'
import { Search } from '../library/search/search.ts'

export interface SearchChoice extends SearchFilter {
  words?: boolean
  /** Called as hits are found. A large history can be reported in several consecutive calls. */
  onMatched?(matched: MatchedHistory): void
}

export interface MatchedHistory {
  entry: LibraryEntry
  /** Oldest first. */
  hits: Hit[]
}

export interface SearchResults extends SearchOutcome {
  /** Newest first. */
  matched: MatchedHistory[]
  /** How many histories the library has, whatever the filter. */
  histories: number
}

/** Uses the name as given if a history has that project, since a path from another OS cannot be resolved here. */
function projectNamed(name: string, entries: readonly LibraryEntry[], warn: Warn): string {
  const isKnown = (project: string): boolean => entries.some((entry) => isSameProject(entry.project, project))
  const project = isKnown(name) ? name : resolve(name)
  if (!isKnown(project)) warn(`No history has the project ${project}. \`backtrail list\` shows them all.`)
  return project
}

async function withSearch<T>(library: Library, work: (search: Search) => Promise<T>): Promise<T> {
  const search = new Search(library)
  try {
    return await work(search)
  } finally {
    search.close()
  }
}

export async function searchAll(
  library: Library,
  query: string,
  { words: asWords, onMatched, ...wanted }: SearchChoice,
  most: number | undefined,
  warn: Warn,
): Promise<SearchResults> {
  const entries = library.entries()
  const filter = { ...wanted, project: wanted.project && projectNamed(wanted.project, entries, warn) }
  const byKey = new Map(entries.map((entry) => [entry.key, entry]))
  const matchedIn = (hits: readonly Hit[]): MatchedHistory[] =>
    Array.from(
      Map.groupBy(hits, ({ key }) => key),
      ([key, own]) => ({
        entry: byKey.get(key) as LibraryEntry,
        hits: own.sort((a, b) => (a.time ?? 0) - (b.time ?? 0)),
      }),
    )
  const found: Hit[][] = []
  const onHits = (hits: Hit[]): void => {
    found.push(hits)
    if (onMatched) matchedIn(hits).forEach(onMatched)
  }
  const outcome = await withSearch(library, (search) =>
    search.run(query, { filter, asWords, most, workingFolder: resolve(), onHits }),
  )
  const all = new Map(matchedIn(found.flat()).map((each) => [each.entry, each]))
  return { ...outcome, matched: entries.flatMap((entry) => all.get(entry) ?? []), histories: entries.length }
}

export async function indexAll(library: Library): Promise<void> {
  await withSearch(library, (search) => search.updateIndex(() => undefined, new AbortController().signal))
}
