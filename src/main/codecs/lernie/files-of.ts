// The files of one agent: its steps, its inbox, its refs, and the objects that those lead to.
import { join } from 'node:path'
import { filesAt } from '../../io/files.ts'
import { objectFilesBehind } from '../../storage/git/reachable.ts'
import { str } from '../../storage/shape.ts'
import type { HistoryFile } from '../codec.ts'
import { stepFolder } from './folder.ts'
import { type AgentRef, agentFolder, CONFIG_BRANCHES, GITDIR, refsOf, stepNames } from './layout.ts'

const own = (path: string): HistoryFile => ({ path, shared: false })
const shared = (path: string): HistoryFile => ({ path, shared: true })

async function repositoryFiles(ref: AgentRef): Promise<HistoryFile[]> {
  const { layout, id } = ref
  const isWanted = (name: string): boolean => name.endsWith(`/${id}`) || name.startsWith(CONFIG_BRANCHES)
  const refs = [...refsOf(layout, isWanted)].filter(([name]) => isWanted(name))
  // A compaction strands the commits of the earlier steps, so the branch alone does not lead to them.
  const commits = stepNames(agentFolder(layout, id)).flatMap((step) => {
    const meta = stepFolder(ref, step).json('meta.json')
    return [meta?.commit, meta?.config_commit].flatMap((oid) => str(oid) ?? [])
  })
  const { loose, packs } = await objectFilesBehind(layout.root, GITDIR, [...refs.map(([, oid]) => oid), ...commits])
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
