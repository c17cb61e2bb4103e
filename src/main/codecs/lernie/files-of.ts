// The files of one agent: its steps, its inbox, its refs, and the objects that those lead to.
import { join } from 'node:path'
import { filesAt } from '../../io/files.ts'
import { type Extract, linesAt } from '../../storage/extract.ts'
import { looseExtract } from '../../storage/git/extracts.ts'
import { objectFilesBehind, objectsBehind } from '../../storage/git/reachable.ts'
import { isOid } from '../../storage/git/refs.ts'
import { ShadowObjects } from '../../storage/git/shadow.ts'
import { str } from '../../storage/shape.ts'
import type { HistoryFile } from '../codec.ts'
import { stepFolder } from './folder.ts'
import { type AgentRef, agentFolder, CONFIG_BRANCHES, GITDIR, refsOf, stepNames } from './layout.ts'

const own = (path: string): HistoryFile => ({ path, shared: false })
const shared = (path: string): HistoryFile => ({ path, shared: true })

function refsOfAgent({ layout, id }: AgentRef): [name: string, oid: string][] {
  const isWanted = (name: string): boolean => name.endsWith(`/${id}`) || name.startsWith(CONFIG_BRANCHES)
  return [...refsOf(layout, isWanted)].filter(([name]) => isWanted(name))
}

function rootsOf(ref: AgentRef): string[] {
  // After a compaction, the commits of earlier steps are no longer reachable from the branch.
  const commits = stepNames(agentFolder(ref.layout, ref.id)).flatMap((step) => {
    const meta = stepFolder(ref, step).json('meta.json')
    return [meta?.commit, meta?.config_commit].flatMap((oid) => str(oid) ?? [])
  })
  return [...refsOfAgent(ref).map(([, oid]) => oid), ...commits]
}

async function repositoryFiles(ref: AgentRef): Promise<HistoryFile[]> {
  const { layout } = ref
  const refs = refsOfAgent(ref)
  const { loose, packs } = await objectFilesBehind(layout.root, GITDIR, rootsOf(ref))
  const looseRefs = refs.flatMap(([name]) => filesAt(layout.root, GITDIR, name))
  return [
    ...[...looseRefs, ...loose].map(own),
    ...[...filesAt(layout.root, GITDIR, 'packed-refs'), ...packs].map(shared),
  ]
}

export async function filesOf(ref: AgentRef): Promise<HistoryFile[]> {
  const { root, steps, git } = ref.layout
  const records = [steps, 'inbox'].flatMap((folder) => filesAt(root, join(folder, ref.id))).map(own)
  if (git === null) return records
  return [...records, ...(git === GITDIR ? await repositoryFiles(ref) : filesAt(root, git).map(shared))]
}

/**
 * A git bundle that lernie wrote is copied whole. From a workspace, only these agents' refs and objects are extracted.
 */
export async function extractsOf(refs: readonly AgentRef[]): Promise<Extract[]> {
  const { root, git } = refs[0]?.layout ?? {}
  if (!root || !git) return []
  if (git !== GITDIR) return filesAt(root, git).map((path) => ({ path }))
  const objects = new ShadowObjects(root, [GITDIR])
  const folder = join(root, GITDIR)
  const lines = new Set(refs.flatMap(refsOfAgent).flatMap(([name, oid]) => (isOid(oid) ? `${oid} ${name}` : [])))
  const extracts = [linesAt(join(folder, 'packed-refs'), [...lines])]
  for await (const object of objectsBehind(root, GITDIR, refs.flatMap(rootsOf), 'commit'))
    if (isOid(object.oid)) extracts.push(looseExtract(folder, objects, object))
  return extracts
}
