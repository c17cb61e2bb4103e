// What is cached of a long history, and the placeholder that is shown from that cache until the history has been read
// again.

import type { NodeBody } from '../../../shared/model.ts'
import type { FileHistory } from '../../files/file-history.ts'
import type { SourceHistory } from '../../files/source.ts'
import type { OpenHistory } from '../../history/history.ts'
import type { CachedGraph } from '../../library/graphs.ts'

/** In nodes. A shorter history opens at once anyway, and a longer one would hold too much memory. */
const LONG = { least: 2000, most: 100_000 }
/** About as many bodies as the conversation view mounts at first. */
const BODIES = 24
const LARGEST_BODY = 100_000
const NOTICE = 'The history is still loading. The content of its steps will appear when it has loaded.'

export const isWorthCaching = (nodes: number): boolean => nodes >= LONG.least && nodes <= LONG.most

/** `files` is undefined while the history is being read. What its source says of files is shown until then. */
export function abilitiesOf(
  { replay, fileSource }: SourceHistory,
  files: FileHistory | undefined,
): Pick<CachedGraph, 'files' | 'canReplay'> {
  const known = files ?? fileSource
  const side = known && 'usualSide' in known ? known.usualSide : 'after'
  return {
    files: known && known.kind !== 'calls' ? { caveat: known.caveat, side } : null,
    canReplay: replay !== undefined,
  }
}

export async function toCachedGraph(files: FileHistory): Promise<CachedGraph> {
  const { tree } = files
  const { history } = tree
  const { graph } = history
  const end = tree.find(graph.head ?? '') ?? tree.nodes.length - 1
  const bodies: [string, NodeBody][] = []
  for (const row of tree.pathTo(end).slice(-BODIES)) {
    const { id } = tree.at(row)
    const body = await history.body(id)
    if (JSON.stringify(body).length <= LARGEST_BODY) bodies.push([id, body])
  }
  return { graph, bodies, ...abilitiesOf(history, files) }
}

/** The placeholder has no file source, so nothing from the cache is ever restored or compared. */
export function placeholderHistory({ graph, bodies }: CachedGraph, read: () => Promise<OpenHistory>): OpenHistory {
  const known = new Map(bodies)
  return {
    graph: { ...graph, notices: [NOTICE, ...graph.notices] },
    body: async (node) => known.get(node) ?? (await read()).body(node),
    raw: async (node) => (await read()).raw(node),
  }
}
