// Where stores lie, and what a dropped path means. A shelf is one database, or one folder of agents.
import { basename, dirname, join } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import type { Place, Store } from '../codec.ts'
import { confined, isFolder, namesIn, readAt, statOf, withFile } from '../common/files.ts'
import { SOURCE } from './records.ts'
import { AGENT_FILES, AGENT_ID, RUNS_FILE } from './store/files.ts'
import { linkOf, TASK_FILES, TASK_ID } from './store/tasks.ts'

const DATABASE_NAME = /^runtime(-[0-9a-f]+)?\.sqlite$/
const WORKSPACE_KEY = /^[0-9a-f]{1,16}$/
const SMALLEST_PAGE = 512
/** The schema is written first, so it lies within a database's first pages. */
const SCHEMA_BYTES = 256 * 1024

export interface Scope {
  shelves: string[]
  /** Narrows the shelves to the agent with this id or path, and its descendants. */
  only?: string
  data: string[]
}

function headOf(path: string, length: number): Buffer {
  try {
    return withFile(path, (file) => readAt(file, 0, length))
  } catch (error) {
    if (error instanceof Refusal) return Buffer.alloc(0)
    throw error
  }
}

function isDatabase(path: string): boolean {
  const named = DATABASE_NAME.test(basename(path))
  if (named && (workspaceOf(path) || basename(join(path, '../..')) === 'workspaces')) return true
  const size = statOf(path)?.size
  if (!size || size % SMALLEST_PAGE !== 0 || path.endsWith('-memory.sqlite')) return false
  if (headOf(path, 15).toString() !== 'SQLite format 3') return false
  return [path, `${path}-wal`].some((file) => {
    const head = headOf(file, SCHEMA_BYTES)
    return head.includes('CREATE TABLE agent_memory') && head.includes('runtime_identifier')
  })
}

/** The `<key>` folder of a shelf that the CLI wrote. */
export function workspaceOf(shelf: string): string | null {
  const workspace = join(shelf, '../..')
  const marked = (): boolean => statOf(join(workspace, 'workspace'))?.isFile() ?? false
  return basename(dirname(shelf)) === 'store' && marked() ? workspace : null
}

function staysIn(root: string, route: string): boolean {
  try {
    return Boolean(confined(root, route))
  } catch {
    return false
  }
}

/** The shelves of one folder under `workspaces`, be it basis's or mentra's. */
function shelvesOf(workspace: string): string[] {
  const store = isFolder(join(workspace, 'store')) ? 'store' : ''
  return namesIn(join(workspace, store))
    .filter((name) => DATABASE_NAME.test(name) || (name === 'agents' && !statOf(join(workspace, store, 'workspace'))))
    .filter((name) => staysIn(workspace, join(store, name)))
    .map((name) => confined(workspace, store, name))
}

function isCliWorkspace(path: string, names: ReadonlySet<string>): boolean {
  if (!names.has('workspace') || !statOf(join(path, 'workspace'))?.isFile()) return false
  return (
    (names.has('store') && shelvesOf(path).length > 0) || (names.has('agents') && WORKSPACE_KEY.test(basename(path)))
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
    const inside = namesIn(folder)
    return (
      isCliWorkspace(folder, new Set(inside)) ||
      inside.some((each) => DATABASE_NAME.test(each)) ||
      holdsAgents(join(folder, 'agents'), namesIn(join(folder, 'agents')))
    )
  })
}

function scopeOfShelf(shelf: string, only?: string): Scope {
  const workspace = workspaceOf(shelf)
  if (workspace) return { shelves: [shelf], only, data: [workspace] }
  const beside = isFolder(shelf) ? [join(dirname(shelf), RUNS_FILE)] : [`${shelf}-wal`]
  return { shelves: [shelf], only, data: [shelf, ...beside] }
}

function scopeOfAgent(folder: string): Scope | null {
  if (AGENT_ID.test(basename(folder))) {
    const scope = scopeOfShelf(dirname(folder), folder)
    return basename(dirname(folder)) === 'agents' ? scope : { ...scope, data: [folder] }
  }
  const hasBoth = statOf(join(folder, AGENT_FILES.state)) && statOf(join(folder, AGENT_FILES.record))
  const isOurs = hasBoth && headOf(join(folder, AGENT_FILES.record), 1024).includes('"runtime_identifier"')
  return isOurs ? { shelves: [folder], data: [folder] } : null
}

function scopeOfTasks(tasksFolder: string, task?: string): Scope | null {
  const workspace = dirname(tasksFolder)
  if (basename(tasksFolder) !== 'agents' || !isCliWorkspace(workspace, new Set(namesIn(workspace)))) return null
  return { shelves: shelvesOf(workspace), only: task && linkOf(task).agent, data: [workspace] }
}

function scopeOfFolder(path: string, names: ReadonlySet<string>): Scope | null {
  if (isWorkspacesFolder(path, names)) {
    const shelves = [...names].filter((name) => staysIn(path, name)).flatMap((name) => shelvesOf(join(path, name)))
    return { shelves, data: [path] }
  }
  if (isCliWorkspace(path, names)) return { shelves: shelvesOf(path), data: [path] }
  if (names.has(AGENT_FILES.record)) return scopeOfAgent(path)
  if (TASK_ID.test(basename(path))) return scopeOfTasks(dirname(path), path)
  if (basename(path) !== 'agents') return null
  return holdsAgents(path, names) ? scopeOfShelf(path) : scopeOfTasks(path)
}

function scopeOfFile(path: string): Scope | null {
  const [name, folder] = [basename(path), dirname(path)]
  const isOneOf = (files: Record<string, string>): boolean => Object.values(files).includes(name)
  if (isOneOf(AGENT_FILES)) return statOf(join(folder, AGENT_FILES.record)) && scopeOfAgent(folder)
  if (isOneOf(TASK_FILES)) return TASK_ID.test(basename(folder)) ? scopeOfTasks(dirname(folder), folder) : null
  return isDatabase(path) ? scopeOfShelf(path) : null
}

export function scopeOf({ path, names }: Place): Scope | null {
  return names ? scopeOfFolder(path, names) : scopeOfFile(path)
}

export function detect(place: Place): Store | null {
  const scope = scopeOf(place)
  return scope && { source: SOURCE, path: place.path, data: scope.data }
}
