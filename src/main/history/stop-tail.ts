import type { Diagnostic } from '../../shared/diagnostics.ts'
import { diagnosticTails } from './clipping.ts'
import type { HistoryTree } from './tree.ts'

/** Further back than this, a failure no longer explains the stop. */
const NODES_BACK = 3

/** The last stderr or failure at, or just before, the node where a history stopped. */
export async function stopTail(tree: HistoryTree): Promise<Diagnostic | null> {
  let id = tree.history.graph.stop?.node ?? null
  for (let back = 0; back < NODES_BACK && id !== null; back++) {
    const node = tree.node(id)
    if (node.hasDiagnostics)
      return diagnosticTails(await tree.history.body(id)).findLast(({ text }) => text.trim() !== '') ?? null
    if (node.kind === 'prompt') break
    id = node.parent
  }
  return null
}
