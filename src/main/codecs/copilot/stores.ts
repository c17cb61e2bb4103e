// Recognises Copilot CLI's folders and files, and lists the sessions and subagents in them.
import { basename, dirname, join, parse } from 'node:path'
import { isFolder, lstatOf, namesIn, pathInside, realPath, stampOf, statOf } from '../../io/files.ts'
import { obj, str } from '../../storage/shape.ts'
import type { Host, MemosOf, Place, Store } from '../codec.ts'
import { type FileRef, firstRecordOf, foldersInside, HistoryFiles } from '../history-files.ts'
import { worthSniffing } from '../places.ts'
import { type Outline, outlineOf, type Subagent } from './outline.ts'
import { isHeader } from './records.ts'

export const SOURCE = 'copilot'
export const SESSIONS = 'session-state'
export const LOG = 'events.jsonl'
export const WORKSPACE = 'workspace.yaml'
export const SNAPSHOTS = 'rewind-file-snapshots'

export interface CopilotRef extends FileRef {
  /** The id of the session whose log this is. */
  session: string
  forkedAt: number | null
  subagent?: Subagent
  /** Set for a session. */
  outline?: Outline
}

export function defaultPlaces({ env, home }: Host): string[] {
  return [join(env.COPILOT_HOME || join(home, '.copilot'), SESSIONS)]
}

/** The real path of a file beside a session's log. Null if it is missing, or if the log has no folder of its own. */
export function sideFile(log: string, ...route: string[]): string | null {
  return basename(log) === LOG ? pathInside(dirname(log), ...route) : null
}

const startsWithHeader = (path: string): boolean => isHeader(firstRecordOf(path))

function holdsSessions(path: string): boolean {
  const isSession = (name: string): boolean =>
    [WORKSPACE, LOG].some((file) => lstatOf(join(path, name, file))) ||
    (name.endsWith('.jsonl') && startsWithHeader(join(path, name)))
  return namesIn(path).some(isSession)
}

/** The whole home counts as the store, so that the search for stores never opens its token. */
function storePathAt(place: Place): string | null {
  const { path, names } = place
  const isInSessions = (folder: string): boolean => basename(dirname(folder)) === SESSIONS
  if (!names) {
    const isLog = basename(path) === LOG && isInSessions(dirname(path))
    return isLog || (worthSniffing(place) && startsWithHeader(path)) ? path : null
  }
  const sessions = join(path, SESSIONS)
  if (basename(path) === '.copilot' || (names.has(SESSIONS) && holdsSessions(sessions)))
    return isFolder(sessions) ? realPath(sessions) : sessions
  if (basename(path) === SESSIONS && (basename(dirname(path)) === '.copilot' || holdsSessions(path))) return path
  return names.has(LOG) && (names.has(WORKSPACE) || isInSessions(path)) ? path : null
}

export function detect(place: Place): Store | null {
  const path = storePathAt(place)
  return path === null ? null : { source: SOURCE, path, data: [path] }
}

const logs = new HistoryFiles(SOURCE, /\.jsonl$/, (path, first) => {
  const header = isHeader(first) ? obj(first.data) : {}
  const id = str(header.sessionId) || (basename(path) === LOG ? basename(dirname(path)) : parse(path).name)
  return { id, project: str(obj(header.context).cwd) || null, parent: null }
})

/** A session also changes with the files beside its log. */
function withSessionStamp(log: FileRef): FileRef {
  const beside = [WORKSPACE, join(SNAPSHOTS, 'index.json')].map((name) => join(dirname(log.path), name))
  return basename(log.path) === LOG ? { ...log, stamp: stampOf(log.path, ...beside) } : log
}

/** A session, followed by its subagents. */
function familyOf(log: FileRef, outline = outlineOf(log.path)): CopilotRef[] {
  const { id, path } = log
  const subagents = new Map(outline.subagents)
  const shared = { ...log, project: outline.forkedInto ?? log.project, session: id, forkedAt: outline.forkedAt }
  // A subagent's stamp changes only with its own events, so that it is not read again whenever its session goes on.
  const children = [...subagents].map(([own, subagent]) => ({
    ...shared,
    id: own,
    parent: subagents.has(subagent.caller ?? '') ? (subagent.caller as string) : id,
    stamp: `${subagent.start}-${subagent.end}`,
    subagent,
  }))
  return [{ ...shared, outline, writtenAt: statOf(path)?.mtimeMs, innerHistories: children.length }, ...children]
}

function logsAt(path: string): FileRef[] {
  const logIn = (folder: string): FileRef[] => logs.inFolder(folder, (file) => basename(file) === LOG)
  if (!isFolder(path)) return [logs.refAt(path)].filter((ref) => ref !== null)
  if (lstatOf(join(path, LOG))) return logIn(path)
  const inFolders = foldersInside(path).flatMap(logIn)
  // Early versions wrote ID.jsonl, and later ones copy it into a folder.
  const ids = new Set(inFolders.map(({ id }) => id))
  return [...inFolders, ...logs.inFolder(path).filter(({ id }) => !ids.has(id))]
}

export function refsAt(path: string, memosOf?: MemosOf): CopilotRef[] {
  const sessions = logsAt(path).map(withSessionStamp)
  const cached = memosOf?.(sessions) ?? []
  return sessions.flatMap((log, index) => familyOf(log, cached[index] as Outline | undefined))
}

export function restamp({ id, path, session }: CopilotRef): CopilotRef | null {
  const log = logs.refAt(path)
  return (log && familyOf(withSessionStamp({ ...log, id: session })).find((ref) => ref.id === id)) ?? null
}
