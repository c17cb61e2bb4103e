// Recognises a store from whatever part of it was opened.

import { basename, dirname, join } from 'node:path'
import { isFolder, namesIn, statOf } from '../../io/files.ts'
import { bundleRefs } from '../../storage/git/refs.ts'
import type { Place } from '../codec.ts'
import { worthSniffing } from '../places.ts'
import { AGENT_BRANCHES, AGENT_ID, CONFIG_BRANCHES, configRefs, GITDIR, type Layout, namesUnder } from './layout.ts'

const BUNDLE = 'agents.bundle'
const STEP_FILES = ['request.json', 'response.json']
const PER_AGENT_FOLDERS = ['agents', 'inbox']
/** `<id>/<step>/tools/<tool id>/output.json` */
const DEEPEST_IN_AGENT = 4

export interface LocatedStore {
  layout: Layout
  /** Set if the opened path belongs to one agent. */
  agent?: string
}

function isWorkspace(root: string): boolean {
  if (!isFolder(join(root, GITDIR))) return false
  const refs = configRefs({ root, steps: 'steps', git: GITDIR })
  return namesUnder(refs, CONFIG_BRANCHES).length > 0 || holdsAgents(join(root, 'steps'))
}

function isBundle(path: string): boolean {
  return namesUnder(bundleRefs(path), AGENT_BRANCHES).length > 0
}

function holdsSteps(folder: string, names: Iterable<string> = namesIn(folder)): boolean {
  return [...names].some((name) => /^\d+$/.test(name) && STEP_FILES.some((file) => statOf(join(folder, name, file))))
}

function holdsAgents(folder: string): boolean {
  return namesIn(folder).some((id) => holdsSteps(join(folder, id)))
}

function layoutAt(root: string): Layout {
  if (isWorkspace(root)) return { root, steps: 'steps', git: GITDIR }
  const names = namesIn(root)
  const git = names.includes(BUNDLE)
    ? BUNDLE
    : names.find((name) => name.includes('bundle') && isBundle(join(root, name)))
  return { root, steps: 'steps', git: git ?? null }
}

/** Recognises an agent's folder of steps, or anything in it. The folder may have been copied out of `steps/`. */
function inAgentFolder(path: string): LocatedStore | null {
  for (let folder = path, depth = 0; depth <= DEEPEST_IN_AGENT; folder = dirname(folder), depth++) {
    const agent = basename(folder)
    const above = dirname(folder)
    const inSteps = basename(above) === 'steps'
    if (!((inSteps || AGENT_ID.test(agent)) && holdsSteps(folder))) continue
    return { agent, layout: inSteps ? layoutAt(dirname(above)) : { root: above, steps: '.', git: null } }
  }
  return null
}

/** Recognises the repository, or an agent's worktree or inbox. */
function besideSteps(path: string): LocatedStore | null {
  const name = basename(path)
  const above = dirname(path)
  if ([GITDIR, ...PER_AGENT_FOLDERS].includes(name) && isWorkspace(above)) return { layout: layoutAt(above) }
  const isAgents = PER_AGENT_FOLDERS.includes(basename(above)) && AGENT_ID.test(name) && isWorkspace(dirname(above))
  return isAgents ? { layout: layoutAt(dirname(above)), agent: name } : null
}

export function locate(place: Place): LocatedStore | null {
  const { path, names } = place
  if (!names) {
    if (worthSniffing(place) && isBundle(path))
      return { layout: { root: dirname(path), steps: 'steps', git: basename(path) } }
    return inAgentFolder(path)
  }
  if (names.has(GITDIR) || names.has('steps')) {
    const layout = layoutAt(path)
    if (layout.git !== null) return { layout }
  }
  if (basename(path) === 'steps' && holdsAgents(path)) return { layout: layoutAt(dirname(path)) }
  return besideSteps(path) ?? inAgentFolder(path)
}
