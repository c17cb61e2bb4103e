// Searches a library. Results never depend on the index: whatever it does not cover is scanned.

import { Refusal } from '../../../shared/errors.ts'
import { shortHash } from '../../../shared/format.ts'
import type { Hit, LibraryEntry, SearchFilter, SearchOutcome } from '../../../shared/library.ts'
import { isSameProject } from '../../../shared/projects.ts'
import { wordsIn } from '../../../shared/searchable.ts'
import { codecOf, recordSearchOf } from '../../codecs/index.ts'
import { statOf } from '../../io/files.ts'
import { isCompressed } from '../../storage/zstd.ts'
import type { OverlaySource } from '../../vault/copies/overlay.ts'
import type { Jobs } from '../jobs.ts'
import type { Library } from '../library.ts'
import { type ListedHistory, newestFirst } from '../listed-history.ts'
import { hitsInNotes, hitsInTitles, mayMatchEntry } from './entry-hits.ts'
import { gramsOf } from './grams.ts'
import { GRAPH_COST_BYTES, type IndexJob } from './indexing.ts'
import { isUnchangedUpTo, type SearchedFile, searchedFilesOf } from './parts.ts'
import { areRowsUnchanged, costOfRows } from './rows.ts'
import { passesFilter, type ScanQuery, type ScanRange, type ScanResult, scanAll } from './scan.ts'
import { type ByteRange, type IndexLookup, SearchIndex } from './search-index.ts'

const BATCH_BYTES = 16 * 1024 * 1024
/** Less than this is scanned on the calling thread, which is quicker than starting a worker. */
const WORTH_THREADS_BYTES = 4 * 1024 * 1024
const JOBS_PER_CALL = 2000
const MOST_MENTIONS = 1000

export interface SearchOptions {
  filter?: SearchFilter
  /** Matches the query's words in any order, instead of the exact phrase. */
  asWords?: boolean
  /** Searches only the history with this key. */
  within?: string
  /** The folder that the user is in. Its repository is asked for the commits of projects that have moved. */
  workingFolder?: string
  most?: number
  signal?: AbortSignal
  onHits(hits: Hit[]): void
}

function isWanted(entry: LibraryEntry, { project, source, status, since, until, typed }: SearchFilter): boolean {
  // A child history's prompts were written by the parent agent, not typed by the user.
  if (typed && entry.parent !== null) return false
  if (!isSameProject(project ?? entry.project, entry.project) || (source ?? entry.source) !== entry.source) return false
  if ((status ?? entry.status) !== entry.status) return false
  if (since !== undefined && (entry.updatedAt === null || entry.updatedAt < since)) return false
  return until === undefined || (entry.startedAt !== null && entry.startedAt <= until)
}

function unindexedRanges(path: string, from: number): ByteRange[] {
  if (isCompressed(path)) return [{ start: from, end: Infinity }]
  const size = statOf(path)?.size ?? from + 1
  const count = Math.max(0, Math.ceil((size - from) / BATCH_BYTES))
  return Array.from({ length: count }, (_, index) => ({
    start: from + index * BATCH_BYTES,
    end: Math.min(size, from + (index + 1) * BATCH_BYTES),
  }))
}

function rangesToRead(
  { ref }: ListedHistory,
  { key, path, stamp }: SearchedFile,
  lookup: IndexLookup | null,
): ByteRange[] {
  const indexed = lookup?.indexed.get(key)
  const candidates = lookup?.candidates.get(key) ?? []
  const isCurrent = indexed?.stamp === stamp
  const { rows } = codecOf(ref)
  if (!recordSearchOf(ref) && !rows)
    return isCurrent && candidates.length === 0 ? [] : [{ start: 0, end: GRAPH_COST_BYTES }]
  if (isCurrent) return candidates
  try {
    if (indexed && rows && areRowsUnchanged(rows(ref), indexed))
      return [...candidates, { start: indexed.offset, end: Infinity }]
    if (indexed && !rows && isUnchangedUpTo(path, indexed))
      return [...candidates, ...unindexedRanges(path, indexed.offset)]
  } catch {
    // Fall back to scanning the whole history, which will report the error.
  }
  return rows ? [{ start: 0, end: Infinity }] : unindexedRanges(path, 0)
}

const bytesIn = (scanRange: ScanRange): number =>
  codecOf(scanRange.ref).rows ? costOfRows(scanRange) : scanRange.end - scanRange.start

