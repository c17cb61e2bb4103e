import type { HistoryNode } from '../../shared/model.ts'

export interface Linked {
  id: string
  parent: string | null
}

/**
 * Keeps the order, except that a parent moves up to before its first descendant. A parent that is not in the list
 * becomes null. So does a parent that closes a cycle, after a call to `onCycle`.
 */
export function parentsFirst<T extends Linked>(items: readonly T[], onCycle: (item: T) => void): T[] {
  const byId = new Map(items.map((item) => [item.id, item]))
  const placed = new Set<T>()
  for (const item of items) {
    if (item.parent === null || placed.has(byId.get(item.parent) as T)) {
      placed.add(item)
      continue
    }
    const waiting = new Set<T>()
    for (let next: T | undefined = item; next && !placed.has(next); ) {
      waiting.add(next)
      let parent: T | undefined = next.parent === null ? undefined : byId.get(next.parent)
      if (parent && waiting.has(parent)) {
        onCycle(next)
        parent = undefined
      }
      if (!parent) next.parent = null
      next = parent
    }
    for (const ancestor of [...waiting].reverse()) placed.add(ancestor)
  }
  return [...placed]
}

/**
 * Flags each of `nodes` (parents first) that does not lead to `head`, and puts the badge `word` where
 * each such branch starts.
 */
export function markAbandoned(nodes: readonly HistoryNode[], head: string | null, word: string): void {
  const abandoned = new Set<string>()
  let onPath = head
  for (const node of nodes.toReversed()) {
    if (node.id === onPath) onPath = node.parent
    else abandoned.add(node.id)
  }
  for (const node of nodes) {
    if (!abandoned.has(node.id)) continue
    node.abandoned = true
    if (node.parent === null || !abandoned.has(node.parent))
      node.marks = [...(node.marks ?? []), { kind: 'info', text: word }]
  }
}
