// Where Gemini CLI keeps things, and how its folders and files are recognised.
import { basename, dirname, join } from 'node:path'
import { firstBytes, isFolder, namesIn, realPath, toText } from '../../io/files.ts'
import { pastStrayLines } from '../../storage/json-lines.ts'
import type { Host, Place, Store } from '../codec.ts'
import { worthSniffing } from '../places.ts'

export const SOURCE = 'gemini'
export const CHATS = 'chats'
export const SESSION_NAME = /^session-\d{4}-\d\d-\d\dT\d\d-\d\d-(?:\d+-)?([\w-]+)\.jsonl?$/
export const HASH_NAME = /^[0-9a-f]{64}$/

const HEADER = /^\s*\{\s*"sessionId"\s*:\s*"[^"]*"\s*,\s*"projectHash"/
const HEADER_BYTES = 1024

/** What lies around a session's file. Each is null for a file that was copied away from it. */
export interface Surroundings {
  /** `tmp/<dir>`, the folder of its project. */
  folder: string | null
  home: string | null
  /** A subagent's folder is named after its parent. */
  parent: string | null
}

export function surroundingsOf(path: string): Surroundings {
  const isChild = basename(dirname(dirname(path))) === CHATS
  const chats = isChild ? dirname(dirname(path)) : dirname(path)
  const folder = basename(chats) === CHATS ? dirname(chats) : null
  const home = folder !== null && basename(dirname(folder)) === 'tmp' ? dirname(dirname(folder)) : null
  return { folder, home, parent: isChild ? basename(dirname(path)) : null }
}

/** The variable stands for `~`. The second place is that of the macOS sandbox. */
export function defaultPlaces({ env, home }: Host): string[] {
  const base = env.GEMINI_CLI_HOME || home
  return [join(base, '.gemini', 'tmp'), join(base, '.cache', '.gemini', 'tmp')]
}

const holdsSessions = (names: Iterable<string>): boolean => [...names].some((name) => SESSION_NAME.test(name))
const isProjectFolder = (path: string): boolean => holdsSessions(namesIn(join(path, CHATS)))

function isTmp(path: string): boolean {
  const isOwn = (name: string): boolean => isProjectFolder(join(path, name))
  // Any folder called tmp may have had one project's folder copied into it, among much else.
  const isHome = basename(dirname(path)) === '.gemini'
  return basename(path) === 'tmp' && (isHome || (namesIn(dirname(path)).some(isHomeFile) && namesIn(path).some(isOwn)))
}

const isHomeFile = (name: string): boolean => ['projects.json', 'installation_id', 'oauth_creds.json'].includes(name)

/** A home is claimed as a whole, so that the search opens none of its keys. */
function storePathAt(place: Place): string | null {
  const { path, names } = place
  if (!names) {
    if (!SESSION_NAME.test(basename(path)) && !worthSniffing(place)) return null
    return HEADER.test(toText(pastStrayLines(firstBytes(path, HEADER_BYTES)))) ? path : null
  }
  const tmp = join(path, 'tmp')
  if (basename(path) === '.gemini' || (names.has('tmp') && isTmp(tmp))) return isFolder(tmp) ? realPath(tmp) : tmp
  const isChats = basename(path) === CHATS && holdsSessions(names)
  return isChats || isTmp(path) || (names.has(CHATS) && isProjectFolder(path)) ? path : null
}

export function detect(place: Place): Store | null {
  const path = storePathAt(place)
  if (path === null) return null
  // Watching the shadow repositories would gain nothing: a checkpoint is followed by its call's record.
  return { source: SOURCE, path, data: [path] }
}