/** The index covers all of the history, and no part of it has the query's terms. This holds for nearly every history. */
function isRuledOut(history: ListedHistory, { indexed, candidates }: IndexLookup): boolean {
  return searchedFilesOf(history).every(({ key, stamp }) => indexed.get(key)?.stamp === stamp && !candidates.has(key))
}

function scanRangesOf(
  history: ListedHistory,
  lookup: IndexLookup | null,
  overlaysOf: (history: ListedHistory) => OverlaySource[],
): ScanRange[] {
  const { key, ref } = history
  const scanRanges: ScanRange[] = []
  for (const part of searchedFilesOf(history)) {
    for (const range of rangesToRead(history, part, lookup)) {
      const start = Math.max(range.start, part.start)
      const end = Math.min(range.end, part.end)
      if (start < end) scanRanges.push({ key, ref, path: part.path, start, end, overlays: overlaysOf(history) })
    }
  }
  return scanRanges
}

function inBatches(scanRanges: readonly ScanRange[]): ScanRange[][] {
  const batches: ScanRange[][] = []
  let room = 0
  for (const scanRange of scanRanges) {
    if (room <= 0) {
      batches.push([])
      room = BATCH_BYTES
    }
    batches.at(-1)?.push(scanRange)
    room -= bytesIn(scanRange)
  }
  return batches
}

export class Search {
  readonly #library: Library
  readonly #index: SearchIndex

  constructor(library: Library) {
    this.#library = library
    this.#index = new SearchIndex(library.options.home)
  }

  /** Newest histories first; one hit for each record that holds the query. */
  async run(
    query: string,
    { filter = {}, asWords, within, workingFolder, most = Number.POSITIVE_INFINITY, signal, onHits }: SearchOptions,
  ): Promise<SearchOutcome> {
    const terms = asWords ? wordsIn(query) : [query]
    if (!terms[0]) throw new Refusal('The query is empty.')
    const library = this.#library
    const histories = this.#historiesFor(filter, within)
    const scanRanges = this.#rangesFor(terms, histories)
    const entries = library.entries(mayMatchEntry(library, histories, terms))

    const full = new AbortController()
    const stop = AbortSignal.any([full.signal, ...(signal ? [signal] : [])])
    const seen = new Set<string>()
    const keysHit = new Set<string>()
    const failures = new Set<string>()
    const take = (scanned: ScanResult): void => {
      if (stop.aborted) return
      for (const failure of scanned.failures) failures.add(failure)
      const room = most - seen.size
      const hits = scanned.hits.filter(({ key, node, comment }) => {
        const id = `${key} ${comment?.id ?? node}`
        return !seen.has(id) && seen.add(id)
      })
      for (const { key } of hits) keysHit.add(key)
      if (hits.length > 0 && room > 0) onHits(hits.slice(0, room))
      if (hits.length > room) full.abort()
    }
    const hash = query.trim().toLowerCase()
    if (/^[0-9a-f]{7,64}$/.test(hash) && !filter.typed) {
      const mentioning = await this.#keysWith(shortHash(hash), histories, stop)
      const { hitsInCommits } = await import('./commit-hits.ts')
      const all = library.entries(histories)
      const hits = await hitsInCommits(library, all, { hash, mentioning, workingFolder, signal: stop })
      take({ hits: hits.filter((hit) => passesFilter(hit, filter)), failures: [] })
    }
    take({ hits: hitsInNotes(entries, terms, filter), failures: [] })
    // Asking for one extra hit shows whether the results are truncated.
    await this.#scan(scanRanges, { terms, filter, most: most + 1 }, stop, take)
    const unmatched = entries.filter(({ key }) => !keysHit.has(key))
    take({ hits: hitsInTitles(unmatched, terms, filter), failures: [] })
    return { truncated: full.signal.aborted, failures: [...failures] }
  }

