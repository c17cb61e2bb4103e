// The agents of a shelf as refs. A ref carries its family and tasks, so reading one agent never costs a listing.
import { basename, join } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import { isFolder, sha256, stampOf } from '../../io/files.ts'
import { currentLocks, type LockLookup } from '../../io/locks.ts'
import { parentsOf } from './family.ts'
import { workspaceOf } from './layout.ts'
import { agentOf, type Backend, type BasisRef, type Listed, SOURCE } from './records.ts'
import { filesBackend } from './store/files.ts'
import { isDriven } from './store/locks.ts'
import { isEntryLog, loneLogBackend } from './store/lone-log.ts'
import { sqliteBackend } from './store/sqlite.ts'
import { taskLinksIn, taskStamp } from './store/tasks.ts'

export interface Member extends Listed, Pick<BasisRef, 'shelf' | 'parent' | 'children' | 'tasks'> {}

interface Roster {
  members: Map<string, Member>
  /** An agent or a task has come or gone since, or a task has been tied to its agent. */
  isStale(): boolean
}

/** By shelf: the roster that was begun last. */
const rosters = new Map<string, Promise<Roster>>()

export function backendOf(shelf: string): Backend {
  if (isFolder(shelf)) return filesBackend
  return isEntryLog(shelf) ? loneLogBackend : sqliteBackend
}

/** A database that cannot be read is listed as one history, so that its damage has a place to be shown. */
async function listOrStandIn(backend: Backend, shelf: string): Promise<Listed[]> {
  try {
    return await backend.list(shelf)
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    const agent = agentOf(`${basename(shelf)}-${sha256(shelf).slice(0, 8)}`, {})
    return [{ agent, path: shelf, version: () => backend.stamp(shelf) }]
  }
}

async function readRoster(shelf: string): Promise<Roster> {
  const backend = backendOf(shelf)
  const workspace = workspaceOf(shelf)
  const tasksFolder = workspace && join(workspace, 'agents')
  const stampNow = (): string => `${backend.stamp(shelf)} ${tasksFolder && stampOf(tasksFolder)}`
  const stamp = stampNow()
  const links = tasksFolder ? await taskLinksIn(tasksFolder) : []
  const listed = (await listOrStandIn(backend, shelf)).toSorted(
    ({ agent: a }, { agent: b }) => (a.createdAt ?? 0) - (b.createdAt ?? 0) || (a.id < b.id ? -1 : 1),
  )
  const parents = await parentsOf(backend, shelf, listed, links)
  const members = new Map<string, Member>()
  for (const each of listed) {
    members.set(each.agent.id, { ...each, shelf, parent: parents.get(each.agent.id) ?? null, children: [], tasks: [] })
  }
  for (const { agent, parent } of members.values()) {
    const teammate = agent.teammate ? (agent.name ?? null) : null
    members.get(parent ?? '')?.children.push({ id: agent.id, teammate })
  }
  for (const { agent, folder } of links) members.get(agent)?.tasks.push(folder)
  const unstarted = links.filter(({ agent }) => !agent)
  return { members, isStale: () => stampNow() !== stamp || unstarted.some((link) => link.isStale()) }
}

function takeRoster(shelf: string): Promise<Roster> {
  const roster = readRoster(shelf)
  rosters.set(shelf, roster)
  return roster
}

export function refOf(
  { agent, path, version, shelf, parent, children, tasks }: Member,
  isLocked: LockLookup,
): BasisRef {
  const driven = isDriven({ shelf, id: agent.id, tasks }, isLocked)
  const stamp = [version(), driven, parent, children.length, ...tasks.map(taskStamp)].join(' ')
  return { source: SOURCE, id: agent.id, path, stamp, shelf, parent, children, tasks, driven }
}

export async function membersOf(shelf: string): Promise<Member[]> {
  return [...(await takeRoster(shelf)).members.values()]
}

export async function restamp({ shelf, id }: BasisRef): Promise<BasisRef | null> {
  let roster = await rosters.get(shelf)
  const known = roster?.members.get(id)
  if (!roster || !known || known.isStale?.() || roster.isStale()) roster = await takeRoster(shelf)
  const member = roster.members.get(id)
  return member ? refOf(member, currentLocks()) : null
}
