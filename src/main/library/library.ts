// The histories of every opened place, with their summaries.

import { dirname } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import pLimit from 'p-limit'
import type { LibraryChange, LibraryEntry } from '../../shared/library.ts'
import type { Host, Store } from '../codecs/codec.ts'
import { codecOf } from '../codecs/index.ts'
import type { HistoryRef, OpenHistory, OpenOptions } from '../history/history.ts'
import { isInOverlay, withoutChangeTimes } from '../io/files.ts'
import { allowMounts } from '../vault/copies/mounting.ts'
import { addToOverlay, clearOverlay } from '../vault/copies/overlay.ts'
import { identityOf } from '../vault/identity.ts'
import { Vault } from '../vault/vault.ts'
import { Attempts } from './attempts.ts'
import { Catalogue } from './catalogue.ts'
import { Copies, type Row } from './copies/copies.ts'
import { Damage } from './damage.ts'
import { Digests } from './digests/digests.ts'
import type { DiscoverOptions } from './discover.ts'
import { isExample } from './example.ts'
import { FindingsCache } from './findings/cache.ts'
import { Forks } from './forks.ts'
import { GraphCache } from './graphs.ts'
import { type Holder, type ListedHistory, storeOf } from './listed-history.ts'
import { type Liveness, livenessOf, notRunning } from './liveness.ts'
import { Notebook } from './notebook.ts'
import { keyOf, type PlaceContents, refsOf, resolvePlace, type Selection } from './places.ts'
import { ProcessWatch } from './process-watch.ts'
import { Processes } from './processes.ts'
import { type SummaryJob, type SummaryResult, summarizeAll } from './summaries.ts'
import { Workers } from './workers.ts'

/** Fewer histories than this are quicker to read on the calling thread than on workers. */
const WORTH_THREADS = 200
/** Limits the walk up to the root, because the parent ids in a store can form a cycle. */
const DEEPEST_CHILD = 16
const SUMMARIES_PER_BATCH = { onThreads: 100, ofOneFolder: 1000, here: 10 }

export interface LibraryOptions {
  host: Host
  /** Backtrail's own folder. */
  home: string
  workerFile: string
  onChange?(change: LibraryChange): void
}

export class Library {
  readonly options: LibraryOptions
  readonly workers: Workers
  readonly catalogue: Catalogue
  readonly digests: Digests
  readonly graphs: GraphCache
  readonly vault: Vault
  readonly copies: Copies
  readonly notes: Notebook
  readonly attempts: Attempts
  readonly damage: Damage
  readonly findings: FindingsCache
  readonly processes = new Processes()
  readonly #processWatch: ProcessWatch
  /** False where the library has all known places. The example counts only for a command that names its folder. */
  countsExample = true
  readonly #forks = new Forks()
  /** Maps each child's id to its parent's id. */
  readonly #parents = new Map<string, string>()
  readonly #places = new Map<string, PlaceContents>()
  readonly #histories = new Map<string, ListedHistory>()
  readonly #keysOf = new Map<Holder, string[]>()
  #truncated: ReadonlySet<string> = new Set()
  readonly #relistQueue = pLimit(1)

