// Recognises locode's folders and files, and lists the rollouts in them.
import { realpathSync } from 'node:fs'
import { basename, dirname, join, parse } from 'node:path'
import type { HistoryRef } from '../../history/history.ts'
import { firstBytes, isFolder, lstatOf, namesIn, pathInside, stampOf, statOf, toText } from '../../io/files.ts'
import { linesIn } from '../../storage/json-lines.ts'
import { type Json, obj, str } from '../../storage/shape.ts'
import type { Place, Store } from '../codec.ts'
import { worthSniffing } from '../places.ts'
import { decodeDirname, encodeDirname } from './dirnames.ts'
import { isMessage } from './messages.ts'
import { headerIn } from './records.ts'

export const SOURCE = 'locode'

const ROLLOUT_NAME = /^rollout-.*\.jsonl$/
const ID_IN_NAME = /^rollout-.{19}-(.+)\.jsonl$/
const CWD_FILE = '.cwd'
const HEAD_BYTES = 16 * 1024

export interface LocodeRef extends HistoryRef {
  project: string | null
  parent: string | null
}

function isSessionFolder(path: string, names: Iterable<string>): boolean {
  const all = [...names]
  return (basename(path).startsWith('+') || all.includes(CWD_FILE)) && all.some((name) => ROLLOUT_NAME.test(name))
}

function holdsSessionFolders(path: string): boolean {
  return namesIn(path).some((name) => isSessionFolder(name, namesIn(join(path, name))))
}

/** Codex names its files and its header alike, but has neither these header fields nor `message` lines. */
function isRollout(path: string): boolean {
  if (/^rollout-.{19}-sess-\d+-\d+\.jsonl$/.test(basename(path))) return true
  const start = firstBytes(path, HEAD_BYTES)
  if (!start.includes('"payload"')) return false
  return [...linesIn(start)].some(({ value }) => {
    const [line, header] = [obj(value), headerIn(obj(value))]
    return (
      ('schema_version' in header && 'harness' in header) || (line.type === 'message' && isMessage(obj(line.payload)))
    )
  })
}

/** A home is claimed as a whole, so that the search opens none of its settings. */
export function storePathAt(place: Place): string | null {
  const { path, names } = place
  if (!names) return worthSniffing(place) && isRollout(path) ? path : null
  const sessions = join(path, 'sessions')
  const isHome = basename(path) === '.locode' || (names.has('settings.json') && holdsSessionFolders(sessions))
  if (isHome) return isFolder(sessions) ? realpathSync.native(sessions) : sessions
  if (basename(path) === 'sessions' && (basename(dirname(path)) === '.locode' || holdsSessionFolders(path))) return path
  return isSessionFolder(path, names) ? path : null
}

function headerOf(path: string): Json {
  const [first] = linesIn(firstBytes(path, HEAD_BYTES))
  return headerIn(obj(first?.value))
}

function projectOfFolder(folder: string): string | null {
  const sidecar = pathInside(folder, CWD_FILE)
  const recorded = sidecar && toText(firstBytes(sidecar, HEAD_BYTES)).replace(/^[\r\n]+|[\r\n]\s*$/g, '')
  return decodeDirname(basename(folder)) ?? (recorded || null)
}

/** Null for a folder or a zero-byte file. What cannot be read is listed, and says why when it is opened. */
export function refAt(path: string): LocodeRef | null {
  const stats = statOf(path) ?? lstatOf(path)
  if (!stats || stats.isDirectory() || (stats.isFile() && stats.size === 0)) return null
  const stamp = stampOf(path)
  const header = headerOf(path)
  const id = str(header.session_id) || ID_IN_NAME.exec(basename(path))?.[1] || parse(path).name
  const parent = str(header.parent_id) || null
  const project = str(header.cwd) || projectOfFolder(dirname(path))
  return { source: SOURCE, id, path, stamp, project, parent: parent === id ? null : parent }
}

/** `wanted` can spare the reading of files that are already known. */
export function rolloutsIn(folder: string, wanted: (path: string) => boolean = () => true): LocodeRef[] {
  return namesIn(folder)
    .filter((name) => ROLLOUT_NAME.test(name) && wanted(join(folder, name)))
    .flatMap((name) => (statOf(join(folder, name)) ? (pathInside(folder, name) ?? []) : join(folder, name)))
    .flatMap((path) => refAt(path) ?? [])
}

/** One rollout with the sessions beside it that it spawned, so that its links to them lead somewhere. */
function withDescendants(ref: LocodeRef): LocodeRef[] {
  const byParent = Map.groupBy(
    rolloutsIn(dirname(ref.path), (path) => path !== ref.path),
    ({ parent }) => parent,
  )
  const family = new Set([ref])
  for (const { id } of family) for (const child of byParent.get(id) ?? []) family.add(child)
  return [...family]
}

export function listRollouts({ path }: Store): LocodeRef[] {
  const single = refAt(path)
  if (single) return withDescendants(single)
  const folders = new Set(namesIn(path).flatMap((name) => (isFolder(join(path, name)) && pathInside(path, name)) || []))
  return [...folders.add(path)].flatMap((folder) => rolloutsIn(folder))
}

export function lookUpRollouts(store: Store, working: Place): LocodeRef[] {
  if (!working.names) return []
  const name = encodeDirname(working.path)
  const isSessions = isFolder(store.path) && !isSessionFolder(store.path, namesIn(store.path))
  if (!isSessions) return listRollouts(store).filter(({ project }) => project === working.path)
  const folder = pathInside(store.path, name)
  return folder ? rolloutsIn(folder) : []
}
