// A history that is open in the window: it shows its first rows while it loads, and follows its files afterwards.

import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '../../../shared/errors.ts'
import type { HistoryInfo } from '../../../shared/views.ts'
import { codecOf } from '../../codecs/index.ts'
import type { FileHistory } from '../../files/file-history.ts'
import type { OpenHistory } from '../../history/history.ts'
import { resumeCommand } from '../../history/resume.ts'
import { HistoryTree } from '../../history/tree.ts'
import { throttle } from '../../io/throttle.ts'
import type { CachedGraph } from '../../library/graphs.ts'
import type { Library } from '../../library/library.ts'
import type { ListedHistory } from '../../library/listed-history.ts'
import { withFiles } from '../../library/opening.ts'
import type { HistoryCosts } from '../../usage/history-costs.ts'
import { Pages } from './pages.ts'
import { abilitiesOf, isWorthCaching, placeholderHistory, toCachedGraph } from './placeholder.ts'

const FIRST_ROWS_AFTER_MS = 100
const PROGRESS_EVERY_MS = 200
const MOST_PROBLEMS_SENT = 500
/** Time for the window to draw a cached graph, before reading the history occupies the engine's thread. */
const HEAD_START_MS = 200
const CACHE_AFTER_MS = { opening: 1500, change: 30_000 }

export class LiveHistory {
  readonly listed: ListedHistory
  /** Settles once there is something to show. */
  readonly ready: Promise<unknown>
  /** Settles once all of it has been read. */
  readonly loaded: Promise<void>
  /** The rows that find-in-history matched, ascending. */
  matchRows: number[] = []
  /** The history's costs, as last computed. */
  costs: HistoryCosts | undefined

  readonly #library: Library
  readonly #onChange: (info: HistoryInfo) => void
  readonly #closed = new AbortController()
  #pages: Pages | undefined
  #files: FileHistory | undefined
  /** The cached graph, while it is shown in place of the history that is still being read. */
  #cached: CachedGraph | undefined
  #cacheTimer: NodeJS.Timeout | undefined
  #stamp: string
  #revision = 0
  #fraction = 0
  #storeChange: HistoryInfo['storeChange'] = null
  #failure: string | null = null
  #busy = true
  #dirty = false

  constructor(library: Library, listed: ListedHistory, onChange: (info: HistoryInfo) => void) {
    this.listed = listed
    this.#library = library
    this.#onChange = onChange
    this.#stamp = listed.ref.stamp
    const firstRows = Promise.withResolvers<void>()
    this.loaded = this.#load(firstRows.resolve)
    this.ready = Promise.race([firstRows.promise, this.loaded])
  }