  constructor(options: LibraryOptions) {
    this.options = options
    this.workers = new Workers(options.workerFile)
    this.catalogue = new Catalogue(options.home)
    this.digests = new Digests(options.home, this)
    this.graphs = new GraphCache(options.home)
    this.vault = new Vault(options.home)
    this.copies = new Copies(options.home, options.host, this)
    this.notes = new Notebook(options.home)
    this.attempts = new Attempts(options.home)
    this.damage = new Damage(options.home, this)
    this.#processWatch = new ProcessWatch(options.host, options.home, {
      all: () => this.all(),
      get: (key) => this.get(key),
      sessionOf: (id) => this.#sessionOf(id),
      read: (histories) => this.#readSummaries(histories),
      announce: (histories) => this.announce(histories),
    })
    this.findings = new FindingsCache(options.home)
    allowMounts()
  }

  /** Finds and lists the histories of a place. `summarize` then reads them. */
  async add(path: string, options?: DiscoverOptions): Promise<PlaceContents> {
    const found = await resolvePlace(path, this.options.host, options, (gone) => this.copies.hasAnyFor(gone))
    const earlier = this.#places.get(found.place)
    this.#places.set(found.place, found)
    for (const selection of found.selections) await this.#list(selection, found.place)
    for (const selection of earlier?.selections ?? []) this.#hold(selection, found.place, [])
    await this.relistCopies()
    this.rereadProcesses()
    return found
  }

  /** Call `relistCopies` afterwards, to update the rows of the removed histories' copies. */
  remove(place: string): void {
    for (const holder of [...(this.#places.get(place)?.selections ?? []), place]) this.#hold(holder, place, [])
    this.#places.delete(place)
  }

  async relist(selection: Selection, place: string): Promise<void> {
    await this.#list(selection, place)
    await this.relistCopies()
  }

  /** Updates the rows of kept copies and bundles. Call it after the vault has changed. */
  relistCopies(): Promise<void> {
    return this.#relistQueue(async () => {
      const own = [...this.#histories.values()].filter((history) => storeOf(history))
      const { byPlace, truncated } = await this.copies.rows(own)
      const visibleAgain = [...this.#truncated.difference(truncated)].flatMap((key) => this.#histories.get(key) ?? [])
      const hidden = [...truncated.difference(this.#truncated)]
      this.#truncated = truncated
      for (const [place, rows] of byPlace) if (this.#places.has(place)) this.#hold(place, place, rows)
      this.announce(visibleAgain, hidden)
      this.rereadNotes()
    })
  }

  /** Returns the histories whose process has changed state. The caller announces them. */
  rereadProcesses(): ListedHistory[] {
    const changed = this.processes.refresh(this.stores())
    return changed.size > 0 ? this.all().filter(({ ref }) => changed.has(this.#sessionOf(ref.id))) : []
  }

  livenessOf(history: ListedHistory): Liveness | undefined {
    const { summarized, grewAt, copied } = history
    if (!summarized || copied) return summarized && notRunning(summarized)
    const recorded = this.#recordedProcessOf(history)
    const terminal = this.#processWatch.terminalOf(history, recorded?.pid)
    return livenessOf(summarized, grewAt, recorded ? { ...recorded, terminal } : this.#processWatch.of(history))
  }

  #recordedProcessOf({ ref, summarized, copied }: ListedHistory): ReturnType<Processes['of']> {
    return summarized && !copied ? this.processes.of(ref.path, summarized, this.#sessionOf(ref.id)) : undefined
  }

  /** Reads the notes again, and announces the histories whose notes may have changed. */
  rereadNotes(): void {
    const changed = this.notes.refresh(this.copies.foreignRoots())
    if (changed.size > 0) this.announce(this.all().filter(({ ref }) => changed.has(identityOf(ref.source, ref.id))))
  }

  /** Whether the agent's store still has a truncated version of a history that is read from a copy. */
  isOriginalTruncated({ ref }: ListedHistory): boolean {
    return [...this.#truncated]
      .map((key) => this.#histories.get(key)?.ref)
      .some((own) => own?.source === ref.source && own.id === ref.id)
  }

  /** With its pruned files filled in from the vault. */
  open(history: ListedHistory, options?: OpenOptions): Promise<OpenHistory> {
    addToOverlay(this.copies.overlaySources()(history))
    return codecOf(history.ref).open(history.ref, options)
  }

  places(): PlaceContents[] {
    return [...this.#places.values()]
  }

  stores(): Store[] {
    return this.places().flatMap(({ selections }) => selections.map(({ store }) => store))
  }

  all(): ListedHistory[] {
    const all = [...this.#histories.values()]
    return this.#truncated.size === 0 ? all : all.filter(({ key }) => !this.#truncated.has(key))
  }

  /** The histories that count as the user's work, in usage and in a file's log. */
  counted(): ListedHistory[] {
    return this.countsExample ? this.all() : this.all().filter((history) => !isExample(history))
  }

  get(key: string): ListedHistory | undefined {
    return this.#histories.get(key)
  }

  /** The entries of the histories that have been summarized, newest first. */
  entries(histories: readonly ListedHistory[] = this.all()): LibraryEntry[] {
    const entries = histories.flatMap((history): LibraryEntry[] => {
      const { key, ref, summarized, holders, copied } = history
      if (!summarized) return []
      const entry: LibraryEntry = {
        ...summarized.summary,
        ...this.notes.shown(ref, summarized.summary.title),
        ...this.livenessOf(history),
        key,
        path: copied?.original ?? ref.path,
        ...(copied && (copied.copy ? { kept: true } : { bundle: copied.holder })),
        places: [...new Set(holders.values())],
      }
      const endedAt = summarized.latest?.time ?? Infinity
      if (!summarized.openEnded && endedAt < (entry.updatedAt ?? 0)) entry.endedAt = endedAt
      if (summarized.filedUnder) entry.filedUnder = summarized.filedUnder
      if (summarized.mainProject) Object.assign(entry, { filedUnder: summarized.mainProject, worktree: true })
      if (this.#forks.isFork(summarized)) entry.fork = true
      const fork = this.attempts.forkOf(summarized.summary)
      if (fork) entry.attemptOf = { ...fork.origin, fork: fork.id }
      if (summarized.isWarmUp) entry.warmUp = true
      if (summarized.isDocument) entry.document = true
      if (isExample(history)) entry.example = true
      if (this.damage.has(key)) entry.damaged = true
      const findings = this.findings.of(history)
      if (findings?.length) entry.findings = findings.map(({ id, kind }) => ({ id, kind }))
      return [entry]
    })
    return entries.sort((a, b) => (b.updatedAt ?? 0) - (a.updatedAt ?? 0))
  }

  /**
   * Updates summaries: from the catalogue if the history's stamp is unchanged, and otherwise from the store. Then looks
   * for the processes of those that stop mid-turn.
   */
  async summarize(
    histories: readonly ListedHistory[] = this.all(),
    onProgress?: (fraction: number) => void,
  ): Promise<void> {
    await this.#readSummaries(histories, onProgress)
    const waiting = histories.flatMap((history) => {
      const recorded = this.#recordedProcessOf(history)
      const isWaiting =
        recorded?.state === 'waiting' || (recorded?.state === 'alive' && history.summarized?.latest?.asksUser)
      return isWaiting && recorded.pid ? { pid: recorded.pid, history } : []
    })
    await this.#processWatch.refresh(histories, waiting)
  }

  async #readSummaries(histories: readonly ListedHistory[], onProgress?: (fraction: number) => void): Promise<void> {
    this.attempts.refresh()
    const unread = histories.filter(({ summarized }) => !summarized)
    const catalogued = unread.length > 0 ? this.catalogue.read(unread.map(({ key }) => key)) : undefined
    for (const history of unread) {
      const row = catalogued?.get(history.key)
      if (row) Object.assign(history, { summarized: row.summarized, summarizedStamp: row.stamp })
    }
    this.#relate(unread)

    const stale = histories.filter(({ ref, summarizedStamp }) => ref.stamp !== summarizedStamp)
    let done = 0
    const read = async (summarizer: typeof summarizeAll, batch: readonly ListedHistory[]): Promise<void> => {
      const jobs = batch.map(({ ref, summarized }): SummaryJob => ({ ref, previous: summarized }))
      this.#record(batch, jobs, await summarizer(jobs))
      done += batch.length
      if (stale.length >= WORTH_THREADS) onProgress?.(done / stale.length)
    }
    // This thread has opened the kept copies to list them. Each further thread would add its own heap and pack indexes.
    const inStores = stale.filter(({ copied }) => !copied?.copy)
    const onThreads = new Set(inStores.length >= WORTH_THREADS ? inStores : [])
    await this.workers.each(byFolder([...onThreads]), (jobs, batch) => read(jobs.summarizeAll, batch))
    const here = stale.filter((history) => !onThreads.has(history))
    for (const batch of inBatches(here, SUMMARIES_PER_BATCH.here)) {
      await setImmediate()
      await read(summarizeAll, batch)
    }

    const continued = new Set(stale.flatMap(({ summarized }) => summarized?.continues ?? []))
    const outdated = (continued.size > 0 ? this.all() : []).filter(
      ({ ref, summarized }) => continued.has(ref.id) && summarized?.summary.status === 'interrupted',
    )
    if (outdated.length > 0) await read(summarizeAll, outdated)
  }

  announce(histories: readonly ListedHistory[], removed: string[] = []): void {
    if (!this.options.onChange) return
    const entries = this.entries(histories.filter(({ key }) => this.#histories.has(key) && !this.#truncated.has(key)))
    if (entries.length + removed.length > 0) this.options.onChange({ entries, removed })
  }

  close(): void {
    this.#processWatch.close()
    this.workers.close()
    this.catalogue.close()
    this.digests.close()
    this.graphs.close()
    this.damage.close()
    this.findings.close()
    this.copies.refs.close()
    clearOverlay()
  }

  #record(batch: readonly ListedHistory[], jobs: readonly SummaryJob[], results: readonly SummaryResult[]): void {
    const rows = batch.flatMap((history, index) => {
      const summarized = results[index] as SummaryResult
      const stamp = jobs[index]?.ref.stamp ?? ''
      const was = history.summarized?.summary.updatedAt
      const now = summarized.summary.updatedAt
      // A history whose last time moved backwards was truncated or replaced, which does not mean that it is running.
      if ((now ?? 0) < (was ?? 0)) history.grewAt = null
      Object.assign(history, { summarized, summarizedStamp: stamp })
      return summarized.failed ? [] : [[history.key, { stamp, summarized }] as const]
    })
    this.catalogue.write(rows)
    this.#relate(batch)
  }

  /**
   * Records the parents and fork origins in new summaries, and announces the histories along with any related forks.
   */
  #relate(histories: readonly ListedHistory[]): void {
    const shared = new Set<string | undefined>()
    for (const { ref, summarized } of histories) {
      if (summarized?.summary.parent) this.#parents.set(ref.id, summarized.summary.parent)
      if (summarized && this.#forks.note(summarized)) shared.add(summarized.origin?.id)
    }
    const relatedForks =
      shared.size > 0 ? this.all().filter(({ summarized }) => shared.has(summarized?.origin?.id)) : []
    this.announce([...new Set([...histories, ...relatedForks])])
  }

  /** The id of the history's root ancestor. */
  #sessionOf(id: string): string {
    let session = id
    for (let depth = 0; depth < DEEPEST_CHILD && this.#parents.has(session); depth++)
      session = this.#parents.get(session) as string
    return session
  }

  /** Replaces a history's ref with a newer one, and records the time if the history was written to. */
  restamp(history: ListedHistory, ref: HistoryRef): void {
    if (ref.stamp !== history.ref.stamp && lastWriteOf(ref) !== lastWriteOf(history.ref)) history.grewAt = Date.now()
    history.ref = ref
  }

  async #list(selection: Selection, place: string): Promise<void> {
    const { host } = this.options
    const isKnownLarge = (this.#keysOf.get(selection)?.length ?? 0) >= WORTH_THREADS
    const refs = isKnownLarge
      ? this.workers.borrow((jobs) => jobs.refsOf(selection, host))
      : refsOf(selection, host, this.catalogue.memosOf)
    const rows = (await refs).flatMap((ref) => (isInOverlay(ref.path) ? [] : { ref }))
    if (this.#places.get(place)?.selections.includes(selection)) this.#hold(selection, place, rows)
  }

  #hold(holder: Holder, place: string, rows: readonly Row[]): void {
    const joined: ListedHistory[] = []
    const keys = rows.map(({ ref, copied }) => {
      const key = keyOf(ref)
      const history: ListedHistory = this.#histories.get(key) ?? { key, ref, copied, holders: new Map(), grewAt: null }
      this.#histories.set(key, history)
      this.restamp(history, ref)
      history.listedInnerHistories = ref.innerHistories
      if (!history.holders.has(holder)) joined.push(history)
      history.holders.set(holder, place)
      return key
    })
    const kept = new Set(keys)
    const left = (this.#keysOf.get(holder) ?? []).flatMap((key) =>
      kept.has(key) ? [] : (this.#histories.get(key) ?? []),
    )
    for (const history of left) history.holders.delete(holder)
    const removed = left.filter(({ holders }) => holders.size === 0).map(({ key }) => key)
    for (const key of removed) this.#histories.delete(key)
    if (keys.length > 0) this.#keysOf.set(holder, keys)
    else this.#keysOf.delete(holder)
    this.announce([...joined, ...left], removed)
  }
}

const lastWriteOf = ({ writtenAt, stamp }: HistoryRef): number | string => writtenAt ?? withoutChangeTimes(stamp)

/** A codec may read a history's neighbours to summarize it, so the histories of one folder stay in one batch. */
function byFolder(histories: readonly ListedHistory[]): ListedHistory[][] {
  const batches: ListedHistory[][] = []
  for (const neighbours of Map.groupBy(histories, ({ ref }) => dirname(ref.path)).values()) {
    for (const some of inBatches(neighbours, SUMMARIES_PER_BATCH.ofOneFolder)) {
      const last = batches.at(-1)
      if (last && last.length < SUMMARIES_PER_BATCH.onThreads) last.push(...some)
      else batches.push(some)
    }
  }
  return batches
}

function inBatches<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size))
}
