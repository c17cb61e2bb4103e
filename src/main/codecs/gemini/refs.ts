// Lists sessions. A history is a session id, which upgrades and resumes can leave in several files.
import { basename, dirname, join, parse } from 'node:path'
import { unlessRefusedSync } from '../../../shared/errors.ts'
import { isSameProject } from '../../../shared/projects.ts'
import type { HistoryRef } from '../../history/history.ts'
import { isFolder, lstatOf, namesIn, pathInside, sha256, stampOf, statOf } from '../../io/files.ts'
import { obj, str } from '../../storage/shape.ts'
import type { Place, Store } from '../codec.ts'
import { CHATS, HASH_NAME, locationOf, SESSION_NAME, SOURCE } from './layout.ts'
import { roleOf } from './messages.ts'
import { knownProjects, projectOf, statedProject } from './project.ts'
import { headerOf, isOneObject, messagesIn, readOneObject, recordsIn } from './records.ts'

export interface GeminiRef extends HistoryRef {
  /** Older files of the same session. They are read before `path`, as one conversation with it. */
  earlier: string[]
  /** The files of subagents that recorded under this session's id, as some versions do. */
  subagents: string[]
}

export const filesIn = ({ earlier, path, subagents }: GeminiRef): string[] => [...earlier, path, ...subagents]

function statedId(path: string): string | undefined {
  const own = str(headerOf(path).sessionId)
  if (own) return own
  for (const { $set } of recordsIn(path)) if (str(obj($set).sessionId)) return str(obj($set).sessionId)
  return undefined
}

function idOf(path: string): string {
  return unlessRefusedSync(() => statedId(path)) || SESSION_NAME.exec(basename(path))?.[1] || parse(path).name
}

function hasPrompt(path: string): boolean {
  for (const record of recordsIn(path)) if (messagesIn(record).some((each) => roleOf(each) === 'prompt')) return true
  return false
}

/**
 * Chooses which of the files with one session id to read. A newer version copies old files, and continues in the copy.
 */
function filesToRead(paths: readonly string[]): string[] {
  if (paths.length === 1) return [...paths]
  const prompted = paths.filter((path) => unlessRefusedSync(() => hasPrompt(path)) ?? true)
  const rank = (path: string): number =>
    2 * Number(path.endsWith('.jsonl')) + Number(!HASH_NAME.test(basename(dirname(dirname(path)))))
  const ranked = (prompted.length > 0 ? prompted : paths).toSorted((a, b) => rank(a) - rank(b))
  const byName = new Map(ranked.map((path) => [parse(path).name, path]))
  const inOrder = [...byName.keys()].sort().map((name) => byName.get(name) as string)
  return prompted.length > 0 ? inOrder : inOrder.slice(-1)
}

/** `kind` can come after the messages, so the whole header is read. */
function isSubagent(path: string): boolean {
  return unlessRefusedSync(() => isOneObject(path) && readOneObject(path).records[0]?.kind === 'subagent') ?? false
}

function refsOf(paths: readonly string[]): GeminiRef[] {
  const isHistory = (path: string): boolean => {
    const stats = statOf(path) ?? lstatOf(path)
    return stats !== null && !stats.isDirectory() && !(stats.isFile() && stats.size === 0)
  }
  return [...Map.groupBy(new Set(paths.filter(isHistory)), idOf)].map(([id, all]) => {
    const ofSubagents = all.length > 1 ? all.filter(isSubagent) : []
    const own = all.filter((path) => !ofSubagents.includes(path))
    const chosen = filesToRead(own.length > 0 ? own : all)
    const subagents = own.length > 0 ? filesToRead(ofSubagents) : []
    return {
      source: SOURCE,
      id,
      path: chosen.at(-1) as string,
      stamp: stampOf(...chosen, ...subagents),
      earlier: chosen.slice(0, -1),
      subagents,
    }
  })
}

/** Lists the wanted entries of `folder`, without symlinks that lead out of it. */
function inside(folder: string, isWanted: (name: string) => boolean): string[] {
  return namesIn(folder)
    .filter(isWanted)
    .flatMap((name) => (statOf(join(folder, name)) ? (pathInside(folder, name) ?? []) : join(folder, name)))
}

const isChildName = (name: string): boolean => name.endsWith('.jsonl')

function filesOfChats(chats: string): string[] {
  const subfolders = inside(chats, (name) => !name.includes('.')).filter(isFolder)
  return [
    ...inside(chats, (name) => SESSION_NAME.test(name)),
    ...subfolders.flatMap((each) => inside(each, isChildName)),
  ]
}

function filesOfProject(folder: string): string[] {
  const chats = pathInside(folder, CHATS)
  return chats === null ? [] : filesOfChats(chats)
}

function childFiles({ id, path }: Pick<HistoryRef, 'id' | 'path'>): string[] {
  const { folder } = locationOf(path)
  const own = folder !== null && /^[\w-]+$/.test(id) ? pathInside(join(folder, CHATS), id) : null
  return own === null ? [] : inside(own, isChildName)
}

export function childIdsOf(ref: GeminiRef): string[] {
  return childFiles(ref).map((path) => parse(path).name)
}

export function childrenOf(ref: GeminiRef): GeminiRef[] {
  return refsOf(childFiles(ref)).filter(({ id }) => id !== ref.id)
}

/** Returns the parent session of a subagent, or else the history itself. */
export function rootOf(ref: GeminiRef): GeminiRef {
  const { folder, parent } = locationOf(ref.path)
  if (folder === null || parent === null) return ref
  const named = inside(join(folder, CHATS), (name) => SESSION_NAME.test(name) && name.includes(parent.slice(0, 8)))
  return refsOf(named).find(({ id }) => id === parent) ?? ref
}

const holdsProjects = (path: string): boolean => basename(path) !== CHATS && !isFolder(join(path, CHATS))

export function list({ path }: Store): GeminiRef[] {
  if (!isFolder(path)) return refsOf([path]).flatMap((ref) => [ref, ...childrenOf(ref)])
  if (holdsProjects(path)) return refsOf(inside(path, () => true).flatMap(filesOfProject))
  return refsOf(basename(path) === CHATS ? filesOfChats(path) : filesOfProject(path))
}

export function lookUp(store: Store, working: Place): GeminiRef[] {
  if (!working.names) return []
  const isWorkingFolder = (project: string | null | undefined): boolean =>
    Boolean(project && isSameProject(project, working.path))
  if (!isFolder(store.path) || !holdsProjects(store.path))
    return list(store).filter(({ path }) => isWorkingFolder(unlessRefusedSync(() => projectOf(path))))
  const withHistories = inside(store.path, () => true).filter((folder) => isFolder(join(folder, CHATS)))
  if (withHistories.length === 0) return []
  const listed = Object.entries(knownProjects(dirname(store.path))).find(([project]) => isWorkingFolder(project))?.[1]
  const isNamed = (folder: string): boolean => [listed, sha256(working.path)].includes(basename(folder))
  const isOwn = (folder: string): boolean => {
    const stated = statedProject(folder)
    return stated === undefined ? isNamed(folder) : isWorkingFolder(stated)
  }
  return refsOf(withHistories.filter(isOwn).flatMap(filesOfProject))
}

export function restamp(ref: GeminiRef): GeminiRef | null {
  return statOf(ref.path) ? { ...ref, stamp: stampOf(...filesIn(ref)) } : null
}
