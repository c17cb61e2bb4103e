// Where Gemini CLI keeps things, and how its folders and files are recognised.

import { basename, dirname, join } from 'node:path'
import { unlessRefusedSync } from '../../../shared/errors.ts'
import { firstBytes, isFolder, namesIn, realPath, toText } from '../../io/files.ts'
import { pastStrayLines } from '../../storage/json-lines.ts'
import type { Host, Place, Store } from '../codec.ts'
import { worthSniffing } from '../places.ts'
import { headerOf } from './records.ts'

export const SOURCE = 'gemini'
export const CHATS = 'chats'
/** An imported session has Unix milliseconds in place of the date. */
export const SESSION_NAME = /^session-(?:\d{4}-\d\d-\d\dT\d\d-\d\d|\d{13})-(?:\d+-)?([\w-]+)\.jsonl?$/
export const HASH_NAME = /^[0-9a-f]{64}$/

const HEADER = /^\s*\{\s*"sessionId"\s*:\s*"[^"]*"\s*,\s*"projectHash"/
/** A program such as `jq -S` can put any of the header's keys first. */
const HEADER_KEY = /^\s*\{\s*"(?:sessionId|projectHash|startTime|lastUpdated|kind|directories|summary|messages)"\s*:/
const HEADER_BYTES = 1024

/** Where a session's file is within its store. Each field is null for a file that was copied out of it. */
export interface SessionLocation {
  /** `tmp/<dir>`, the project's folder. */
  folder: string | null
  home: string | null
  /** The parent session's id, which a subagent's folder is named after. */
  parent: string | null
}

export function locationOf(path: string): SessionLocation {
  const isChild = basename(dirname(dirname(path))) === CHATS
  const chats = isChild ? dirname(dirname(path)) : dirname(path)
  const folder = basename(chats) === CHATS ? dirname(chats) : null
  const home = folder !== null && basename(dirname(folder)) === 'tmp' ? dirname(dirname(folder)) : null
  return { folder, home, parent: isChild ? basename(dirname(path)) : null }
}

export function importTimeOf(path: string): number | null {
  return Number(/^session-(\d{13})-/.exec(basename(path))?.[1]) || null
}

/** `GEMINI_CLI_HOME` replaces `~`. The second path is the one used in the macOS sandbox. */
export function defaultPlaces({ env, home }: Host): string[] {
  const base = env.GEMINI_CLI_HOME || home
  return [join(base, '.gemini', 'tmp'), join(base, '.cache', '.gemini', 'tmp')]
}

const holdsSessions = (names: Iterable<string>): boolean => [...names].some((name) => SESSION_NAME.test(name))
const isProjectFolder = (path: string): boolean => holdsSessions(namesIn(join(path, CHATS)))

function isTmp(path: string): boolean {
  const isOwn = (name: string): boolean => isProjectFolder(join(path, name))
  // The name `tmp` is not enough: any such folder may hold a copy of one project's folder among unrelated files.
  const isHome = basename(dirname(path)) === '.gemini'
  return basename(path) === 'tmp' && (isHome || (namesIn(dirname(path)).some(isHomeFile) && namesIn(path).some(isOwn)))
}

const isHomeFile = (name: string): boolean => ['projects.json', 'installation_id', 'oauth_creds.json'].includes(name)

function isSessionFile(path: string): boolean {
  const start = toText(pastStrayLines(firstBytes(path, HEADER_BYTES)))
  return (
    HEADER.test(start) || (HEADER_KEY.test(start) && 'projectHash' in (unlessRefusedSync(() => headerOf(path)) ?? {}))
  )
}

/** The whole home counts as the store, so that the search for stores never opens its keys. */
function storePathAt(place: Place): string | null {
  const { path, names } = place
  if (!names) {
    if (!SESSION_NAME.test(basename(path)) && !worthSniffing(place)) return null
    return isSessionFile(path) ? path : null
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
