// Keeps a library current: file events say what to read again, and a slow tick covers what raises no event.

import { dirname, relative } from 'node:path'
import { codecOf, recordSearchOf } from '../codecs/index.ts'
import { isFolder, isWithin, stampOf } from '../io/files.ts'
import { FolderWatch } from '../io/folder-watch.ts'
import type { Library } from './library.ts'
import type { ListedHistory } from './listed-history.ts'
import { DEFAULT_PLACE, defaultStores, type Selection } from './places.ts'

const PACE = { settleMs: 400, tickMs: 1000 }
/** The fraction of time that may be spent looking for new stores, so that an idle window uses almost no CPU. */
const SEARCHING_SHARE = 0.002
const LONGEST_SEARCH_PAUSE_MS = 60_000

export interface WatchListener {
  /** Called immediately on every file event. */
  onEvent(): void
  /** Called after the library has been updated. */
  onRefreshed(): void
  onError(error: unknown): void
}

/**
 * The one history that an event concerns: its transcript was written to, or its own folder changed. Undefined for a
 * database, which holds many histories.
 */
function soleOwner(
  byPath: Map<string, ListedHistory[]>,
  path: string,
  onlyWritten: boolean,
): ListedHistory | undefined {
  let own = path
  while (!byPath.has(own) && dirname(own) !== own) own = dirname(own)
  const [history, other] = byPath.get(own) ?? []
  if (!history || other || history.copied) return undefined
  return own !== path || (onlyWritten && (path.endsWith('.jsonl') || recordSearchOf(history.ref))) ? history : undefined
}

export class LibraryWatcher {
  readonly #library: Library
  readonly #listener: WatchListener
  readonly #pace: typeof PACE
  readonly #watches = new Map<string, FolderWatch>()
  /** The stamps of the paths that are polled instead of watched: single files, and folders that do not exist yet. */
  readonly #polledStamps = new Map<string, string>()
  /** Paths with events since the last refresh, and whether each was only written to. */
  readonly #touched = new Map<string, boolean>()
  readonly #running = new Set<ListedHistory>()
  #ticker: NodeJS.Timeout
  #refresh: NodeJS.Timeout | null = null
  #nextSearch = 0
  #isClosed = false

