import { join } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import { listFolder, removeFile } from '../disk/io.ts'
import { entryAt } from '../disk/observe.ts'
import { hashesIn } from './format.ts'
import type { Journal } from './journal.ts'
import { pastOf } from './past.ts'

export interface Pruned {
  restores: number
  /** Of the content that was freed. */
  bytes: number
}

/** Returns the bytes freed. */
function removeAll(folder: string, isGarbage: (name: string) => boolean): number {
  let bytes = 0
  for (const name of listFolder(folder).filter(isGarbage)) {
    bytes += entryAt(join(folder, name))?.size ?? 0
    removeFile(join(folder, name))
  }
  return bytes
}

/** Forgets the restores made up to `cutoff`, except unfinished ones, and all content that only they needed. */
export function prune(journal: Journal, cutoff: number): Pruned {
  const past = pastOf(journal).reverse()
  const damage = past.find((entry) => entry.damage)?.damage
  if (damage)
    throw new Refusal(
      `${damage} Nothing was pruned, because that restore may need any of the backups. Repair or delete the file.`,
    )
  // Oldest first: a restore that outlived its undo would look as if it had never been undone.
  const old = past.filter(({ restore }) => restore.time <= cutoff && restore.state !== 'unfinished')
  for (const { restore } of old) journal.remove(restore.id)
  const ids = new Set(journal.ids())
  const needed = new Set<string>()
  for (const id of ids) for (const hash of hashesIn(journal.read(id))) needed.add(hash)
  removeAll(journal.recordsFolder, (name) => {
    const [, id, extension] = /^(\d+)\.(done|lock|json\.tmp)$/.exec(name) ?? []
    return id !== undefined && (extension !== 'done' || !ids.has(id))
  })
  const bytes = removeAll(journal.objects.folder, (name) => /^[0-9a-f]{64}(\.tmp)?$/.test(name) && !needed.has(name))
  return { restores: old.length, bytes }
}
