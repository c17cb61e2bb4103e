// Recognises OpenCode's data folder, and lists the sessions of all the layouts in it.
import { basename, dirname, join, resolve } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import { isSameProject } from '../../../shared/projects.ts'
import { isFolder, isWithin, lstatOf, namesIn, statOf } from '../../io/files.ts'
import { xdgDataHome } from '../../io/host.ts'
import { noteOmission } from '../../io/omissions.ts'
import { readInPlace } from '../../storage/sqlite/in-place.ts'
import type { Host, Place, Store } from '../codec.ts'
import { DatabaseRecords, layoutsIn, newest, sessionsInDatabase } from './layouts/database.ts'
import { FileRecords, sessionsInFiles } from './layouts/json.ts'
import { placeOf } from './layouts/v2.ts'
import { LAYOUTS, type ListedSession, type Records, type SessionRef, SOURCE } from './records.ts'

const DATABASE = /^opencode.*\.db$/
const USUAL_DATABASE = 'opencode.db'
/** The JSON tree, or a part of it, down to one session's file. */
const IN_TREE = /[\\/]storage(?:[\\/]session(?:[\\/][^\\/]+(?:[\\/]ses_[^\\/]+\.json)?)?)?$/

const dataFolder = (host: Host): string => join(xdgDataHome(host), 'opencode')

function namedDatabase(host: Host): string[] {
  const name = host.env.OPENCODE_DB
  return name && name !== ':memory:' ? [resolve(dataFolder(host), name)] : []
}

export const defaultPlaces = (host: Host): string[] => [dataFolder(host), ...namedDatabase(host)]

function holdsTree(home: string): boolean {
  const sessions = join(home, 'storage', 'session')
  return namesIn(sessions).some((project) =>
    namesIn(join(sessions, project)).some((name) => /^ses_.*\.json$/.test(name)),
  )
}

/** The data folder counts as a store even if it has no history, so that the search opens nothing else in it. */
function isHome(path: string, names: ReadonlySet<string>): boolean {
  const isUsual = basename(path) === 'opencode' && (basename(dirname(path)) === 'share' || names.has('auth.json'))
  return isUsual || names.values().some((name) => DATABASE.test(name)) || (names.has('storage') && holdsTree(path))
}

function isDatabase({ path, chosen }: Place): boolean {
  if (DATABASE.test(basename(path))) return true
  try {
    return (
      chosen === true &&
      !/\.jsonl?$/.test(path) &&
      statOf(path)?.isFile() === true &&
      readInPlace(path, layoutsIn).length > 0
    )
  } catch {
    return false
  }
}

/** The folders `log`, `bin`, `repos` and `worktree` are not part of the store. The last two hold projects. */
function storeOf(path: string, home: string, databases: readonly string[]): Store {
  const logged = databases.flatMap((database) => [database, `${database}-wal`])
  const inHome = (...routes: string[]): string[] => routes.map((route) => join(home, route))
  return {
    source: SOURCE,
    path,
    data: [
      ...logged,
      ...databases.map((database) => `${database}-shm`),
      ...inHome('storage', 'snapshot', 'tool-output', 'shell'),
    ],
    // `storage/part` has a folder for every message, which is more than a system will watch.
    watched: [...logged, ...inHome('storage/session', 'storage/message')],
  }
}

const databasesIn = (home: string): string[] =>
  namesIn(home).flatMap((name) => (DATABASE.test(name) ? join(home, name) : []))

export function detect(place: Place): Store | null {
  const { path, names, chosen } = place
  if (names && isHome(path, names))
    return storeOf(path, path, [...new Set([join(path, USUAL_DATABASE), ...databasesIn(path)])])
  const above = path.replace(IN_TREE, '')
  if (above !== path) return chosen && holdsTree(above) ? storeOf(path, above, []) : null
  return !names && isDatabase(place) ? storeOf(path, dirname(path), [path]) : null
}

function sessionsOrNone(database: string, home: string): ListedSession[] {
  try {
    return lstatOf(database) ? sessionsInDatabase(database, home) : []
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    noteOmission(database, error.message)
    return []
  }
}

export function sessionsIn({ path }: Store, host?: Host): ListedSession[] {
  const above = path.replace(IN_TREE, '')
  if (above !== path) return sessionsInFiles(above).filter(({ ref }) => isWithin(path, ref.path))
  // If `OPENCODE_DB` moves the database, the snapshots stay in the data folder.
  const home = host && namedDatabase(host).includes(path) ? dataFolder(host) : dirname(path)
  const copies = isFolder(path)
    ? [...sessionsInFiles(path), ...databasesIn(path).flatMap((database) => sessionsOrNone(database, path))]
    : sessionsOrNone(path, home)
  return newest(copies.sort((a, b) => LAYOUTS.indexOf(a.ref.layout) - LAYOUTS.indexOf(b.ref.layout)))
}

/** Lists the sessions that ran in the folder or, if the folder is a worktree's root, in one of its subfolders. */
export function sessionsFor(store: Store, { path, names }: Place, host?: Host): ListedSession[] {
  return (names ? sessionsIn(store, host) : []).filter(({ directory, subfolder }) => {
    const { root = '/' } = placeOf(directory, subfolder)
    return isSameProject(directory, path) || (root !== '/' && isSameProject(root, path))
  })
}

export function recordsOf(ref: SessionRef): Records {
  return ref.layout === 'json' ? new FileRecords(ref) : new DatabaseRecords(ref, ref.layout)
}

export function restamp(ref: SessionRef): SessionRef | null {
  if (ref.layout === 'json') return recordsOf(ref).session()?.ref ?? null
  if (!lstatOf(ref.path)) return null
  try {
    return newest(sessionsInDatabase(ref.path, ref.home, ['id', ref.id]))[0]?.ref ?? null
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    return ref
  }
}
