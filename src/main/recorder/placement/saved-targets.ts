// Reads the targets that hooks saved beside the project's tree (see targets/save.ts).
import { parse } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import type { Coverage } from '../../../shared/recording.ts'
import { resolvePath, shownPath } from '../../history/paths.ts'
import type { Objects } from '../../vault/objects.ts'
import { realFolder } from '../recorder.ts'
import { decodeFolder, type Item, LEFT_OUT } from '../tree.ts'
import type { PlacedSnapshot } from './slots.ts'
import { UNLISTED } from './vault-trees.ts'

/** A damaged listing counts as empty. `verify` reports it. */
function itemsOf(objects: Objects, hash: string | undefined): Item[] {
  try {
    return hash ? decodeFolder(objects.read(hash)) : []
  } catch (error) {
    if (error instanceof Refusal) return []
    throw error
  }
}

const partOf = (objects: Objects, { entry }: PlacedSnapshot, part: 'disk' | 'large'): string | undefined =>
  itemsOf(objects, entry.targets).find(([name]) => name === part)?.[2]

/** The saved content of large files, by `stampKey`. A stamp that was seen with two contents names neither. */
export function largeTargetsIn(objects: Objects, placed: readonly PlacedSnapshot[]): Map<string, Item> {
  const items = placed.flatMap((each) => itemsOf(objects, partOf(objects, each, 'large')))
  const byKey = Map.groupBy(items, ([key]) => key)
  return new Map(
    items.flatMap((item) => (byKey.get(item[0])?.every((other) => other[2] === item[2]) ? [[item[0], item]] : [])),
  )
}

/**
 * If any snapshot has targets outside the project, each one gets a tree of the disk. Most of those list
 * nothing, so that two versions of a file count as one change only if no snapshot lies between them.
 */
export function withOutsideTargets(objects: Objects, placed: readonly PlacedSnapshot[]): readonly PlacedSnapshot[] {
  const disks = placed.map((each) => partOf(objects, each, 'disk'))
  if (!disks.some(Boolean)) return placed
  return placed.map((each, index) => {
    const path = resolvePath(null, parse(each.entry.root).root)
    return { ...each, outside: { path, hash: disks[index] ?? UNLISTED } }
  })
}

export function skippedTargetsIn(placed: readonly PlacedSnapshot[]): Coverage['skipped'] {
  const byPath = new Map<string, string>()
  for (const { entry } of placed)
    for (const [path, why] of entry.skipped ?? [])
      byPath.set(shownPath(realFolder(entry.root), resolvePath(null, path)), LEFT_OUT[why])
  return [...byPath].map(([path, reason]) => ({ path, reason }))
}
