// Watches a folder recursively, and keeps working when the folder is replaced or a whole tree is moved into it.
import { join } from 'node:path'
import watcher from '@parcel/watcher'
import { isFolder, namesIn } from './files.ts'

// The backend is explicit, because the default first looks for a `watchman` program to run.
const BACKEND = process.platform === 'linux' ? 'inotify' : process.platform === 'darwin' ? 'fs-events' : 'windows'

export class FolderWatch {
  /** Whether the OS refused the subscription, as it does when it runs out of watches. */
  hasFailed = false
  readonly #folder: string
  readonly #onEvent: (path: string, onlyWritten: boolean) => void
  readonly #ignored: string[]
  #subscription: Promise<watcher.AsyncSubscription | null>
  #created: string[] = []
  #isStale = false

  constructor(folder: string, onEvent: (path: string, onlyWritten: boolean) => void, ignored: string[] = []) {
    this.#ignored = ignored
    this.#folder = folder
    this.#onEvent = onEvent
    this.#subscription = this.#subscribe()
  }

  get ready(): Promise<unknown> {
    return this.#subscription
  }

  /** Call this shortly after events. inotify watches a new folder, but not the subfolders that it already contained. */
  resubscribeIfNeeded(): void {
    const holdsFolders = (path: string): boolean => namesIn(path).some((name) => isFolder(join(path, name)))
    if (this.#isStale || (BACKEND === 'inotify' && this.#created.some(holdsFolders)))
      this.#subscription = this.close().then(() => this.#subscribe())
    this.#created = []
    this.#isStale = false
  }

  async close(): Promise<void> {
    // Unsubscribing fails if the folder is already deleted, but then there is nothing to release.
    await (await this.#subscription)?.unsubscribe().catch(() => undefined)
  }

  async #subscribe(): Promise<watcher.AsyncSubscription | null> {
    const onEvents: watcher.SubscribeCallback = (error, events) => {
      if (error || events.some(({ path }) => path === this.#folder)) this.#isStale = true
      if (error) this.#onEvent(this.#folder, false)
      for (const { path, type } of events ?? []) {
        if (type === 'create') this.#created.push(path)
        this.#onEvent(path, type === 'update')
      }
    }
    const subscription = await watcher
      .subscribe(this.#folder, onEvents, { backend: BACKEND, ignore: this.#ignored })
      .catch(() => null)
    this.hasFailed = subscription === null
    // Changes made before the subscription raised no event, so the whole folder is reported as changed.
    this.#onEvent(this.#folder, false)
    return subscription
  }
}
