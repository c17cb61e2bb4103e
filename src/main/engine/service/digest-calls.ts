// The calls that span the library, and are answered from its digests.
import { Refusal } from '../../../shared/errors.ts'
import type { EngineCalls } from '../../../shared/ipc.ts'
import { resolvePath, shownPath } from '../../history/paths.ts'
import { changedPaths, logOf } from '../../review/log/log.ts'
import { matcherOf } from '../../review/log/matching.ts'
import type { Tasks } from './tasks.ts'
import type { WatchedLibrary } from './watched-library.ts'

/** Updates all digests. Returns the reason for each history that could not be read. */
export async function updateDigests(watched: WatchedLibrary, tasks: Tasks, withEdits: boolean): Promise<string[]> {
  const { library } = watched
  await watched.loaded
  return tasks.run('digest', async (report, signal) => {
    const onProgress = (fraction: number): void => report('Reading whole histories', fraction)
    const failures = await library.digests.update(library.all(), { withEdits, signal, onProgress })
    if (signal.aborted) throw new Refusal('Reading the histories was cancelled.')
    return failures
  })
}

export function digestCalls(watched: WatchedLibrary, tasks: Tasks): Pick<EngineCalls, 'fileLog' | 'changedPaths'> {
  const { library } = watched

  return {
    async fileLog({ path, key }) {
      const failures = await updateDigests(watched, tasks, true)
      const own = library.all().filter((history) => history.key === key)
      const root = library.digests.editing(own, () => true)[0]?.root ?? null
      const whole = resolvePath(root, path)
      // Where the history does not say which folder it means, another's file of that name is not known to be the same.
      const histories = key !== undefined && root === null ? own : library.all()
      const entries = logOf(library, histories, matcherOf([whole, ...watched.linksTo(whole)]))
      return { path: shownPath(null, whole), entries, failures }
    },
    async changedPaths() {
      await updateDigests(watched, tasks, true)
      return changedPaths(library)
    },
  }
}