  get pages(): Pages {
    if (!this.#pages) throw new Error('The history is still loading.')
    return this.#pages
  }

  /** Await `loaded` first. */
  get files(): FileHistory {
    if (!this.#files) throw new Error('The history has not finished loading.')
    return this.#files
  }

  /** Zero until all of it has been read. */
  get loadedNodes(): number {
    return this.#fraction === 1 ? this.pages.tree.nodes.length : 0
  }

  info(): HistoryInfo {
    const { tree, diagnosticRows, headings, failedCalls, hasConversation } = this.pages
    const { nodes, resume, problems, notices, ...rest } = tree.history.graph
    const { files, canReplay } = this.#cached ?? abilitiesOf(tree.history, this.#files)
    return {
      ...rest,
      key: this.listed.key,
      revision: this.#revision,
      rows: nodes.length,
      headings,
      loaded: this.#fraction,
      resume: resumeCommand(resume),
      problems: problems.slice(0, MOST_PROBLEMS_SENT).map((problem) => tree.atItsNode(problem)),
      problemCount: problems.length,
      notices: this.#failure ? [this.#failure, ...notices] : notices,
      diagnosticCount: diagnosticRows.length,
      failedCalls,
      files,
      canReplay,
      hasConversation,
      storeChange: this.#storeChange,
    }
  }

  /** Reads whatever changed on disk, and returns whether anything had. Calls that overlap become one more pass. */
  async refresh(): Promise<boolean> {
    const revision = this.#revision
    this.#dirty = true
    if (this.#busy) return false
    this.#busy = true
    while (this.#dirty && !this.#closed.signal.aborted) {
      this.#dirty = false
      await this.#readChanges().catch((error: unknown) => {
        const earlier = this.#failure
        this.#failure = `The latest changes could not be read. ${messageOf(error)}`
        if (this.#failure !== earlier) this.#announce()
      })
    }
    this.#busy = false
    return this.#revision !== revision
  }

  close(): void {
    this.#closed.abort()
    clearTimeout(this.#cacheTimer)
  }

  async #load(onFirstRows: () => void): Promise<void> {
    const { signal } = this.#closed
    this.#cached = await this.#loadCached()
    if (this.#cached) {
      this.#fraction = 1
      const whenRead = (): Promise<OpenHistory> => this.loaded.then(() => this.pages.tree.history)
      this.#show(new HistoryTree(placeholderHistory(this.#cached, whenRead)))
      onFirstRows()
      await sleep(HEAD_START_MS, undefined, { signal })
    }
    const showProgress = throttle(PROGRESS_EVERY_MS, (fraction: number, soFar: () => OpenHistory): void => {
      this.#fraction = Math.min(fraction, 0.99)
      if (this.#pages) this.#announce()
      else this.#show(new HistoryTree(soFar()))
      onFirstRows()
    })
    const firstRowsAt = this.#cached ? Infinity : performance.now() + FIRST_ROWS_AFTER_MS
    const onProgress: typeof showProgress = (fraction, soFar) => {
      if (performance.now() >= firstRowsAt) showProgress(fraction, soFar)
    }
    const read = await this.#library.open(this.listed, { signal, onProgress })
    const { tree, files } = await this.#withFiles(read, this.#pages?.tree)
    signal.throwIfAborted()
    this.#cached = undefined
    this.#fraction = 1
    this.#files = files
    this.#show(tree)
    this.#cacheAfter(CACHE_AFTER_MS.opening)
    this.#busy = false
  }

  async #withFiles(read: OpenHistory, earlier: HistoryTree | undefined): ReturnType<typeof withFiles> {
    return withFiles(this.#library, this.listed, (await read.forWindow?.()) ?? read, earlier)
  }

  async #loadCached(): Promise<CachedGraph | undefined> {
    const { key, ref } = this.listed
    const cached = this.#library.graphs.get(key, ref.stamp)
    // The library learns of a change with a delay, so the stamp is checked on disk.
    return cached && (await codecOf(ref).restamp(ref))?.stamp === this.#stamp ? cached : undefined
  }

  #cacheAfter(delay: number): void {
    clearTimeout(this.#cacheTimer)
    const stamp = this.#stamp
    const { files } = this
    const { tree } = files
    if (this.#closed.signal.aborted || !isWorthCaching(tree.nodes.length)) return
    const save = async (): Promise<void> => {
      const cached = await toCachedGraph(files)
      if (this.#storeChange !== 'deleted') await this.#library.graphs.set(this.listed.key, stamp, cached)
    }
    // A failure to write the cache is harmless, and is ignored.
    this.#cacheTimer = setTimeout(() => save().catch(() => undefined), delay).unref()
  }

  async #readChanges(): Promise<void> {
    const codec = codecOf(this.listed.ref)
    const ref = await codec.restamp(this.listed.ref)
    if (!ref && this.#storeChange !== 'deleted') {
      this.#storeChange = 'deleted'
      this.#announce()
    }
    if (!ref || (ref.stamp === this.#stamp && this.#storeChange !== 'deleted')) return
    this.#library.restamp(this.listed, ref)
    const earlier = this.pages.tree
    // A read that failed may have stopped halfway, so the next one starts over.
    const updated = this.#failure === null ? await earlier.history.update?.(ref) : null
    const read = updated ?? (await codec.open(ref, { signal: this.#closed.signal }))
    const { tree, files } = await this.#withFiles(read, earlier)
    // The stamp is stored only after a read that succeeded, so that a failed read is tried again.
    this.#stamp = ref.stamp
    const lostNodes =
      !updated &&
      earlier.nodes.some(({ id, label, kind, snapshot }) => {
        const now = tree.nodes[tree.find(id) ?? -1]
        if (kind === 'version') return !now || now.snapshot !== snapshot
        return kind === 'prompt' ? now?.label !== label : !now && tree.nodes.length < earlier.nodes.length
      })
    this.#storeChange = lostNodes ? 'rewritten' : this.#storeChange === 'deleted' ? null : this.#storeChange
    this.#failure = null
    if (lostNodes) this.matchRows = []
    this.#files = files
    this.#show(tree)
    this.#cacheAfter(CACHE_AFTER_MS.change)
    await this.#library.summarize([this.listed])
  }

  #show(tree: HistoryTree): void {
    this.#pages = new Pages(tree)
    this.#revision++
    const isRead = this.#fraction === 1 && !this.#cached
    if (isRead) this.#library.damage.note(this.listed, this.#stamp, 'read', tree.history.graph.problems.length)
    this.#announce()
  }

  #announce(): void {
    if (!this.#closed.signal.aborted) this.#onChange(this.info())
  }
}
