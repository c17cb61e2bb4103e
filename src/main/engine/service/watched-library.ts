// The window's library: loads every place, watches it, and indexes it in the background.

import { resolve } from 'node:path'
import { messageOf, Refusal } from '../../../shared/errors.ts'
import { EXAMPLE_START } from '../../../shared/example.ts'
import { counted } from '../../../shared/format.ts'
import type { Emit } from '../../../shared/ipc.ts'
import type { LibraryChange, LibraryEntry, OpenedPlace } from '../../../shared/library.ts'
import { resolvePath } from '../../history/paths.ts'
import { exampleFolder } from '../../library/example.ts'
import { addKnownPlaces } from '../../library/known-places.ts'
import { writeLastListed } from '../../library/last-listed.ts'
import { Library, type LibraryOptions } from '../../library/library.ts'
import { type ListedHistory, newestFirst } from '../../library/listed-history.ts'
import { Search } from '../../library/search/search.ts'
import { LibraryWatcher } from '../../library/watching.ts'
import { BackgroundWork } from './background-work.ts'
import { FindingsChecker } from './findings-checker.ts'
import type { Tasks } from './tasks.ts'

/** Indexing is delayed, so that it neither slows down the first screen nor runs for every appended line. */
const INDEX_DELAY_MS = { afterOpening: 3000, afterChange: 20_000 }
/** The time after which the first screen is assumed to be drawn. */
export const FIRST_SCREEN_MS = 500
/** Enough runs to fill Home at the next launch, and how long a change waits to be saved for it. */
const LAST_LISTED = { runs: 60, delayMs: 5000 }

export class WatchedLibrary {
  readonly library: Library
  readonly search: Search
  readonly backgroundWork: BackgroundWork
  readonly findings: FindingsChecker
  /** Settles once every known place is listed and summarized. */
  readonly loaded: Promise<void>
  isLoaded = false
  readonly #tasks: Tasks
  readonly #watcher: LibraryWatcher
  readonly #fail: (error: unknown) => void
  /** Maps each opened path that goes through a symlink to its real path. */
  readonly #links = new Map<string, string>()
  #indexing: NodeJS.Timeout | null = null
  #indexIsDue = false
  #savingList: NodeJS.Timeout | undefined
  #isFollowed = false
  #isClosed = false

