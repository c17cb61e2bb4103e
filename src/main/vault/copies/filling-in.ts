// Lets the files that a tool has pruned be read, at their own paths, from the copies that hold them.
import { normalize } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import {
  addFile,
  deferredStandIns,
  type Mount,
  type MountedFile,
  mountedPath,
  mountOf,
  standIns,
} from '../../io/mounts.ts'
import { noteOmission } from '../../io/omissions.ts'
import { manifestAt } from './mounting.ts'

/** Plain data, so that it can go to another thread. */
export type Filler = Omit<Mount, 'table'>

const filledFrom = new Set<string>()

export function fillIn(fillers: readonly Filler[]): void {
  for (const filler of fillers.filter(({ root }) => !filledFrom.has(root))) {
    filledFrom.add(filler.root)
    try {
      const [{ files }, table] = [manifestAt(filler), mountOf(filler.root)?.table]
      for (const { path } of files.filter(({ isPrunable }) => isPrunable))
        addFile(standIns, normalize(path), table?.get(mountedPath(filler.root, path)) as MountedFile)
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      noteOmission(filler.root, error.message)
    }
  }
}

/** Costs nothing unless `work` finds a file missing. */
export async function fillingIn<T>(fillers: readonly Filler[] | undefined, work: () => Promise<T>): Promise<T> {
  const add = (): void => fillIn(fillers ?? [])
  if (fillers?.length) deferredStandIns.add(add)
  return work().finally(() => deferredStandIns.delete(add))
}

export function stopFillingIn(): void {
  filledFrom.clear()
  standIns.clear()
}
