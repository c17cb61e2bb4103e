import { join } from 'node:path'
import { xdgDataHome } from '../../io/host.ts'
import type { Codec, Host, Place, Store } from '../codec.ts'
import { agentsWorkingIn, listAgents, ownerOf, restamp } from './agents.ts'
import { locate } from './detect.ts'
import { extractsOf, filesOf } from './files-of.ts'
import { openAgent } from './history.ts'
import { type AgentRef, agentFolder, GITDIR, PROGRAMS, SOURCE } from './layout.ts'
import { summarize } from './summary.ts'

function defaultPlaces(host: Host): string[] {
  return PROGRAMS.map(
    (program) => host.env[`${program.toUpperCase()}_HOME`] || join(xdgDataHome(host), program),
  ).flatMap((home) => [join(home, 'workspaces'), join(home, 'replays')])
}

function detect(place: Place): Store | null {
  const found = locate(place)
  if (!found) return null
  const { layout, agent = '' } = found
  const { root, steps, git } = layout
  // Only a workspace owns its whole folder: the others may lie among the user's own files.
  const copied =
    steps === '.'
      ? [agentFolder(layout, agent)]
      : [steps, 'inbox', ...(git ? [git] : [])].map((name) => join(root, name))
  return { source: SOURCE, path: place.path, data: git === GITDIR ? [root] : copied }
}

export const lernie: Codec<AgentRef> = {
  source: SOURCE,
  name: 'lernie',
  lookedFor: 'a lernie or litany workspace (repo.git), an agents.bundle, or a steps folder',
  defaultPlaces,
  detect,
  list: listAgents,
  lookUp: agentsWorkingIn,
  restamp,
  ownerOf,
  filesOf,
  extractsOf,
  whyNoPutBack: () => 'Its agents are branches of one shared repository, which Backtrail never changes.',
  summarize,
  open: openAgent,
}
