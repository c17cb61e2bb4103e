// Which recordings are those of which histories, going by their summaries alone.
import { pathKey, resolvePath, selfAndFolders } from '../history/paths.ts'
import { realFolder } from './recorder.ts'
import { type Recording, RUN } from './recordings.ts'

export interface HistoryScope {
  source: string
  id: string
  project: string | null
  from: number | null
  to: number | null
}

/** Gives those of `histories` that a recording serves: by its session, or for a run by its folder and time. */
export function historiesOfRecording<T extends HistoryScope>(histories: readonly T[]): (log: Recording) => T[] {
  const bySession = Map.groupBy(histories, ({ source, id }) => `${source} ${id}`)
  return ({ entries: marks }) => {
    const first = marks[0]
    const last = marks.at(-1)
    if (!first || !last) return []
    if (first.source !== RUN) return bySession.get(`${first.source} ${first.session}`) ?? []
    const isInside = (folder: string): boolean =>
      selfAndFolders(pathKey(resolvePath(null, folder))).includes(pathKey(resolvePath(null, first.root)))
    return histories.filter(
      ({ project, from, to }) =>
        (from ?? Infinity) <= last.time &&
        (to ?? 0) >= first.time &&
        project !== null &&
        [project, realFolder(project)].some(isInside),
    )
  }
}
