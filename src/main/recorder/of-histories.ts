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

/** A hook's clock reading can lie this far outside the times of the session's records. */
const MARGIN_MS = 60_000

const keyOf = (folder: string): string => pathKey(resolvePath(null, folder))

/**
 * Returns a function that says whether a history may use one of the recordings, as a fork uses its origin's: it worked
 * in that folder with the same tool, and did not end before the recording began.
 */
export function mayUseAnyOf(logs: readonly Recording[]): (history: HistoryScope) => boolean {
  const starts = new Map<string, number>()
  for (const { entries } of logs) {
    const [first] = entries
    if (!first) continue
    const key = `${first.source} ${keyOf(first.root)}`
    starts.set(key, Math.min(starts.get(key) ?? Infinity, timeRangeOf(entries)?.[0] ?? 0))
  }
  const foldersOf = projectFolderKeys()
  return ({ source, project, to }) =>
    foldersOf(project).some((folder) =>
      [source, RUN].some((each) => (starts.get(`${each} ${folder}`) ?? Infinity) - MARGIN_MS < (to ?? Infinity)),
    )
}

/** Returns a function that lists a project's folder and those above it, under both its given and its real path. */
function projectFolderKeys(): (project: string | null) => string[] {
  const known = new Map<string, string[]>()
  return (project) => {
    if (project === null) return []
    const keys = known.get(project) ?? [project, realFolder(project)].flatMap((each) => selfAndFolders(keyOf(each)))
    known.set(project, keys)
    return keys
  }
}

/**
 * Returns a function that finds the histories of a recording: by session id, or for `record run` by folder and time.
 */
export function historiesOfRecording<T extends HistoryScope>(histories: readonly T[]): (log: Recording) => T[] {
  const bySession = Map.groupBy(histories, ({ source, id }) => `${source} ${id}`)
  const foldersOf = projectFolderKeys()
  return ({ entries }) => {
    const first = entries[0]
    const times = timeRangeOf(entries)
    if (!first || !times) return []
    if (first.source !== RUN) return bySession.get(`${first.source} ${first.session}`) ?? []
    const root = keyOf(first.root)
    return histories.filter(
      ({ project, from, to }) =>
        (from ?? Infinity) <= times[1] && (to ?? 0) >= times[0] && foldersOf(project).includes(root),
    )
  }
}
