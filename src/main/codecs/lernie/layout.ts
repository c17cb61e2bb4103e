// The folder layout of a workspace, an archive or a partial copy.

import { join } from 'node:path'
import type { HistoryRef } from '../../history/history.ts'
import { namesIn, subfoldersIn } from '../../io/files.ts'
import { bundleSource } from '../../storage/git/bundle.ts'
import { folderSource } from '../../storage/git/folder.ts'
import { type UnreadFormat, unreadFormatOf } from '../../storage/git/formats.ts'
import { bundleRefs, type Refs, repositoryRef, repositoryRefs } from '../../storage/git/refs.ts'
import { Repository } from '../../storage/git/repository.ts'
import { timeOf } from '../../storage/shape.ts'

export const SOURCE = 'lernie'
export const GITDIR = 'repo.git'
export const AGENT_BRANCHES = 'refs/heads/agents/'
export const CONFIG_BRANCHES = 'refs/heads/config/'
/** After 0.0.11 the program was renamed, and with it its home, its variables and its marks. */
export const PROGRAMS = ['lernie', 'litany'] as const
export type Program = (typeof PROGRAMS)[number]
export const AGENT_ID = /^\d{8}T\d{6}Z-[0-9a-f]{8}(-\d{8}T\d{6}Z-[0-9a-f]{8})*$/

export interface Layout {
  /** Nothing outside this folder is read. */
  root: string
  /** The folder of the agents' step folders, relative to `root`. */
  steps: string
  /** `GITDIR` or a bundle's name; null for a partial copy. */
  git: string | null
}

export interface AgentRef extends HistoryRef {
  layout: Layout
  /** Whether a process holds the agent's lock; null where that cannot be seen. */
  locked: boolean | null
}

export function parentOf(id: string): string | null {
  const tokens = id.split('-')
  return tokens.length > 2 && AGENT_ID.test(id) ? tokens.slice(0, -2).join('-') : null
}

export function startOf(id: string): number | null {
  const [, y, m, d, hour, minute, second] = /(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z-\w+$/.exec(id) ?? []
  return y ? timeOf(`${y}-${m}-${d}T${hour}:${minute}:${second}Z`) : null
}

export function agentFolder(layout: Layout, id: string): string {
  return join(layout.root, layout.steps, id)
}

/** Lists the step folders in numeric order. */
export function stepNames(folder: string): string[] {
  return subfoldersIn(folder)
    .filter((name) => /^\d+$/.test(name))
    .sort((a, b) => Number(a) - Number(b))
}

export function refsOf({ root, git }: Layout, wanted: (name: string) => boolean, under?: string): Refs {
  if (git === null) return new Map()
  return git === GITDIR ? repositoryRefs(root, git, wanted, under) : bundleRefs(join(root, git))
}

/** The commit that an agent's branch points at. */
export function tipOf(layout: Layout, id: string): string | undefined {
  const branch = AGENT_BRANCHES + id
  return layout.git === GITDIR ? repositoryRef(layout.root, GITDIR, branch) : refsOf(layout, () => true).get(branch)
}

export function configRefs(layout: Layout): Refs {
  return refsOf(layout, () => true, CONFIG_BRANCHES)
}

export function namesUnder(refs: Refs, prefix: string): string[] {
  return [...refs.keys()].filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length))
}

export function agentIds(layout: Layout, wanted: (id: string) => boolean): string[] {
  const refs = refsOf(layout, (name) => wanted(name.slice(AGENT_BRANCHES.length)), AGENT_BRANCHES)
  // An id becomes part of file paths, so only refs with plain names are accepted.
  const ids = new Set(namesUnder(refs, AGENT_BRANCHES).filter((id) => /^\w[\w.-]*$/.test(id) && wanted(id)))
  for (const id of namesIn(join(layout.root, layout.steps)).filter((name) => !ids.has(name) && wanted(name))) {
    const folder = agentFolder(layout, id)
    if (stepNames(folder).length > 0) ids.add(id)
  }
  return [...ids].sort()
}

export function unreadFormatIn(layout: Layout): UnreadFormat | null {
  if (layout.git === null) return null
  return unreadFormatOf(join(layout.root, layout.git), configRefs(layout))
}

export function openRepository(layout: Layout): Repository | null {
  const { root, git } = layout
  if (git === null || unreadFormatIn(layout)) return null
  return new Repository(join(root, git), git === GITDIR ? folderSource(root, git) : bundleSource(root, git))
}
