// Locates the files next to a transcript: backups, large results and subagent metadata. Their names are untrusted.
import type { Stats } from 'node:fs'
import { join, relative, sep, win32 } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import { confined, isWithin, lstatOf, pathInside, readBytes, statOf, toText } from '../../io/files.ts'
import { throttle } from '../../io/throttle.ts'
import { readJson } from '../../storage/json.ts'
import { type Json, obj } from '../../storage/shape.ts'
import { locationOf, type TranscriptLocation } from './layout.ts'

const RESOLVE_EVERY_MS = 50

/** `folder` must itself be inside `root`. If it were a symlink, the names in records could reach into any folder. */
function confinedIn(root: string, folder: string, ...route: string[]): string {
  const real = confined(root, folder, ...route)
  const inner = join(root, folder)
  // A path without any symlink need not be resolved a second time.
  return real === join(inner, ...route) && isWithin(inner, real) ? real : confined(inner, ...route)
}

export interface SideFile {
  path: string
  stats: Stats | null
}

/** Returns a function that finds a session's backup by its name. That function throws a `Refusal` if it cannot. */
export function backupFinder({ home, session, id }: TranscriptLocation): (name: string) => SideFile {
  const route = ['file-history', session ?? id] as const
  // Resolving a path costs more than reading a small file, and a session can have thousands of backups.
  const plainFolder = throttle(RESOLVE_EVERY_MS, (root: string): string | null => {
    const folder = join(root, ...route)
    return isWithin(join(root, route[0]), folder) && pathInside(root, ...route) === folder ? folder : null
  })
  return (name) => {
    if (home === null)
      throw new Refusal(`The backup ${name} is missing, because the transcript was copied out of its .claude folder.`)
    if (name !== win32.basename(name)) throw new Refusal(`The backup name ${name} is not a file name.`)
    const folder = plainFolder(home)
    const stats = folder === null ? null : lstatOf(folder + sep + name)
    if (stats?.isFile()) return { path: folder + sep + name, stats }
    return sideFileAt(confinedIn(home, ...route, name))
  }
}

export const sideFileAt = (path: string): SideFile => ({ path, stats: statOf(path) })

/** A fork's records still name the session that ran the tool, so that session's folder is tried too. */
export function spillPath({ projectFolder, session, id }: TranscriptLocation, recorded: string): string {
  const name = win32.basename(recorded)
  const own = session ?? id
  const original = win32.basename(win32.dirname(win32.dirname(recorded)))
  const holder = [own, original].find((folder) => statOf(join(projectFolder, folder, 'tool-results', name)))
  return confinedIn(projectFolder, holder ?? own, 'tool-results', name)
}

export function readSpill(location: TranscriptLocation, recorded: string): string | null {
  try {
    return toText(readBytes(spillPath(location, recorded)))
  } catch {
    return null
  }
}

/** Returns an empty object if the meta file is missing or unreadable: it only adds a description and links. */
export function agentMeta(transcriptPath: string): Json {
  const path = transcriptPath.replace(/\.jsonl$/, '.meta.json')
  if (!statOf(path)) return {}
  const { projectFolder } = locationOf(transcriptPath)
  try {
    return obj(readJson(confined(projectFolder, relative(projectFolder, path))))
  } catch {
    return {}
  }
}
