// A session holds only the hash of its project's path. This finds the path.

import { posix, win32 } from 'node:path'
import { firstBytes, pathInside, readBytes, sha256, statOf, toText } from '../../io/files.ts'
import { parseJson } from '../../storage/json.ts'
import { arr, type Json, obj, str } from '../../storage/shape.ts'
import { locationOf } from './layout.ts'
import { workspaceFoldersIn } from './messages.ts'
import { headerOf, messagesIn, recordsIn } from './records.ts'

export const ROOT_FILE = '.project_root'
export const PROJECTS_FILE = 'projects.json'
const LONGEST_PATH = 16 * 1024

export function statedProject(folder: string | null): string | undefined {
  const path = folder === null ? null : pathInside(folder, ROOT_FILE)
  return (path && toText(firstBytes(path, LONGEST_PATH)).trim()) || undefined
}

/** Returns the name of each project's folder in the store, by the project's path. */
export function knownProjects(home: string | null): Json {
  const path = home === null ? null : pathInside(home, PROJECTS_FILE)
  return path && statOf(path)?.isFile() ? obj(obj(parseJson(readBytes(path)).value).projects) : {}
}

function* selfAndAbove(path: string): Generator<string> {
  const { dirname, isAbsolute } = path.startsWith('/') ? posix : win32
  if (!isAbsolute(path) || path.length > LONGEST_PATH) return
  for (let at = path, last = ''; at !== last; last = at, at = dirname(at)) yield at
}

function* candidatesFor(path: string): Generator<string> {
  yield* Object.keys(knownProjects(locationOf(path).home))
  for (const record of recordsIn(path)) {
    const calls = messagesIn(record).flatMap(({ toolCalls }) => arr(toolCalls).map(obj))
    const named = calls.flatMap(({ args, resultDisplay }) => [obj(resultDisplay).filePath, ...Object.values(obj(args))])
    const listed = messagesIn(record).flatMap(workspaceFoldersIn)
    for (const each of [...listed, ...arr(record.directories ?? obj(record.$set).directories), ...named])
      yield* selfAndAbove(str(each) ?? '')
  }
}

export function projectOf(path: string): string | null {
  const stated = statedProject(locationOf(path).folder)
  if (stated) return stated
  const { projectHash } = headerOf(path)
  return (str(projectHash) && candidatesFor(path).find((candidate) => sha256(candidate) === projectHash)) || null
}
