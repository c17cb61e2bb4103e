// The calls that say where a history's file is on this machine.
import type { EngineCalls } from '../../../shared/ipc.ts'
import { resolvedIn, shownPath } from '../../history/paths.ts'
import type { Library } from '../../library/library.ts'
import { localPath, locateFile, type ProjectLocation } from '../../review/files/locating.ts'
import type { ChosenFolders } from './chosen-folders.ts'
import type { OpenHistories } from './open-histories.ts'
import type { PathCalls } from './path-calls.ts'

export function locationCalls(
  library: Library,
  histories: OpenHistories,
  folders: ChosenFolders,
): Pick<EngineCalls & PathCalls, 'fullPath' | 'locateFile'> {
  /** The history of a search hit or of a file's log need not be open. */
  async function projectOf(key: string | undefined): Promise<ProjectLocation> {
    const open = await histories.whole(key ?? '').catch(() => undefined)
    const listed = open?.listed ?? library.get(key ?? '')
    if (!listed) return { root: null, chosen: null, isForeign: false }
    const root = open ? open.files.root : (listed.summarized?.summary.project ?? null)
    const folder = open ? await folders.prepare(listed, open.files) : folders.defaultFor(listed.key, listed, root)
    return { root, ...folder, isForeign: Boolean(listed.copied?.isForeign) }
  }

  return {
    async fullPath({ key, path }) {
      const project = await projectOf(key)
      const local = localPath(path, project)
      return typeof local === 'string' ? local : shownPath(null, resolvedIn(project.root, path))
    },
    async locateFile(target) {
      const project = await projectOf(target.key)
      const found = locateFile(target, project)
      const canChooseFolder = project.chosen !== null || project.whyNeeded !== undefined
      return 'needs' in found ? { ...found, canChooseFolder } : found
    },
  }
}
