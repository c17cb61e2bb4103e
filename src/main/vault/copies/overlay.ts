// Makes the files that an agent has pruned readable at their original paths, from the kept copies that contain them.
import { normalize } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import {
  addFile,
  deferredOverlays,
  type Mount,
  type MountedFile,
  mountedPath,
  mountOf,
  prunedFileOverlay,
} from '../../io/mounts.ts'
import { noteOmission } from '../../io/omissions.ts'
import { manifestAt } from './mounting.ts'

/** A kept copy to read pruned files from. It is plain data, so that it can be sent to a worker thread. */
export type OverlaySource = Omit<Mount, 'table'>

const addedRoots = new Set<string>()

export function addToOverlay(sources: readonly OverlaySource[]): void {
  for (const source of sources.filter(({ root }) => !addedRoots.has(root))) {
    addedRoots.add(source.root)
    try {
      const { files } = manifestAt(source)
      const table = mountOf(source.root)?.table
      for (const { path } of files.filter(({ isPrunable }) => isPrunable))
        addFile(prunedFileOverlay, normalize(path), table?.get(mountedPath(source.root, path)) as MountedFile)
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      noteOmission(source.root, error.message)
    }
  }
}

/** Runs `work` with the overlay. The copies are opened only if `work` finds a file missing. */
export async function withOverlay<T>(
  sources: readonly OverlaySource[] | undefined,
  work: () => Promise<T>,
): Promise<T> {
  const add = (): void => addToOverlay(sources ?? [])
  if (sources?.length) deferredOverlays.add(add)
  return work().finally(() => deferredOverlays.delete(add))
}

export function clearOverlay(): void {
  addedRoots.clear()
  prunedFileOverlay.clear()
}
