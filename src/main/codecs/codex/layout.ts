// Recognises Codex's folders and files, and finds the rollouts in a home.
import { basename, dirname, join } from 'node:path'
import { firstBytes, isFolder, namesIn, pathInside, realPath, statOf, subfoldersIn, toText } from '../../io/files.ts'
import { pastStrayLines } from '../../storage/json-lines.ts'
import { inflatedStart, isCompressed } from '../../storage/zstd.ts'
import type { Place, Store } from '../codec.ts'
import { worthSniffing } from '../places.ts'

export const SOURCE = 'codex'
export const INDEX_FILE = 'session_index.jsonl'
export const ARCHIVE = 'archived_sessions'

const ROOTS = ['sessions', ARCHIVE]
const UUID = '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}'
const ROLLOUT_NAME = new RegExp(String.raw`^rollout-[\dT-]+-(${UUID})(?:_(${UUID}))?\.jsonl(?:\.zst)?$`)
const DATE_FOLDER = /^\d\d(\d\d)?$/
const DATE_ROUTE = /[\\/]\d{4}([\\/]\d\d){0,2}$/
const DATE_LEVELS = 3
const OWN_STATE = /^(state_\d+\.sqlite|shell_snapshots)$/
const SNIFFED_BYTES = 4096
const HEADER = /^\s*\{.*"type":\s*"session_meta".*"originator":|^\s*\{"id":"[\w-]+","timestamp":"[^"]+","instructions":/

/** One file of a thread. */
export interface Rollout {
  path: string
  thread: string
  /** The first file has the thread's own id. The ids of later files sort after it. */
  id: string
}

export function rolloutNamed(path: string): Rollout | null {
  const [, thread, id] = ROLLOUT_NAME.exec(basename(path)) ?? []
  return thread ? { path, thread, id: id ?? thread } : null
}

/** An unreadable file is still listed. The error is reported when it is opened. */
function* rolloutsBelow(root: string, folder = root, levels = DATE_LEVELS): Generator<Rollout> {
  const irregular = new Set(subfoldersIn(folder))
  for (const name of namesIn(folder)) {
    const named = rolloutNamed(join(folder, name))
    if (named && !irregular.has(name)) yield named
    else if (named && !statOf(named.path)) yield named
    else if (named || (levels > 0 && DATE_FOLDER.test(name) && irregular.has(name))) {
      const path = pathInside(root, join(folder, name).slice(root.length))
      if (path && named && !isFolder(path)) yield { ...named, path }
      else if (path && !named) yield* rolloutsBelow(root, path, levels - 1)
    }
  }
}

/** Either folder may be a symlink, for example to a larger disk. */
function rootsOf(home: string): string[] {
  return ROOTS.map((name) => join(home, name)).map((path) => (isFolder(path) ? realPath(path) : path))
}

/** Returns the rollouts by id, oldest first. A home can also be any folder that rollouts were copied to. */
export function rolloutsIn(home: string): Map<string, Rollout> {
  const found = new Map<string, Rollout>()
  for (const root of [...rootsOf(home), home]) {
    for (const rollout of rolloutsBelow(root)) {
      const other = found.get(rollout.id)
      if (!other || (isCompressed(other.path) && !isCompressed(rollout.path))) found.set(rollout.id, rollout)
    }
  }
  return new Map([...found].sort(([a], [b]) => (a < b ? -1 : 1)))
}

/** Returns the home in which to look for the parents, children and sources of the rollouts at `path`. */
export function homeContaining(path: string): string {
  const root = (isFolder(path) ? path : dirname(path)).replace(DATE_ROUTE, '')
  return ROOTS.includes(basename(root)) ? dirname(root) : root
}

const holdsRollouts = (folder: string): boolean => rolloutsBelow(folder).next().done === false

/** The whole home counts as the store, even if it is empty, so that the search for stores never opens its settings. */
function isHome(path: string, names: ReadonlySet<string>): boolean {
  if (basename(path) === '.codex') return true
  if (names.has('config.toml') && names.values().some((name) => OWN_STATE.test(name))) return true
  return ROOTS.some((name) => names.has(name) && holdsRollouts(join(path, name)))
}

/** The search does not descend into a store, so in a folder with other content each rollout is detected separately. */
function isRolloutFolder(path: string, names: ReadonlySet<string>): boolean {
  const belongs = (name: string): boolean => DATE_FOLDER.test(name) || name === INDEX_FILE || ROLLOUT_NAME.test(name)
  const isInHome = ROOTS.includes(basename(path.replace(DATE_ROUTE, '')))
  return (isInHome || names.values().every(belongs)) && holdsRollouts(path)
}

function isRollout(place: Place): boolean {
  const { path, chosen } = place
  if (rolloutNamed(path)) return true
  if (!chosen && !(worthSniffing(place) && path.includes('.jsonl'))) return false
  const start = isCompressed(path) ? inflatedStart(path).subarray(0, SNIFFED_BYTES) : firstBytes(path, SNIFFED_BYTES)
  return HEADER.test(toText(pastStrayLines(start)))
}

export function detect(place: Place): Store | null {
  const { path, names } = place
  if (names && isHome(path, names)) return { source: SOURCE, path, data: [...rootsOf(path), join(path, INDEX_FILE)] }
  return (names ? isRolloutFolder(path, names) : isRollout(place)) ? { source: SOURCE, path, data: [path] } : null
}
