import type { ReplayResult } from '../../../shared/model.ts'
import type { HistoryTree } from '../../history/tree.ts'

const known = new WeakMap<HistoryTree, Map<string, ReplayResult | undefined>>()

/** A rebuild reads the whole conversation so far, so each verdict is kept for as long as the history is unchanged. */
export async function replayMarks(
  tree: HistoryTree,
  nodes: readonly string[],
  whenDue: <T>(work: () => Promise<T>) => Promise<T>,
): Promise<Record<string, ReplayResult>> {
  const results = known.get(tree) ?? new Map<string, ReplayResult | undefined>()
  known.set(tree, results)
  const marks: [string, ReplayResult][] = []
  for (const { id } of nodes.map((node) => tree.node(node))) {
    if (!results.has(id)) results.set(id, await whenDue(async () => (await tree.history.replay?.(id))?.result))
    const result = results.get(id)
    if (result) marks.push([id, result])
  }
  return Object.fromEntries(marks)
}
