// Locates the files next to a transcript: backups, large results and subagent metadata. Their names are untrusted.
import { join, relative, win32 } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import { confined, isWithin, readBytes, statOf, toText } from '../../io/files.ts'
import { readJson } from '../../storage/json.ts'
import { type Json, obj } from '../../storage/shape.ts'
import { locationOf, type TranscriptLocation } from './layout.ts'

/** `folder` must itself be inside `root`. If it were a symlink, the names in records could reach into any folder. */
function confinedIn(root: string, folder: string, ...route: string[]): string {
  const real = confined(root, folder, ...route)
  const inner = join(root, folder)
  // A path without any symlink need not be resolved a second time.
  return real === join(inner, ...route) && isWithin(inner, real) ? real : confined(inner, ...route)
}

export function backupPath({ home, session, id }: TranscriptLocation, name: string): string {
  if (home === null)
    throw new Refusal(`The backup ${name} is missing, because the transcript was copied out of its .claude folder.`)
  if (name !== win32.basename(name)) throw new Refusal(`The backup name ${name} is not a file name.`)
  return confinedIn(home, 'file-history', session ?? id, name)
}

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
