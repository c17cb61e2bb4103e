// Recognises pi's folders and files, and lists the sessions in them.
import { basename, dirname, join } from 'node:path'
import { filesAt, firstBytes, isFolder, lstatOf, namesIn, pathInside, realPath } from '../../io/files.ts'
import { recordsFrom } from '../../storage/growing-file.ts'
import { linesIn, pastStrayLines } from '../../storage/json-lines.ts'
import { type Json, obj, str } from '../../storage/shape.ts'
import type { Host, Place, Store } from '../codec.ts'
import { type FileRef, foldersInside, HistoryFiles } from '../history-files.ts'
import { worthSniffing } from '../places.ts'

export const SOURCE = 'pi'

const SESSION_NAME = /^\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{3}Z_(.+)\.jsonl$/
const PROJECT_FOLDER = /^--.*--$/
/** How many folders can lie between a session's file and its subagent's. */
const DEEPEST_CHILD = 4
const HEAD_BYTES = 16 * 1024

export function isHeader({ type, id }: Json): boolean {
  return type === 'session' && typeof id === 'string'
}

/** Oh My Pi, a fork of pi, writes this record before the header. */
export const isTitle = ({ type }: Json): boolean => type === 'title'

function headerAmong([first = {}, second = {}]: Iterable<Json>): Json {
  const header = isTitle(first) ? { ...second, title: first.title } : first
  return isHeader(header) ? header : {}
}

/** Returns an empty object if the file does not start with a header. */
export function headerOf(path: string): Json {
  return headerAmong(recordsFrom(path))
}

/** Reads only the first bytes, of a file that may be anything. */
function sniffedHeaderOf(path: string): Json {
  const [first, second] = linesIn(pastStrayLines(firstBytes(path, HEAD_BYTES)))
  return headerAmong([obj(first?.value), obj(second?.value)])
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
    return isRecovered || (worthSniffing(place) && 'cwd' in sniffedHeaderOf(path)) ? path : null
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

const folderNamedAfter = (file: string): string => file.replace(/\.jsonl$/, '')

/** A subagent's session lies somewhere in a folder that is named after its parent's file. */
function parentFileOf(path: string): string | undefined {
  let folder = dirname(path)
  for (let depth = 0; depth < DEEPEST_CHILD && !PROJECT_FOLDER.test(basename(folder)); depth++) {
    const isNamedAfterSession = basename(folder) === 'session' || SESSION_NAME.test(`${basename(folder)}.jsonl`)
    if (isNamedAfterSession && lstatOf(`${folder}.jsonl`)?.isFile()) return `${folder}.jsonl`
    folder = dirname(folder)
  }
  return undefined
}

const idIn = (path: string, header: Json): string | undefined =>
  (isHeader(header) && str(header.id)) || SESSION_NAME.exec(basename(path))?.[1]

export const sessions = new HistoryFiles(SOURCE, /\.jsonl$/, (path, first) => {
  const header = isTitle(first) ? sniffedHeaderOf(path) : first
  const id = idIn(path, header)
  if (!id) return null
  const parentFile = parentFileOf(path)
  return {
    id,
    project: str(header.cwd) || null,
    parent: (parentFile && idIn(parentFile, sniffedHeaderOf(parentFile))) || null,
  }
})

/** The sessions of a session's subagents, and of theirs. */
export function descendantsOf(file: string): FileRef[] {
  const name = basename(folderNamedAfter(file))
  const files = isFolder(folderNamedAfter(file)) ? filesAt(dirname(file), name) : []
  return files.flatMap((path) => (path.endsWith('.jsonl') && sessions.refAt(path)) || []).filter(({ parent }) => parent)
}

/** Extensions keep more sessions in folders of their own, at any depth. */
export function sessionsAt(path: string): FileRef[] {
  if (!isFolder(path)) return [sessions.refAt(path) ?? [], descendantsOf(path)].flat()
  const top = foldersInside(path)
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
