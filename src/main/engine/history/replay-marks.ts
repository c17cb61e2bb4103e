import type { ReplayResult } from '../../../shared/model.ts'
import type { HistoryTree } from '../../history/tree.ts'

const resultsByTree = new WeakMap<HistoryTree, Map<string, ReplayResult | undefined>>()

/** Rebuilding a request reads the whole conversation up to it, so each result is cached until the history changes. */
export async function replayMarks(
  tree: HistoryTree,
  nodes: readonly string[],
  whenDue: <T>(work: () => Promise<T>) => Promise<T>,
): Promise<Record<string, ReplayResult>> {
  const results = resultsByTree.get(tree) ?? new Map<string, ReplayResult | undefined>()
  resultsByTree.set(tree, results)
  const marks: [string, ReplayResult][] = []
  for (const { id } of nodes.map((node) => tree.node(node))) {
    if (!results.has(id)) results.set(id, await whenDue(async () => (await tree.history.replay?.(id))?.result))
    const result = results.get(id)
    if (result) marks.push([id, result])
  }
  return Object.fromEntries(marks)
}
