// Where a file that a history names is on this machine.
import { isAbsolute, join, normalize, win32 } from 'node:path'
import type { ProjectFolder } from '../../../shared/ipc.ts'
import type { FileTarget, Obstacle } from '../../../shared/opening-files.ts'
import { projectPath } from '../../history/paths.ts'
import { isNetworkPath, isWithin, readBytes, statOf } from '../../io/files.ts'
import { findLines, textLines } from './moved-lines.ts'

/** A larger file is not read to look for a line that has moved. */
const SEARCHED_BYTES = 5_000_000

export interface LocatedFile {
  /** Absolute. */
  path: string
  line: number
  isFolder: boolean
}

/** The folder that the history records, and the one that stands in for it here. */
export interface ProjectLocation extends ProjectFolder {
  root: string | null
  /** The history came in a bundle, so its paths outside the project are those of another machine. */
  isForeign: boolean
}

/** The absolute path that `path` has on this machine. The disk is not looked at. */
export function localPath(path: string, { root, chosen, whyNeeded, isForeign }: ProjectLocation): string | Obstacle {
  const name = projectPath(root, path)
  const notHere: Obstacle = { needs: 'file', reason: `${name} is not on this machine.` }
  if (/\p{Cc}/u.test(name)) return { needs: 'file', reason: 'The path contains a control character.' }
  // Windows sends the user's credentials to any server whose share is looked at.
  if (win32.isAbsolute(name)) return isForeign || !isAbsolute(name) || isNetworkPath(name) ? notHere : normalize(name)
  const folder = chosen ?? root
  if (whyNeeded !== undefined || folder === null)
    return { needs: 'folder', reason: whyNeeded ?? 'The history does not say which folder the file is in.' }
  return isWithin(folder, join(folder, name)) ? join(folder, name) : notHere
}

export function locateFile(
  { path: given, line = 1, text }: FileTarget,
  project: ProjectLocation,
): LocatedFile | Obstacle {
  const path = localPath(given, project)
  if (typeof path !== 'string') return path
  const stats = statOf(path)
  if (!stats) return { needs: 'file', reason: `${path} does not exist.` }
  if (stats.isDirectory()) return { path, line, isFolder: true }
  if (!stats.isFile()) return { needs: 'file', reason: `${path} is not a regular file.` }
  const moved = text && stats.size <= SEARCHED_BYTES ? findLines(textLines(readBytes(path)), [text], line) : null
  return { path, line: moved ?? line, isFolder: false }
}
