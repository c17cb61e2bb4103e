import { resolve } from 'node:path'
import { counted } from '../../shared/format.ts'
import type { Hit, LibraryEntry, SearchFilter } from '../../shared/library.ts'
import { printable } from '../engine/printable.ts'
import type { Library } from '../library/library.ts'
import { Search } from '../library/search/search.ts'
import { type CommonOptions, loadPlaces } from './context.ts'
import { print, printJson, warn } from './terminal.ts'

export type SearchOptions = CommonOptions & SearchFilter & { limit?: number }

interface Result {
  entry: LibraryEntry
  hits: Hit[]
}

function jsonOf({ entry, hits }: Result): object[] {
  return hits.map(({ key: _key, ...hit }) => ({ history: entry.id, source: entry.source, ...hit }))
}

async function printResults(results: readonly Result[]): Promise<void> {
  for (const { entry, hits } of results) {
    await print(['bold', entry.title], ['dim', `  ${entry.source} ${entry.id}`])
    for (const { node, snippet } of hits) await print(['dim', `  ${node ?? 'title'}  `], printable(snippet))
  }
}

export async function search(library: Library, query: string, options: SearchOptions): Promise<void> {
  await loadPlaces(library, options)
  await library.summarize()
  const entries = library.entries()
  const { source, status, kind, since, until } = options
  // As recorded where that matches, since a project from another OS cannot be resolved here.
  const project =
    options.project &&
    (entries.some((entry) => entry.project === options.project) ? options.project : resolve(options.project))
  if (project && !entries.some((entry) => entry.project === project))
    warn(`No history has the project ${project}. \`backtrail list\` shows them all.`)
  const found: Hit[][] = []
  const searcher = new Search(library)
  const filter = { project, source, status, kind, since, until }
  const { truncated, failures } = await searcher.run(query, {
    filter,
    most: options.limit,
    onHits: (hits) => found.push(hits),
  })
  searcher.close()

  const byHistory = Map.groupBy(found.flat(), ({ key }) => key)
  const results = entries.flatMap((entry) => {
    const hits = byHistory.get(entry.key)?.sort((a, b) => (a.time ?? 0) - (b.time ?? 0))
    return hits ? [{ entry, hits }] : []
  })
  await (options.json ? printJson(results.flatMap(jsonOf)) : printResults(results))
  if (!options.json && results.length === 0 && entries.length > 0) warn('Nothing matches.')
  for (const failure of failures) warn(failure)
  if (truncated) warn(`Stopped at ${counted(options.limit ?? 0, 'match', 'matches')}.`)
}

export async function index(library: Library, options: CommonOptions): Promise<void> {
  await loadPlaces(library, options)
  await library.summarize()
  const searcher = new Search(library)
  await searcher.updateIndex(() => undefined, new AbortController().signal)
  searcher.close()
  const histories = library.all().length
  return options.json ? printJson({ histories }) : print(`Indexed ${counted(histories, 'history', 'histories')}.`)
}
