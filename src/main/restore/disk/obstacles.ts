// What occupies the place of a file that is to be created: a file where it needs a folder, a folder at its own path, or
// the same name in another case on a disk that ignores case.
import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { folded } from '../plan/names.ts'
import { tolerating } from './errors.ts'
import { ancestorsOf, entryAt } from './observe.ts'

export interface Location {
  target: string
  /**
   * The paths leading to `target`, itself included, that another file of the plan has too: as a file where this one
   * needs a folder, or in another case. Only an entry with exactly that name and kind counts as being on the way.
   */
  contested?: readonly string[]
}

export interface Obstacle {
  /** The target, or the folder of it that cannot be made. */
  at: string
  /** The path of what lies there, as the disk spells it. */
  occupant: string
}

/** An existing path with its last name as its folder lists it. */
function spelledOnDisk(path: string): string {
  const names = tolerating(['EACCES'], () => fs.readdirSync(dirname(path))) ?? []
  const name = basename(path)
  // HFS+ lists names decomposed, however they were written.
  if (names.some((each) => each.normalize() === name.normalize())) return path
  return join(dirname(path), names.find((each) => folded(each) === folded(name)) ?? name)
}

export function obstacleTo({ target, contested }: Location): Obstacle | null {
  for (const at of [...ancestorsOf(target), target]) {
    const stats = entryAt(at)
    if (!stats) return null
    const isWrongKind = stats.isDirectory() === (at === target)
    if (!isWrongKind && !contested?.includes(at)) continue
    const occupant = spelledOnDisk(at)
    if (isWrongKind || occupant !== at) return { at, occupant }
  }
  return null
}

/** Whether a lookup of the target would find an entry that belongs to another file of the plan. */
export function isDisplaced(location: Location): boolean {
  const obstacle = location.contested?.length ? obstacleTo(location) : null
  return obstacle !== null && Boolean(location.contested?.includes(obstacle.at))
}

/** `path` and everything below it. No link is followed. */
export function* entriesFrom(path: string): Generator<{ path: string; isFolder: boolean }> {
  const isFolder = entryAt(path)?.isDirectory() ?? false
  yield { path, isFolder }
  if (isFolder) for (const name of fs.readdirSync(path)) yield* entriesFrom(join(path, name))
}