  constructor(options: LibraryOptions, tasks: Tasks, emit: Emit, onFileEvent: () => void) {
    const onChange = (change: LibraryChange): void => {
      if (this.#isFollowed) emit('library', change)
      this.findings.noteChange(change.entries)
      if (this.isLoaded) this.#saveListAfter(change.removed.length > 0 ? 0 : LAST_LISTED.delayMs)
    }
    this.library = new Library({ ...options, onChange })
    this.library.findings.load()
    this.findings = new FindingsChecker(this.library)
    this.search = new Search(this.library)
    this.backgroundWork = new BackgroundWork(this.library, tasks, (message) => emit('failure', message))
    this.#tasks = tasks
    this.#fail = (error) => emit('failure', messageOf(error))
    const onRefreshed = (): void => this.#scheduleIndex(INDEX_DELAY_MS.afterChange)
    this.#watcher = new LibraryWatcher(this.library, { onEvent: onFileEvent, onRefreshed, onError: this.#fail })
    this.loaded = addKnownPlaces(this.library, () => this.#summarizeAndWatch())
      .catch(this.#fail)
      .then(() => {
        this.isLoaded = true
        emit('libraryReady', null)
        this.backgroundWork.start()
        this.#saveListAfter(FIRST_SCREEN_MS)
        setTimeout(() => this.#isClosed || this.library.damage.load(), FIRST_SCREEN_MS)
        setTimeout(() => this.#isClosed || this.findings.start(), FIRST_SCREEN_MS)
      })
  }

  /**
   * Returns the entries so far, and starts announcing changes. Earlier changes are not sent, so that startup sends each
   * entry once.
   */
  follow(): LibraryEntry[] {
    this.#isFollowed = true
    return this.library.entries()
  }

  listed(key: string): ListedHistory {
    const listed = this.library.get(key)
    if (!listed) throw new Refusal('That history is no longer in the library.')
    return listed
  }

  async open(path: string): Promise<OpenedPlace> {
    const { place, cutShort } = await this.#tasks.run('open', (report, signal) => {
      const onProgress = (folders: number, stores: number): void =>
        report(`Searched ${counted(folders, 'folder')}, found ${counted(stores, 'store')}`, null)
      return this.library.add(path, { signal, onProgress })
    })
    if (resolve(path) !== place) this.#links.set(resolve(path), place)
    await this.#summarizeAndWatch()
    const entries = this.library.entries().filter(({ places }) => places.includes(place))
    const ids = new Set(entries.map(({ id }) => id))
    const roots = entries.filter(({ parent }) => parent === null || !ids.has(parent))
    const isItself = ({ bundle, path }: LibraryEntry): boolean => (bundle ?? path) === place
    const first =
      entries.find((entry) => isItself(entry) && roots.includes(entry)) ??
      roots.find(({ status }) => status !== 'empty') ??
      entries[0]
    if (entries.length === 0) this.library.remove(place)
    const start = place === exampleFolder() && entries.find(({ id }) => id === EXAMPLE_START.history)
    if (start) return { path: place, histories: entries.length, first: start.key, node: EXAMPLE_START.node, cutShort }
    return { path: place, histories: entries.length, first: first?.key ?? null, cutShort }
  }

  /** The symlinks through which the user opened `place`. A history may refer to a file by such a path. */
  linksTo(place: string): string[] {
    return [...this.#links].flatMap(([link, target]) => (resolvePath(null, target) === place ? link : []))
  }

  async forget(place: string): Promise<void> {
    this.library.remove(place)
    await this.library.relistCopies()
    await this.#summarizeAndWatch()
  }

  async close(): Promise<void> {
    clearTimeout(this.#indexing ?? undefined)
    this.#indexIsDue = false
    this.#isClosed = true
    clearTimeout(this.#savingList)
    this.findings.close()
    this.#tasks.cancel('index')
    await this.#watcher.close()
    await this.backgroundWork.close()
    this.search.close()
    this.library.close()
  }

  async #summarizeAndWatch(): Promise<void> {
    await this.#tasks.run('scan', (report) =>
      this.library.summarize(undefined, (fraction) => report('Reading histories', fraction)),
    )
    this.#watcher.sync()
    this.#scheduleIndex(INDEX_DELAY_MS.afterOpening)
  }

  #saveListAfter(delay: number): void {
    if (this.#isClosed || (this.#savingList && delay > 0)) return
    clearTimeout(this.#savingList)
    this.#savingList = setTimeout(() => {
      this.#savingList = undefined
      const runs = this.library.all().filter(({ summarized }) => summarized?.summary.parent === null)
      const newest = runs.sort(newestFirst).slice(0, LAST_LISTED.runs)
      writeLastListed(this.library.options.home, this.library.entries(newest))
    }, delay)
  }

  #scheduleIndex(delay: number): void {
    this.#indexIsDue = true
    this.#indexing ??= setTimeout(async () => {
      this.#indexIsDue = false
      await this.#tasks
        .run('index', (report, signal) => this.#index((fraction) => report('Indexing for search', fraction), signal))
        .catch(this.#fail)
      this.#indexing = null
      if (this.#indexIsDue) this.#scheduleIndex(INDEX_DELAY_MS.afterChange)
    }, delay)
  }

  async #index(onProgress: (fraction: number) => void, signal: AbortSignal): Promise<void> {
    await this.loaded
    await this.library.workers.whenUnpaused()
    if (signal.aborted) return
    const keys = this.library.all().map(({ key }) => key)
    this.library.catalogue.keepOnly(keys)
    this.library.digests.keepOnly(keys)
    this.library.graphs.keepOnly(keys)
    this.library.damage.keepOnly(keys)
    this.library.findings.keepOnly(keys)
    this.search.removeUnlisted()
    await this.search.updateIndex(onProgress, signal)
    await this.library.damage.check(signal)
  }
}
