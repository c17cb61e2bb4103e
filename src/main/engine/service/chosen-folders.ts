// The folder that the user picked for each history. Only a native dialog can set one, and Electron's main process
// saves it in the settings.

import { Refusal } from '../../../shared/errors.ts'
import type { ProjectFolder } from '../../../shared/ipc.ts'
import type { FileHistory } from '../../files/file-history.ts'
import { isExample } from '../../library/example.ts'
import type { ListedHistory } from '../../library/listed-history.ts'
import { readSettings } from '../../library/settings.ts'
import { whyFolderIsNeeded } from '../../restore/index.ts'
import type { WorkingFolder } from '../../review/comments/prompt.ts'
import { whyNotInPlace } from '../../review/restoring.ts'
import { fillScratchFolder, scratchFolderOf } from './scratch-folder.ts'

export class ChosenFolders {
  readonly #byKey: Map<string, string>
  readonly #home: string

  constructor(home: string) {
    this.#home = home
    this.#byKey = new Map(Object.entries(readSettings(home).folders ?? {}))
  }

  set(key: string, folder: string): void {
    this.#byKey.set(key, folder)
  }

  required(key: string): string {
    const folder = this.#byKey.get(key)
    if (folder === undefined) throw new Refusal('Choose a folder first.')
    return folder
  }

  /** A usable project folder stays the default, so that one copy made elsewhere does not redirect later reverts. */
  defaultFor(key: string, listed: ListedHistory, root: string | null): ProjectFolder {
    const why = whyNotInPlace(listed, root)
    if (why === null) return { chosen: null }
    const scratch = isExample(listed) ? scratchFolderOf(this.#home, listed) : null
    const chosen = this.#byKey.get(key) ?? scratch
    if (whyFolderIsNeeded(chosen) !== null) return { chosen: null, whyNeeded: why }
    return chosen === scratch ? { chosen, isScratch: true } : { chosen }
  }

  /** Like `defaultFor`, but an example that has no usable folder is given its scratch folder. */
  async prepare(listed: ListedHistory, files: FileHistory): Promise<ProjectFolder> {
    if (isExample(listed) && whyFolderIsNeeded(this.#byKey.get(listed.key) ?? null) !== null) {
      const scratch = scratchFolderOf(this.#home, listed)
      await fillScratchFolder(scratch, files)
      this.set(listed.key, scratch)
    }
    return this.defaultFor(listed.key, listed, files.root)
  }

  /** The folder that holds the history's files now, or null if the user has yet to choose one. */
  workingFolder(listed: ListedHistory, root: string | null): WorkingFolder | null {
    const { chosen, whyNeeded } = this.defaultFor(listed.key, listed, root)
    const path = chosen ?? root
    return whyNeeded !== undefined || path === null ? null : { path, isProject: chosen === null }
  }
}
