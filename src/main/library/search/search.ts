// Search over a library. Results never depend on the index: what it does not cover is read.
import { Refusal } from '../../../shared/errors.ts'
import type { Hit, LibraryEntry, SearchFilter, SearchOutcome } from '../../../shared/library.ts'
import { literalPattern } from '../../../shared/searchable.ts'
import { hasOnlyGrown, statOf } from '../../codecs/common/files.ts'
import { codecOf } from '../../codecs/index.ts'
import type { Library, Shelved } from '../library.ts'
import { gramsOf } from './grams.ts'
import { GRAPH_COST_BYTES, type IndexJob } from './indexing.ts'
import { passesFilter, type Scanned, type Stretch, scanAll, snippetAround } from './scan.ts'
import { type ByteRange, type Lookup, SearchIndex } from './search-index.ts'

const BATCH_BYTES = 16 * 1024 * 1024
const JOBS_PER_CALL = 2000

export interface SearchOptions {
  filter?: SearchFilter
  /** Only the history with this key. */
  within?: string
  most?: number
  signal?: AbortSignal
  onHits(hits: Hit[]): void
}

function isWanted(entry: LibraryEntry, { project, source, status, since, until }: SearchFilter): boolean {
  if ((project ?? entry.project) !== entry.project || (source ?? entry.source) !== entry.source) return false
  if ((status ?? entry.status) !== entry.status) return false
  if (since !== undefined && (entry.updatedAt === null || entry.updatedAt < since)) return false
  return until === undefined || (entry.startedAt !== null && entry.startedAt <= until)
}

function unindexedRanges(path: string, from: number): ByteRange[] {
  const size = statOf(path)?.size ?? from + 1
  const count = Math.ceil((size - from) / BATCH_BYTES)
  return Array.from({ length: count }, (_, index) => ({
    start: from + index * BATCH_BYTES,
    end: Math.min(size, from + (index + 1) * BATCH_BYTES),
  }))
}

function rangesToRead({ key, ref }: Shelved, lookup: Lookup | null): ByteRange[] {
  const indexed = lookup?.indexed.get(key)
  const candidates = lookup?.candidates.get(key) ?? []
  const isCurrent = indexed?.stamp === ref.stamp
  if (!codecOf(ref).records) return isCurrent && candidates.length === 0 ? [] : [{ start: 0, end: GRAPH_COST_BYTES }]
  if (isCurrent) return candidates
  try {
    if (indexed && hasOnlyGrown(ref.path, indexed)) return [...candidates, ...unindexedRanges(ref.path, indexed.offset)]
  } catch {
    // Reading it whole will name the cause.
  }
  return unindexedRanges(ref.path, 0)
}

function inBatches(stretches: readonly Stretch[]): Stretch[][] {
  const batches: Stretch[][] = []
  let room = 0
  for (const stretch of stretches) {
    if (room <= 0) {
      batches.push([])
      room = BATCH_BYTES
    }
    batches.at(-1)?.push(stretch)
    room -= stretch.end - stretch.start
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
    { filter = {}, within, most = Number.POSITIVE_INFINITY, signal, onHits }: SearchOptions,
  ): Promise<SearchOutcome> {
    if (query === '') throw new Refusal('The query is empty.')
    const library = this.#library
    const entries = library
      .entries(library.all().filter(({ key }) => key === (within ?? key)))
      .filter((entry) => isWanted(entry, filter))
    const terms = gramsOf([query])
    const lookup = terms.length > 0 ? this.#index.lookUp(terms) : null
    const stretches = entries.flatMap(({ key }): Stretch[] => {
      const history = library.get(key) as Shelved
      return rangesToRead(history, lookup).map(({ start, end }) => ({ key, ref: history.ref, start, end }))
    })

    const full = new AbortController()
    const stop = AbortSignal.any([full.signal, ...(signal ? [signal] : [])])
    const [seen, keysHit, failures] = [new Set<string>(), new Set<string>(), new Set<string>()]
    const take = (scanned: Scanned): void => {
      if (stop.aborted) return
      for (const failure of scanned.failures) failures.add(failure)
      const hits = scanned.hits.filter(
        ({ key, node }) => seen.size < most && !seen.has(`${key} ${node}`) && seen.add(`${key} ${node}`),
      )
      for (const { key } of hits) keysHit.add(key)
      if (hits.length > 0) onHits(hits)
      if (seen.size >= most) full.abort()
    }
    const batches = inBatches(stretches)
    // One batch is over before a thread would have started.
    if (batches.length === 1) take(await scanAll(stretches, query, filter, most))
    else
      await library.workers.each(
        batches,
        async (jobs, batch) => take(await jobs.scanAll(batch, query, filter, most)),
        stop,
      )
    take({
      hits: titleHits(
        entries.filter(({ key }) => !keysHit.has(key)),
        query,
        filter,
      ),
      failures: [],
    })
    return { truncated: full.signal.aborted, failures: [...failures] }
  }

  /** Indexes what is new, on one thread so that the rest stay free. */
  async updateIndex(onProgress: (fraction: number) => void, signal: AbortSignal): Promise<void> {
    const { indexed } = this.#index.lookUp([])
    const jobs = this.#library
      .all()
      .flatMap(({ key, ref }): IndexJob[] =>
        indexed.get(key)?.stamp === ref.stamp ? [] : [{ key, ref, indexed: indexed.get(key) }],
      )
    const costOf = ({ ref, indexed }: IndexJob): number =>
      codecOf(ref).records ? Math.max(0, (statOf(ref.path)?.size ?? 0) - (indexed?.offset ?? 0)) : GRAPH_COST_BYTES
    const costs = jobs.map(costOf)
    const total = costs.reduce((sum, cost) => sum + cost, 1)
    for (let next = 0; next < jobs.length && !signal.aborted; ) {
      const batch = jobs.slice(next, next + JOBS_PER_CALL)
      const { reached, written } = await this.#library.workers.borrow((worker) =>
        worker.indexSome(this.#library.options.home, batch),
      )
      if (!written) return
      const unfinished = reached.at(-1)?.stamp === null ? reached.pop() : null
      next += reached.length
      if (unfinished) {
        jobs[next] = { ...(jobs[next] as IndexJob), indexed: unfinished }
        costs[next] = costOf(jobs[next] as IndexJob)
      }
      if (next < jobs.length) onProgress(1 - costs.slice(next).reduce((sum, cost) => sum + cost, 0) / total)
    }
  }

  /** Drops what the index holds of histories that are no longer in the library. */
  dropStrays(): void {
    const strays = [...this.#index.lookUp([]).indexed.keys()].filter((key) => !this.#library.get(key))
    if (strays.length > 0) this.#index.forget(strays)
  }

  close(): void {
    this.#index.close()
  }
}

function titleHits(entries: readonly LibraryEntry[], query: string, filter: SearchFilter): Hit[] {
  const pattern = literalPattern(query)
  return entries.flatMap(({ key, title, updatedAt }): Hit[] => {
    const index = title.search(pattern)
    const hit = { key, node: null, kind: null, time: updatedAt }
    return index >= 0 && passesFilter(hit, filter)
      ? [{ ...hit, snippet: snippetAround(title, index, query.length) }]
      : []
  })
}
