// Recognises stores, and works out which agents an opened path refers to. An agent store is one database, one folder of
// agents, or a single transcript.jsonl.

import { basename, dirname, join } from 'node:path'
import { firstBytes, isFolder, isMounted, namesIn, pathInside, statOf } from '../../io/files.ts'
import type { Place, Store } from '../codec.ts'
import { worthSniffing } from '../places.ts'
import { SOURCE } from './records.ts'
import { AGENT_FILES, AGENT_ID } from './store/files.ts'
import { isEntryLog } from './store/lone-log.ts'
import { RUNS_FILE } from './store/run-log.ts'
import { linkOf, TASK_FILES, TASK_ID } from './store/tasks.ts'

const DATABASE_NAME = /^runtime(-[0-9a-f]+)?\.sqlite$/
const WORKSPACE_KEY = /^[0-9a-f]{1,16}$/
const ANY_DATABASE = /\.(sqlite3?|db)\b[^\\/]*$/i
const MAGIC = 'SQLite format 3'
const HEADER_BYTES = 100
/** How an extract starts. A Backtrail bundle stores the agent's rows as JSON in place of the database. */
const EXTRACT_START = '{"agents":["id","runtime_identifier"'
/** The schema is written first, so it lies within a database's first pages. */
const SCHEMA_BYTES = 256 * 1024

export interface Scope {
  agentStores: string[]
  /** Narrows the agent stores to the agent with this id or path, and its descendants. */
  only?: string
  data: string[]
}

/** Detects a truncated SQLite file, in which too little may be left to recognise the schema. */
function isTruncatedDatabase(path: string): boolean {
  const header = firstBytes(path, HEADER_BYTES)
  if (!MAGIC.startsWith(header.toString('latin1', 0, MAGIC.length))) return false
  const pageBytes = header.length < HEADER_BYTES ? Infinity : header.readUInt16BE(16)
  return (
    pageBytes === Infinity ||
    (statOf(path)?.size ?? 0) < (pageBytes === 1 ? 65_536 : pageBytes) * header.readUInt32BE(28)
  )
}

function isDatabase(place: Place): boolean {
  const { path, chosen } = place
  const isInPlace = (): boolean => workspaceOf(path) !== null || basename(join(path, '../..')) === 'workspaces'
  if (DATABASE_NAME.test(basename(path)) && (chosen || isInPlace() || isTruncatedDatabase(path))) return true
  if (path.endsWith('-memory.sqlite') || !(ANY_DATABASE.test(path) || worthSniffing(place))) return false
  if (isMounted(path)) return firstBytes(path, EXTRACT_START.length).toString() === EXTRACT_START
  if (firstBytes(path, MAGIC.length).toString() !== MAGIC) return false
  return [path, `${path}-wal`].some((file) => {
    const head = firstBytes(file, SCHEMA_BYTES)
    return head.includes('CREATE TABLE agent_memory') && head.includes('runtime_identifier')
  })
}

/** Returns the `workspaces/<key>` folder around an agent store that the CLI wrote, or null for any other store. */
export function workspaceOf(agentStore: string): string | null {
  const workspace = join(agentStore, '../..')
  const marked = (): boolean => statOf(join(workspace, 'workspace'))?.isFile() ?? false
  return basename(dirname(agentStore)) === 'store' && marked() ? workspace : null
}

/** The agent stores of one folder under `workspaces`, be it basis's or mentra's. */
function agentStoresOf(workspace: string): string[] {
  const store = isFolder(join(workspace, 'store')) ? 'store' : ''
  return namesIn(join(workspace, store))
    .filter((name) => DATABASE_NAME.test(name) || (name === 'agents' && !statOf(join(workspace, store, 'workspace'))))
    .flatMap((name) => pathInside(workspace, store, name) ?? [])
}

function isCliWorkspace(path: string, names: ReadonlySet<string>): boolean {
  if (!names.has('workspace') || !statOf(join(path, 'workspace'))?.isFile()) return false
  return (
    (names.has('store') && agentStoresOf(path).length > 0) ||
    (names.has('agents') && WORKSPACE_KEY.test(basename(path)))
  )
}

function holdsAgents(folder: string, names: Iterable<string>): boolean {
  return Iterator.from(names).some((name) => AGENT_ID.test(name) && statOf(join(folder, name, AGENT_FILES.record)))
}

