// Keeps a library current: file events say what to read again, and a slow tick covers what raises no event.
import watcher from '@parcel/watcher'
import { isFolder, isWithin, stampOf } from '../codecs/common/files.ts'
import { codecOf } from '../codecs/index.ts'
import type { Library, Shelved } from './library.ts'
import { liveStatus } from './liveness.ts'
import { DEFAULT_PLACE, defaultStores } from './places.ts'

const SETTLE_MS = 400
const TICK_MS = 2000
const TICKS_PER_SEARCH = 3
// Named, because the default first looks for a `watchman` program to run.
const BACKEND = process.platform === 'linux' ? 'inotify' : process.platform === 'darwin' ? 'fs-events' : 'windows'

export interface WatchListener {
  /** At once, on any event. */
  onEvent(): void
  /** After the library has taken a change in. */
  onRefreshed(): void
  onError(error: unknown): void
}

export class LibraryWatcher {
  readonly #library: Library
  readonly #listener: WatchListener
  readonly #subscriptions = new Map<string, Promise<watcher.AsyncSubscription | null>>()
  readonly #unwatchable = new Set<string>()
  readonly #polledStamps = new Map<string, string>()
  /** Paths with events since the last refresh, and whether each was only written to. */
  readonly #touched = new Map<string, boolean>()
  readonly #ticker = setInterval(() => this.#tick().catch(this.#listener.onError), TICK_MS)
  #running: Shelved[] = []
  #ticks = 0
  #refresh: NodeJS.Timeout | null = null

  constructor(library: Library, listener: WatchListener) {
    this.#library = library
    this.#listener = listener
  }

  /** Call after places are added or removed. */
  sync(): void {
    const folders = new Set(this.#dataPaths().filter(isFolder))
    for (const folder of folders)
      if (!this.#subscriptions.has(folder)) this.#subscriptions.set(folder, this.#subscribe(folder))
    for (const folder of this.#subscriptions.keys()) if (!folders.has(folder)) void this.#unsubscribe(folder)
  }

  async close(): Promise<void> {
    clearInterval(this.#ticker)
    clearTimeout(this.#refresh ?? undefined)
    await Promise.all([...this.#subscriptions.keys()].map((folder) => this.#unsubscribe(folder)))
  }

  #dataPaths(): string[] {
    return [...new Set(this.#library.stores().flatMap(({ data }) => data))]
  }

  async #subscribe(folder: string): Promise<watcher.AsyncSubscription | null> {
    const onEvents: watcher.SubscribeCallback = (error, events) => {
      if (error) this.#touch(folder, false)
      for (const { path, type } of events ?? []) this.#touch(path, type === 'update')
    }
    try {
      return await watcher.subscribe(folder, onEvents, { backend: BACKEND })
    } catch {
      this.#unwatchable.add(folder)
      return null
    }
  }

  async #unsubscribe(folder: string): Promise<void> {
    const subscription = this.#subscriptions.get(folder)
    this.#subscriptions.delete(folder)
    this.#unwatchable.delete(folder)
    // It fails when the folder is already gone, which leaves nothing to release.
    await (await subscription)?.unsubscribe().catch(() => undefined)
  }

  #touch(path: string, onlyWritten: boolean): void {
    this.#touched.set(path, onlyWritten && this.#touched.get(path) !== false)
    this.#listener.onEvent()
    this.#scheduleRefresh()
  }

  #scheduleRefresh(): void {
    this.#refresh ??= setTimeout(async () => {
      await this.#takeInChanges().catch(this.#listener.onError)
      this.#refresh = null
      if (this.#touched.size > 0) this.#scheduleRefresh()
    }, SETTLE_MS)
  }

  async #takeInChanges(): Promise<void> {
    const touched = new Map(this.#touched)
    this.#touched.clear()
    // An append to a known history, by far the commonest event, does not need its store listed again.
    const appended = this.#library.all().filter(({ ref }) => touched.get(ref.path))
    for (const history of appended) {
      touched.delete(history.ref.path)
      await this.#restamp(history)
    }
    const paths = [...touched.keys()]
    for (const { place, selections } of this.#library.places()) {
      for (const selection of selections) {
        const isTouched = selection.store.data.some((data) => paths.some((path) => isWithin(data, path)))
        if (isTouched) await this.#library.relist(selection, place)
      }
    }
    await this.#library.summarize()
    this.sync()
    this.#listener.onRefreshed()
  }

  async #restamp(history: Shelved): Promise<void> {
    const ref = await codecOf(history.ref).restamp(history.ref)
    if (ref) this.#library.restamp(history, ref)
  }

  async #tick(): Promise<void> {
    const isSearchDue = ++this.#ticks % TICKS_PER_SEARCH === 0
    for (const path of this.#dataPaths()) {
      if (this.#subscriptions.has(path) && !this.#unwatchable.has(path)) continue
      const stamp = stampOf(path)
      if (this.#polledStamps.get(path) !== stamp && this.#polledStamps.has(path)) this.#touch(path, false)
      else if (isSearchDue && this.#unwatchable.has(path)) this.#touch(path, false)
      this.#polledStamps.set(path, stamp)
    }
    await this.#followRunning()
    if (isSearchDue) await this.#findNewDefaultStores()
  }

  /** A run that dies or falls silent raises no event. */
  async #followRunning(): Promise<void> {
    for (const history of this.#running) await this.#restamp(history)
    await this.#library.summarize(this.#running)
    const now = Date.now()
    const running = this.#library
      .all()
      .filter(({ summarized, grewAt }) => summarized && liveStatus(summarized, grewAt, now) === 'running')
    this.#library.announce(this.#running.filter((history) => !running.includes(history)))
    this.#running = running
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
