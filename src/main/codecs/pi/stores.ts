// Recognises pi's folders and files, and lists the sessions in them.
import { basename, dirname, join } from 'node:path'
import { filesAt, firstBytes, isFolder, namesIn, pathInside, realPath } from '../../io/files.ts'
import { recordsFrom } from '../../storage/growing-file.ts'
import { linesIn, pastStrayLines } from '../../storage/json-lines.ts'
import { type Json, obj, str } from '../../storage/shape.ts'
import type { Host, Place, Store } from '../codec.ts'
import { type FileRef, HistoryFiles } from '../history-files.ts'
import { worthSniffing } from '../places.ts'

export const SOURCE = 'pi'

const SESSION_NAME = /^\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{3}Z_(.+)\.jsonl$/
const PROJECT_FOLDER = /^--.*--$/
const HEAD_BYTES = 16 * 1024

export function isHeader({ type, id }: Json): boolean {
  return type === 'session' && typeof id === 'string'
}

/** Returns an empty object if the first record is not a header. */
export function headerOf(path: string): Json {
  const [first = {}] = recordsFrom(path)
  return isHeader(first) ? first : {}
}

function startsWithHeader(path: string): boolean {
  const [first] = linesIn(pastStrayLines(firstBytes(path, HEAD_BYTES)))
  return isHeader(obj(first?.value)) && 'cwd' in obj(first?.value)
}

export function folderNameOf(cwd: string): string {
  return `--${cwd.replace(/^[/\\]/, '').replace(/[/\\:]/g, '-')}--`
}

/** Returns the name of the project folder that contains a recorded path, if there is one. */
export function projectFolderIn(path: string): string | undefined {
  return path.split(/[\\/]/).findLast((name) => PROJECT_FOLDER.test(name))
}

export function defaultPlaces({ env, home }: Host): string[] {
  const expanded = (path: string): string => path.replace(/^~(?=[\\/]|$)/, () => home)
  const { PI_CODING_AGENT_DIR: own, PI_CODING_AGENT_SESSION_DIR: flat } = env
  return [join(own ? expanded(own) : join(home, '.pi', 'agent'), 'sessions'), ...(flat ? [expanded(flat)] : [])]
}

/** A project's folder, or one that the user set aside for the sessions of all projects. */
function isSessionFolder(path: string, names: readonly string[]): boolean {
  const isSession = (name: string): boolean => SESSION_NAME.test(name)
  return names.some(isSession) && (PROJECT_FOLDER.test(basename(path)) || names.every(isSession))
}

function holdsProjects(path: string): boolean {
  return namesIn(path).some((name) => PROJECT_FOLDER.test(name) && isSessionFolder(name, namesIn(join(path, name))))
}

const isUsualHome = (path: string): boolean => basename(path) === 'agent' && basename(dirname(path)) === '.pi'

/** The whole home counts as the store, so that the search for stores never opens its keys. */
function storePathAt(place: Place): string | null {
  const { path, names } = place
  if (!names) {
    const isRecovered = SESSION_NAME.test(basename(path)) && PROJECT_FOLDER.test(basename(dirname(path)))
    return isRecovered || (worthSniffing(place) && startsWithHeader(path)) ? path : null
  }
  const sessions = join(path, 'sessions')
  const hasSettings = ['auth.json', 'settings.json', 'models.json'].some((name) => names.has(name))
  if (isUsualHome(path) || (hasSettings && holdsProjects(sessions)))
    return isFolder(sessions) ? realPath(sessions) : sessions
  if (basename(path) === 'sessions' && (isUsualHome(dirname(path)) || holdsProjects(path))) return path
  return isSessionFolder(path, [...names]) ? path : null
}

export function detect(place: Place): Store | null {
  const path = storePathAt(place)
  return path === null ? null : { source: SOURCE, path, data: [path] }
}

export const sessions = new HistoryFiles(SOURCE, /\.jsonl$/, (path, first) => {
  const id = (isHeader(first) && str(first.id)) || SESSION_NAME.exec(basename(path))?.[1]
  return id ? { id, project: str(first.cwd) || null, parent: null } : null
})

/** Extensions keep more sessions in folders of their own, at any depth. */
export function sessionsAt(path: string): FileRef[] {
  if (!isFolder(path)) return [sessions.refAt(path)].filter((ref) => ref !== null)
  const top = namesIn(path).flatMap((name) => (isFolder(join(path, name)) && pathInside(path, name)) || [])
  const nested = top.flatMap((folder) =>
    namesIn(folder)
      .filter((name) => !SESSION_NAME.test(name))
      .flatMap((name) => filesAt(folder, name)),
  )
  return [...new Set([path, ...top, ...nested.map(dirname)])].flatMap((folder) => sessions.inFolder(folder))
}

/** Two projects can share a folder, so only a session's header shows which project it belongs to. */
export async function lookUp(store: Store, working: Place): Promise<FileRef[]> {
  if (!working.names) return []
  const own = isFolder(store.path) ? pathInside(store.path, folderNameOf(working.path)) : null
  const loose = isFolder(store.path) ? sessions.inFolder(store.path) : sessionsAt(store.path)
  return [...(own ? sessionsAt(own) : []), ...loose].filter(({ project }) => project === working.path)
}
