// The calls that span the library, and are answered from its digests.

import { resolve } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import type { EngineCalls } from '../../../shared/ipc.ts'
import { resolvePath, shownPath } from '../../history/paths.ts'
import { isNetworkPath, isWithin } from '../../io/files.ts'
import { isExample } from '../../library/example.ts'
import { changedPaths, logOf } from '../../review/log/log.ts'
import { matcherOf } from '../../review/log/matching.ts'
import { otherSpellings } from '../../review/log/typed.ts'
import type { ChosenFolders } from './chosen-folders.ts'
import type { Tasks } from './tasks.ts'
import type { WatchedLibrary } from './watched-library.ts'

/** Updates all digests. Returns the reason for each history that could not be read. */
export async function updateDigests(watched: WatchedLibrary, tasks: Tasks, withEdits: boolean): Promise<string[]> {
  const { library } = watched
  await watched.loaded
  return tasks.run('digest', async (report, signal) => {
    const onProgress = (fraction: number): void => report('Reading all steps', fraction)
    const failures = await library.digests.update(library.all(), { withEdits, signal, onProgress })
    if (signal.aborted) throw new Refusal('Reading the histories was cancelled.')
    return failures
  })
}

export function digestCalls(
  watched: WatchedLibrary,
  tasks: Tasks,
  folders: ChosenFolders,
): Pick<EngineCalls, 'fileLog' | 'fileBlame' | 'changedPaths'> {
  const { library } = watched

  return {
    async fileLog({ path, key }) {
      const failures = await updateDigests(watched, tasks, true)
      const own = library.all().filter((history) => history.key === key)
      const root = library.digests.editing(own, () => true)[0]?.root ?? null
      const whole = resolvePath(root, path)
      // Where the history does not say which folder it means, another's file of that name is not known to be the same.
      const related = own.some(isExample) ? library.all().filter(isExample) : library.counted()
      const histories = key !== undefined && root === null ? own : related
      const entries = logOf(library, histories, matcherOf([whole, ...watched.linksTo(whole)]))
      return { path: shownPath(null, whole), entries, failures }
    },
    async fileBlame(key, path) {
      const { blameFile } = await import('../../review/blame/blame-file.ts')
      const failures = await updateDigests(watched, tasks, true)
      const listed = watched.listed(key)
      const [editing] = library.digests.editing([listed], ({ paths }) => paths.includes(path))
      if (!editing) throw new Refusal('The history did not change this file.')
      const folder = folders.workingFolder(listed, editing.root)
      if (!folder) throw new Refusal('The project is not on this machine. Open the history to choose its folder.')
      const file = resolve(folder.path, path)
      if (!isWithin(folder.path, file) && (!folder.isProject || isNetworkPath(file)))
        throw new Refusal('The file is outside the project.')
      return blameFile(library, [file, ...otherSpellings(file)], async () => failures)
    },
    async changedPaths() {
      await updateDigests(watched, tasks, true)
      return changedPaths(library)
    },
  }
}
