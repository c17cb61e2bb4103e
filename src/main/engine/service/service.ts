// The engine as the window uses it.

import { setTimeout } from 'node:timers/promises'
import type { Emit, EngineCalls } from '../../../shared/ipc.ts'
import { exportToFile } from '../../export/exporting.ts'
import type { LibraryOptions } from '../../library/library.ts'
import { SOURCES } from '../../library/sources.ts'
import { changeCalls } from './change-calls.ts'
import { ChosenFolders } from './chosen-folders.ts'
import { CostlyWork } from './costly-work.ts'
import { digestCalls } from './digest-calls.ts'
import { gitCalls } from './git-calls.ts'
import { historyCalls } from './history-calls.ts'
import { keepCalls } from './keep-calls.ts'
import { locationCalls } from './location-calls.ts'
import { OpenHistories } from './open-histories.ts'
import type { PathCalls } from './path-calls.ts'
import { recorderCalls } from './recorder-calls.ts'
import { restoreCalls } from './restore-calls.ts'
import { retryCalls } from './retry-calls.ts'
import { reviewCalls } from './review-calls.ts'
import { runSummaryCalls } from './run-summary-calls.ts'
import { Tasks } from './tasks.ts'
import { usageCalls } from './usage-calls.ts'
import { WatchedLibrary } from './watched-library.ts'

const MOST_HITS = 2000
const WHOLE_LIBRARY_MS = 300
/** Polling catches changes that raise no file event: a single file, a released lock, a disk that cannot be watched. */
const POLL_MS = 250

export type Service = EngineCalls & PathCalls & { close(): Promise<void> }

export function startService(options: LibraryOptions, emit: Emit): Service {
  const tasks = new Tasks(emit)
  const watched = new WatchedLibrary(options, tasks, emit, () => histories.refresh())
  const { library, search } = watched
  const histories: OpenHistories = new OpenHistories(library, emit)
  const poller = setInterval(() => histories.poll(), POLL_MS)
  const costlyWork = new CostlyWork()
  let searching = new AbortController()
  const folders = new ChosenFolders(options.home)

  return {
    ...historyCalls(library, histories, search, tasks, folders, costlyWork),
    ...changeCalls(library, histories, folders, costlyWork),
    ...locationCalls(library, histories, folders),
    ...reviewCalls(library, histories, folders, costlyWork),
    ...gitCalls(library, histories, costlyWork),
    ...digestCalls(watched, tasks, folders),
    ...usageCalls(watched, histories, tasks, costlyWork),
    ...recorderCalls(library, histories, costlyWork),
    ...runSummaryCalls(watched, tasks),
    ...keepCalls(watched, tasks),
    ...restoreCalls(library, histories, tasks, folders),
    ...retryCalls(library, histories, tasks, folders, emit),
    async library() {
      // Wait briefly, so that a library that loads from the catalogue is sent to the window in one piece.
      await Promise.race([watched.loaded, setTimeout(WHOLE_LIBRARY_MS)])
      return { entries: watched.follow(), sources: SOURCES, ready: watched.isLoaded }
    },
    cancel: async (task) => tasks.cancel(task),
    async search(id, query, filter) {
      searching.abort()
      searching = new AbortController()
      const { signal } = searching
      await watched.loaded
      if (query.trim() === '') return { truncated: false, failures: [] }
      return search.run(query, {
        filter,
        asWords: true,
        most: MOST_HITS,
        signal,
        onHits: (hits) => emit('hits', { id, hits }),
      })
    },

    openPlace: (path) => watched.open(path),
    forgetPlace: (place) => watched.forget(place),
    async setChosenFolder(key, path) {
      folders.set(key, path)
      const listed = library.get(key)
      if (listed) watched.findings.checkAgain(listed)
    },
    async describe(key) {
      // A history that was deleted while it was open is no longer in the library.
      const { ref, copied } = library.get(key) ?? (await histories.get(key)).listed
      return { path: copied?.holder ?? ref.path, source: ref.source, id: ref.id }
    },
    exportTo: (key, choice, path) =>
      tasks.run('export', async (report, signal) => {
        report('Exporting', null)
        const { listed, files } = await histories.whole(key)
        return exportToFile(
          library,
          listed,
          files,
          { ...choice, signal, onProgress: (fraction) => report('Exporting', fraction) },
          path,
        )
      }),
    async close() {
      clearInterval(poller)
      histories.closeAll()
      await watched.close()
    },
  }
}
