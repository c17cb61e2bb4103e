// File events below one folder, kept coming when the folder is replaced or gains a whole tree at once.
import { join } from 'node:path'
import watcher from '@parcel/watcher'
import { isFolder, namesIn } from './files.ts'

// Named, because the default first looks for a `watchman` program to run.
const BACKEND = process.platform === 'linux' ? 'inotify' : process.platform === 'darwin' ? 'fs-events' : 'windows'

export class FolderWatch {
  /** The system refused, as it does when it runs out of watches. */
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

  /** Call a while after events. With inotify, a new folder is watched, but not the folders that were in it by then. */
  mend(): void {
    const holdsFolders = (path: string): boolean => namesIn(path).some((name) => isFolder(join(path, name)))
    if (this.#isStale || (BACKEND === 'inotify' && this.#created.some(holdsFolders)))
      this.#subscription = this.close().then(() => this.#subscribe())
    this.#created = []
    this.#isStale = false
  }

  async close(): Promise<void> {
    // It fails when the folder is already gone, which leaves nothing to release.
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
    // Whatever happened before now raised no event.
    this.#onEvent(this.#folder, false)
    return subscription
  }
}
