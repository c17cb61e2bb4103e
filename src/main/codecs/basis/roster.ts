// Lists the agents of an agent store as refs. A ref includes the agent's parent, children and tasks, so that reading
// one agent never requires listing the store.
import { basename, join } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import { isFolder, sha256, stampOf } from '../../io/files.ts'
import { currentLocks, type LockLookup } from '../../io/locks.ts'
import { parentsOf } from './family.ts'
import { workspaceOf } from './layout.ts'
import { agentOf, type Backend, type BasisRef, type ListedAgent, SOURCE } from './records.ts'
import { filesBackend } from './store/files.ts'
import { hasRunningProcess } from './store/locks.ts'
import { isEntryLog, loneLogBackend } from './store/lone-log.ts'
import { sqliteBackend } from './store/sqlite.ts'
import { taskLinksIn, taskStamp } from './store/tasks.ts'

export interface Member extends ListedAgent, Pick<BasisRef, 'agentStore' | 'parent' | 'children' | 'tasks'> {}

interface Roster {
  members: Map<string, Member>
  /** True if an agent or a task was added or removed since the listing, or a task was assigned its agent. */
  isStale(): boolean
}

/** The most recently started listing of each agent store. */
const rosters = new Map<string, Promise<Roster>>()

export function backendOf(agentStore: string): Backend {
  if (isFolder(agentStore)) return filesBackend
  return isEntryLog(agentStore) ? loneLogBackend : sqliteBackend
}

/** A database that cannot be read is listed as one placeholder history, which shows the error. */
async function listOrPlaceholder(backend: Backend, agentStore: string): Promise<ListedAgent[]> {
  try {
    return await backend.list(agentStore)
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    const agent = agentOf(`${basename(agentStore)}-${sha256(agentStore).slice(0, 8)}`, {})
    return [{ agent, path: agentStore, version: () => backend.stamp(agentStore) }]
  }
}

async function readRoster(agentStore: string): Promise<Roster> {
  const backend = backendOf(agentStore)
  const workspace = workspaceOf(agentStore)
  const tasksFolder = workspace && join(workspace, 'agents')
  const stampNow = (): string => `${backend.stamp(agentStore)} ${tasksFolder && stampOf(tasksFolder)}`
  const stamp = stampNow()
  const links = tasksFolder ? await taskLinksIn(tasksFolder) : []
  const listed = (await listOrPlaceholder(backend, agentStore)).toSorted(
    ({ agent: a }, { agent: b }) => (a.createdAt ?? 0) - (b.createdAt ?? 0) || (a.id < b.id ? -1 : 1),
  )
  const parents = await parentsOf(backend, agentStore, listed, links)
  const members = new Map<string, Member>()
  for (const each of listed) {
    members.set(each.agent.id, {
      ...each,
      agentStore,
      parent: parents.get(each.agent.id) ?? null,
      children: [],
      tasks: [],
    })
  }
  for (const { agent, parent } of members.values()) {
    const teammate = agent.teammate ? (agent.name ?? null) : null
    members.get(parent ?? '')?.children.push({ id: agent.id, teammate })
  }
  for (const { agent, folder } of links) members.get(agent)?.tasks.push(folder)
  const unstarted = links.filter(({ agent }) => !agent)
  return { members, isStale: () => stampNow() !== stamp || unstarted.some((link) => link.isStale()) }
}

function refreshRoster(agentStore: string): Promise<Roster> {
  const roster = readRoster(agentStore)
  rosters.set(agentStore, roster)
  return roster
}

export function refOf(
  { agent, path, version, agentStore, parent, children, tasks }: Member,
  isLocked: LockLookup,
): BasisRef {
  const driven = hasRunningProcess({ agentStore, id: agent.id, tasks }, isLocked)
  const stamp = [version(), driven, parent, children.length, ...tasks.map(taskStamp)].join(' ')
  return { source: SOURCE, id: agent.id, path, stamp, agentStore, parent, children, tasks, driven }
}

export async function membersOf(agentStore: string): Promise<Member[]> {
  return [...(await refreshRoster(agentStore)).members.values()]
}

export async function restamp({ agentStore, id }: BasisRef): Promise<BasisRef | null> {
  let roster = await rosters.get(agentStore)
  const known = roster?.members.get(id)
  if (!roster || !known || known.isStale?.() || roster.isStale()) roster = await refreshRoster(agentStore)
  const member = roster.members.get(id)
  return member ? refOf(member, currentLocks()) : null
}