  constructor(library: Library, listener: WatchListener, pace = PACE) {
    this.#library = library
    this.#listener = listener
    this.#pace = pace
    this.#ticker = setTimeout(async () => {
      await this.#tick().catch(listener.onError)
      if (!this.#isClosed) this.#ticker.refresh()
    }, pace.tickMs)
  }

  /** Call after places are added or removed. */
  sync(): void {
    if (this.#isClosed) return
    const paths = new Set(this.#library.stores().flatMap(({ data, watched = data }) => watched))
    for (const path of this.#polledStamps.keys())
      if (!paths.has(path) || isFolder(path)) this.#polledStamps.delete(path)
    for (const [folder, watch] of this.#watches) {
      if (paths.has(folder) && isFolder(folder)) {
        watch.resubscribeIfNeeded()
      } else {
        this.#watches.delete(folder)
        void watch.close()
      }
    }
    for (const path of paths) {
      if (this.#watches.has(path) || this.#polledStamps.has(path)) continue
      if (isFolder(path)) this.#watches.set(path, new FolderWatch(path, this.#touch))
      // No real stamp is empty, so the first tick picks up any change since the path was listed.
      else this.#polledStamps.set(path, '')
    }
    this.#noteRunning()
  }

  async close(): Promise<void> {
    this.#isClosed = true
    clearTimeout(this.#ticker)
    clearTimeout(this.#refresh ?? undefined)
    await Promise.all([...this.#watches.values()].map((watch) => watch.close()))
  }

  readonly #touch = (path: string, onlyWritten: boolean): void => {
    if (this.#isClosed) return
    this.#touched.set(path, onlyWritten && this.#touched.get(path) !== false)
    this.#listener.onEvent()
    this.#scheduleRefresh()
  }

  #scheduleRefresh(): void {
    if (this.#isClosed) return
    this.#refresh ??= setTimeout(async () => {
      await this.#applyChanges().catch(this.#listener.onError)
      this.#refresh = null
      if (this.#touched.size > 0) this.#scheduleRefresh()
    }, this.#pace.settleMs)
  }

  async #applyChanges(): Promise<void> {
    const touched = new Map(this.#touched)
    this.#touched.clear()
    // A history that grows, by far the commonest event, does not need its store listed again.
    const byPath = Map.groupBy(this.#library.all(), ({ ref }) => ref.path)
    const grown = Map.groupBy(touched, ([path, onlyWritten]) => soleOwner(byPath, path, onlyWritten))
    for (const [history, events] of grown)
      if (history && (await this.#restamp(history))) for (const [path] of events) touched.delete(path)
    for (const { place, selections } of this.#library.places()) {
      for (const selection of selections) {
        const routes = selection.store.data.flatMap((data) =>
          [...touched.keys()].flatMap((path) => (isWithin(data, path) ? relative(data, path) : [])),
        )
        if (!(await this.#restampOwners(selection, routes))) await this.#library.relist(selection, place)
      }
    }
    if (this.#isClosed) return
    const changed = this.#library.rereadProcesses()
    await this.#library.summarize()
    this.#library.announce(changed)
    this.sync()
    if (!this.#isClosed) this.#listener.onRefreshed()
  }

  /**
   * Restamps the histories that own the changed paths. Returns false if the store must be listed again, because a path
   * has no known owner or its history is gone.
   */
  async #restampOwners(selection: Selection, routes: readonly string[]): Promise<boolean> {
    const owners = new Set(routes.map((route) => codecOf(selection.store).ownerOf?.(route)))
    owners.delete(null)
    if (owners.size === 0) return true
    // A change to any history can change which histories belong to a working folder.
    if (selection.working) return false
    const histories = this.#library.all().filter(({ ref, holders }) => owners.has(ref.id) && holders.has(selection))
    if (histories.length !== owners.size) return false
    for (const history of histories) if (!(await this.#restamp(history))) return false
    return true
  }

  /** Returns false if the store must be listed again: the history is gone, or others have appeared in its file. */
  async #restamp(history: ListedHistory): Promise<boolean> {
    const ref = await codecOf(history.ref).restamp(history.ref)
    if (ref) this.#library.restamp(history, ref)
    return ref !== null && ref.innerHistories === history.listedInnerHistories
  }

  async #tick(): Promise<void> {
    for (const [path, earlier] of this.#polledStamps) {
      const stamp = stampOf(path)
      this.#polledStamps.set(path, stamp)
      if (stamp !== earlier) this.#touch(path, false)
    }
    for (const [folder, { hasFailed }] of this.#watches) if (hasFailed) this.#touch(folder, false)
    await this.#followRunning()

    const started = performance.now()
    if (started < this.#nextSearch) return
    await this.#findNewDefaultStores()
    this.#nextSearch = started + Math.min(LONGEST_SEARCH_PAUSE_MS, (performance.now() - started) / SEARCHING_SHARE)
  }

  /**
   * A run that dies, waits or goes silent raises no file event, so running histories are polled. Their last records are
   * read before a new status is announced.
   */
  async #followRunning(): Promise<void> {
    const library = this.#library
    const changed = library.rereadProcesses()
    const followed = [...new Set([...this.#running, ...changed])]
    for (const history of followed) await this.#restamp(history)
    await library.summarize(followed)
    this.#running.clear()
    this.#noteRunning(followed)
    library.announce([...new Set([...changed, ...followed.filter((history) => !this.#running.has(history))])])
  }

  #noteRunning(histories: readonly ListedHistory[] = this.#library.all()): void {
    for (const history of histories)
      if (this.#library.get(history.key) && this.#library.livenessOf(history)?.status === 'running')
        this.#running.add(history)
  }

  async #findNewDefaultStores(): Promise<void> {
    const known = this.#library.places().find(({ place }) => place === DEFAULT_PLACE)
    if (!known) return
    const stores = await defaultStores(this.#library.options.host)
    if (JSON.stringify(stores) === JSON.stringify(known.selections.map(({ store }) => store))) return
    await this.#library.add(DEFAULT_PLACE)
    this.#scheduleRefresh()
  }
}
