// Matches recordings to histories, using only the histories' summaries.

import { pathKey, resolvePath, selfAndFolders } from '../history/paths.ts'
import { realFolder } from './recorder.ts'
import { type Recording, RUN, timeRangeOf } from './recordings.ts'

export interface HistoryScope {
  source: string
  id: string
  project: string | null
  from: number | null
  to: number | null
}

/**
 * Returns a function that finds the histories of a recording: by session id, or for `record run` by folder and time.
 */
export function historiesOfRecording<T extends HistoryScope>(histories: readonly T[]): (log: Recording) => T[] {
  const bySession = Map.groupBy(histories, ({ source, id }) => `${source} ${id}`)
  return ({ entries }) => {
    const first = entries[0]
    const times = timeRangeOf(entries)
    if (!first || !times) return []
    if (first.source !== RUN) return bySession.get(`${first.source} ${first.session}`) ?? []
    const isInside = (folder: string): boolean =>
      selfAndFolders(pathKey(resolvePath(null, folder))).includes(pathKey(resolvePath(null, first.root)))
    return histories.filter(
      ({ project, from, to }) =>
        (from ?? Infinity) <= times[1] &&
        (to ?? 0) >= times[0] &&
        project !== null &&
        [project, realFolder(project)].some(isInside),
    )
  }
}