  /** Entries are made only for a filter, because making thousands takes longer than an indexed search. */
  #historiesFor(filter: SearchFilter, within: string | undefined): ListedHistory[] {
    const library = this.#library
    const all = library.all().filter(({ key, summarized }) => summarized && key === (within ?? key))
    if (Object.values(filter).every((value) => value === undefined)) return all
    return library.entries(all).flatMap((entry) => (isWanted(entry, filter) && library.get(entry.key)) || [])
  }

  #rangesFor(terms: string[], histories: readonly ListedHistory[]): ScanRange[] {
    const library = this.#library
    const grams = gramsOf(terms)
    const lookup = grams.length > 0 ? this.#index.lookUp(grams) : null
    const overlaysOf = library.copies.overlaySources()
    return histories
      .filter((history) => !lookup || !isRuledOut(history, lookup))
      .sort(newestFirst)
      .flatMap((history) => scanRangesOf(history, lookup, overlaysOf))
  }

  /** The histories whose text has `term` where `git commit` prints a hash. */
  async #keysWith(term: string, histories: readonly ListedHistory[], signal: AbortSignal): Promise<Set<string>> {
    const keys = new Set<string>()
    const printed = new RegExp(` ${term}[0-9a-f]*\\] `)
    const query: ScanQuery = { terms: [term], filter: {}, most: MOST_MENTIONS }
    await this.#scan(this.#rangesFor([term], histories), query, signal, ({ hits }) => {
      for (const { key, snippet } of hits) if (printed.test(snippet)) keys.add(key)
    })
    return keys
  }

  /** `take` receives the results in the order of `scanRanges`, whichever thread finishes first. */
  async #scan(
    scanRanges: readonly ScanRange[],
    scanQuery: ScanQuery,
    signal: AbortSignal,
    take: (scanned: ScanResult) => void,
  ): Promise<void> {
    const bytes = scanRanges.reduce((sum, scanRange) => sum + bytesIn(scanRange), 0)
    if (bytes < WORTH_THREADS_BYTES && scanRanges.every(({ ref }) => recordSearchOf(ref)))
      return take(await scanAll(scanRanges, scanQuery))

    const cancelled = new Uint8Array(new SharedArrayBuffer(1))
    signal.addEventListener('abort', () => Atomics.store(cancelled, 0, 1))
    const done = new Map<number, ScanResult>()
    let next = 0
    const scanBatch = async (jobs: Jobs, batch: ScanRange[], index: number): Promise<void> => {
      done.set(index, await jobs.scanAll(batch, scanQuery, cancelled))
      for (; done.has(next); done.delete(next++)) take(done.get(next) as ScanResult)
    }
    await this.#library.workers.each(inBatches(scanRanges), scanBatch, signal)
  }

  /**
   * Indexes new content on one thread, so that the others stay free. Returns false if the index could not be written.
   */
  async updateIndex(onProgress: (fraction: number) => void, signal: AbortSignal): Promise<boolean> {
    const { indexed } = this.#index.lookUp([])
    const stale = new Map<string, IndexJob>()
    const overlaysOf = this.#library.copies.overlaySources()
    for (const history of this.#library.all()) {
      for (const { key, path, stamp } of searchedFilesOf(history))
        if (indexed.get(key)?.stamp !== stamp)
          stale.set(key, { key, path, ref: history.ref, indexed: indexed.get(key), overlays: overlaysOf(history) })
    }
    const jobs = [...stale.values()]
    const costOf = ({ ref, path, indexed }: IndexJob): number =>
      recordSearchOf(ref) ? Math.max(0, (statOf(path)?.size ?? 0) - (indexed?.offset ?? 0)) : GRAPH_COST_BYTES
    const costs = jobs.map(costOf)
    const total = costs.reduce((sum, cost) => sum + cost, 1)
    for (let next = 0; next < jobs.length && !signal.aborted; ) {
      const batch = jobs.slice(next, next + JOBS_PER_CALL)
      const { reached, written } = await this.#library.workers.borrow((worker) =>
        worker.indexSome(this.#library.options.home, batch),
      )
      if (!written) return false
      const unfinished = reached.at(-1)?.stamp === null ? reached.pop() : null
      next += reached.length
      if (unfinished) {
        jobs[next] = { ...(jobs[next] as IndexJob), indexed: unfinished }
        costs[next] = costOf(jobs[next] as IndexJob)
      }
      if (next < jobs.length) onProgress(1 - costs.slice(next).reduce((sum, cost) => sum + cost, 0) / total)
      await this.#library.workers.whenUnpaused()
    }
    return true
  }

  /** Removes the histories that are no longer in the library from the index. */
  removeUnlisted(): void {
    const kept = new Set(this.#library.all().flatMap((history) => searchedFilesOf(history).map(({ key }) => key)))
    const unlisted = [...this.#index.lookUp([]).indexed.keys()].filter((key) => !kept.has(key))
    if (unlisted.length > 0) this.#index.forget(unlisted)
  }

  close(): void {
    this.#index.close()
  }
}
