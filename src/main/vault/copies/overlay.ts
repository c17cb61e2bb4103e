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

const filledFrom = new Set<string>()

export function addToOverlay(fillers: readonly OverlaySource[]): void {
  for (const filler of fillers.filter(({ root }) => !filledFrom.has(root))) {
    filledFrom.add(filler.root)
    try {
      const { files } = manifestAt(filler)
      const table = mountOf(filler.root)?.table
      for (const { path } of files.filter(({ isPrunable }) => isPrunable))
        addFile(prunedFileOverlay, normalize(path), table?.get(mountedPath(filler.root, path)) as MountedFile)
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      noteOmission(filler.root, error.message)
    }
  }
}

/** Runs `work` with the overlay. The copies are opened only if `work` finds a file missing. */
export async function withOverlay<T>(
  fillers: readonly OverlaySource[] | undefined,
  work: () => Promise<T>,
): Promise<T> {
  const add = (): void => addToOverlay(fillers ?? [])
  if (fillers?.length) deferredOverlays.add(add)
  return work().finally(() => deferredOverlays.delete(add))
}

export function clearOverlay(): void {
  filledFrom.clear()
  prunedFileOverlay.clear()
}
