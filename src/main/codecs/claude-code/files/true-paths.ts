// One name for each file, where calls reach it from `~` or through a linked folder. Only a backup shows where those lead.
import { basename, dirname, posix } from 'node:path'
import { homeOf, isFromHome, resolvePath, selfAndFolders, withHome } from '../../../history/paths.ts'
import { isWithin } from '../../../io/files.ts'
import { realPathOf } from './checkpoints.ts'
import type { TranscriptReader } from './reader.ts'

/** Each path that an edit names, with that of the backup which the edit made. */
function backedUpPaths({ batches, checkpoints }: TranscriptReader): [named: string, real: string][] {
  return batches.flatMap(({ edit, base }) => {
    const paths = edit ? checkpoints.takenAt(edit.callRecord).map((backup) => realPathOf(backup, base.folder)) : []
    const alike = paths.filter((path) => posix.basename(path) === posix.basename(edit?.path ?? ''))
    return edit && alike.length === 1 ? [[edit.path, alike[0] as string]] : []
  })
}

/**
 * The folder that `~` means, as a backup shows it. Without such a backup, the home folder that contains the project.
 */
function homeIn({ location, project }: TranscriptReader, backedUp: readonly [string, string][]): string | null {
  for (const [named, real] of backedUp) {
    const rest = resolvePath(null, named.slice(1))
    if (isFromHome(named) && real.endsWith(rest) && !isFromHome(real)) return real.slice(0, -rest.length)
  }
  if (project === null) return null
  const storeOwner = location.home !== null && basename(location.home) === '.claude' ? dirname(location.home) : null
  return homeOf(project) ?? (storeOwner && isWithin(storeOwner, project) ? storeOwner : null)
}

export function truePaths(transcript: TranscriptReader): (path: string) => string {
  const backedUp = backedUpPaths(transcript)
  const home = homeIn(transcript, backedUp)
  const folders = backedUp.map(([named, real]) => [posix.dirname(withHome(home, named)), posix.dirname(real)] as const)
  // A folder that a backup shows to be real is no link, whatever a confused record says.
  const real = new Set(folders.map(([, folder]) => folder))
  const links = new Map(folders.filter(([named]) => !real.has(named)))
  return (given) => {
    const path = withHome(home, given)
    const link = links.size > 0 ? selfAndFolders(path).find((folder) => links.has(folder)) : undefined
    return link === undefined ? path : links.get(link) + path.slice(link.length)
  }
}