function isWorkspacesFolder(path: string, names: ReadonlySet<string>): boolean {
  if (basename(path) !== 'workspaces') return false
  if (names.size === 0) return ['basis', 'mentra'].includes(basename(dirname(path)))
  return names.values().some((name) => {
    if (!WORKSPACE_KEY.test(name)) return false
    const folder = join(path, name)
    const held = namesIn(folder)
    return (
      isCliWorkspace(folder, new Set(held)) ||
      held.some((each) => DATABASE_NAME.test(each)) ||
      holdsAgents(join(folder, 'agents'), namesIn(join(folder, 'agents')))
    )
  })
}

function scopeOfAgentStore(agentStore: string, only?: string): Scope {
  const workspace = workspaceOf(agentStore)
  if (workspace) return { agentStores: [agentStore], only, data: [workspace] }
  const beside = isFolder(agentStore) ? [join(dirname(agentStore), RUNS_FILE)] : [`${agentStore}-wal`]
  return { agentStores: [agentStore], only, data: [agentStore, ...beside] }
}

function scopeOfAgent(folder: string): Scope | null {
  if (AGENT_ID.test(basename(folder))) {
    const scope = scopeOfAgentStore(dirname(folder), folder)
    return basename(dirname(folder)) === 'agents' ? scope : { ...scope, data: [folder] }
  }
  const hasBoth = statOf(join(folder, AGENT_FILES.state)) && statOf(join(folder, AGENT_FILES.record))
  const isOurs = hasBoth && firstBytes(join(folder, AGENT_FILES.record), 1024).includes('"runtime_identifier"')
  return isOurs ? { agentStores: [folder], data: [folder] } : null
}

function scopeOfTasks(tasksFolder: string, task?: string): Scope | null {
  const workspace = dirname(tasksFolder)
  if (basename(tasksFolder) !== 'agents' || !isCliWorkspace(workspace, new Set(namesIn(workspace)))) return null
  return { agentStores: agentStoresOf(workspace), only: task && linkOf(task).agent, data: [workspace] }
}

function scopeOfFolder(path: string, names: ReadonlySet<string>): Scope | null {
  if (isWorkspacesFolder(path, names)) {
    const agentStores = [...names].flatMap((name) => pathInside(path, name) ?? []).flatMap(agentStoresOf)
    return { agentStores, data: [path] }
  }
  if (isCliWorkspace(path, names)) return { agentStores: agentStoresOf(path), data: [path] }
  if (names.has(AGENT_FILES.record)) return scopeOfAgent(path)
  if (TASK_ID.test(basename(path))) return scopeOfTasks(dirname(path), path)
  if (basename(path) !== 'agents') return null
  return holdsAgents(path, names) ? scopeOfAgentStore(path) : scopeOfTasks(path)
}

function scopeOfFile(place: Place): Scope | null {
  const { path, chosen } = place
  const name = basename(path)
  const folder = dirname(path)
  const isOneOf = (files: Record<string, string>): boolean => Object.values(files).includes(name)
  if (isOneOf(AGENT_FILES) && statOf(join(folder, AGENT_FILES.record))) return scopeOfAgent(folder)
  if (isOneOf(TASK_FILES)) return TASK_ID.test(basename(folder)) ? scopeOfTasks(dirname(folder), folder) : null
  // Only an opened -wal or -shm file leads to its database. A search finds the database itself, and
  // must not list it twice.
  if (chosen && /-(wal|shm)$/.test(name)) return scopeOfFile({ ...place, path: path.slice(0, -'-wal'.length) })
  if (isDatabase(place)) return scopeOfAgentStore(path)
  // In a store, a folder without its agent.json is an agent that was deleted.
  const mayBeLog = chosen || (worthSniffing(place) && !AGENT_ID.test(basename(folder)))
  return mayBeLog && isEntryLog(path) ? { agentStores: [path], data: [path] } : null
}

export function scopeOf(place: Place): Scope | null {
  return place.names ? scopeOfFolder(place.path, place.names) : scopeOfFile(place)
}

export function detect(place: Place): Store | null {
  const scope = scopeOf(place)
  return scope && { source: SOURCE, path: place.path, data: scope.data }
}
