// The agents of a store, each with a stamp of the files that change while it runs.

import { join, sep } from 'node:path'
import { isFolder, isWithin, namesIn, sha256, stampOf, statOf } from '../../io/files.ts'
import { currentLocks, type LockLookup } from '../../io/locks.ts'
import { mapPaced } from '../../io/pacing.ts'
import type { Place, Store } from '../codec.ts'
import { chosenPlace } from '../places.ts'
import { locate } from './detect.ts'
import {
  AGENT_BRANCHES,
  AGENT_ID,
  type AgentRef,
  agentFolder,
  agentIds,
  GITDIR,
  type Layout,
  openRepository,
  PROGRAMS,
  refsOf,
  SOURCE,
  stepNames,
  tipOf,
} from './layout.ts'
import { readMarks } from './marks.ts'

const inside = (folder: string): string[] => namesIn(folder).map((name) => join(folder, name))

function gitFiles({ root, git }: Layout, id: string): string[] {
  if (git !== GITDIR) return git === null ? [] : [join(root, git)]
  const marks = PROGRAMS.flatMap((program) => inside(join(root, git, 'refs', program))).map((kind) => join(kind, id))
  return [join(root, git, 'packed-refs'), join(root, git, AGENT_BRANCHES, id), ...marks.filter(statOf)]
}

export function stepStamp(folder: string): string {
  return stampOf(folder, ...inside(folder), ...inside(join(folder, 'tools')).flatMap(inside))
}

function refOf(layout: Layout, id: string, isLocked: LockLookup): AgentRef {
  const folder = agentFolder(layout, id)
  const inbox = join(layout.root, 'inbox', id)
  const newest = stepNames(folder).at(-1)
  // A running agent locks its inbox. Only a workspace has those; a copy of the steps may still be growing.
  const locked = layout.git === GITDIR ? isLocked(inbox) : null
  const files = stampOf(folder, join(folder, 'driver.log'), inbox, ...gitFiles(layout, id))
  const stamp = sha256(`${locked} ${files} ${newest && stepStamp(join(folder, newest))}`)
  const path = layout.git && layout.git !== GITDIR && !isFolder(folder) ? join(layout.root, layout.git) : folder
  return { source: SOURCE, id, path, stamp, layout, locked }
}

export async function listAgents({ path }: Store): Promise<AgentRef[]> {
  const found = locate(chosenPlace(path))
  if (!found) return []
  const { layout, agent } = found
  const locks = currentLocks()
  const ids = agentIds(layout, (id) => agent === undefined || id === agent || id.startsWith(`${agent}-`))
  return mapPaced(ids, (id) => refOf(layout, id, locks))
}

export async function restamp({ layout, id }: AgentRef): Promise<AgentRef | null> {
  const exists = isFolder(agentFolder(layout, id)) || tipOf(layout, id) !== undefined
  return exists ? refOf(layout, id, currentLocks()) : null
}

/**
 * Finds the agent that a changed path belongs to. Branches, marks, worktrees and inboxes are all named after their
 * agent. A new git object concerns no agent until a branch points to it.
 */
export function ownerOf(route: string): string | null | undefined {
  const names = route.replace(/\.lock$/, '').split(sep)
  if (names[0] === GITDIR && names[1] === 'objects') return null
  return names.findLast((name) => AGENT_ID.test(name))
}

/** An agent works in its own worktree, unless its `cwd` mark sends its tools elsewhere. */
export async function agentsWorkingIn(store: Store, working: Place): Promise<AgentRef[]> {
  const agents = await listAgents(store)
  const layout = agents[0]?.layout
  const repository = layout && openRepository(layout)
  if (!layout || !repository) return []
  const refs = refsOf(layout, (name) => name.includes('/cwd/'))
  const matching: AgentRef[] = []
  for (const agent of agents) {
    const cwd = (await readMarks(repository, refs, agent.id)).find((mark) => mark.kind === 'cwd')?.text
    const inWorktree = isWithin(join(layout.root, 'agents', agent.id), working.path)
    if (inWorktree || (cwd && isWithin(working.path, cwd))) matching.push(agent)
  }
  return matching
}
