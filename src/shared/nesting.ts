// Arranges the library by project, with each history under the one that spawned it.

import type { LibraryEntry } from './library.ts'
import { groupByProject } from './projects.ts'

export interface NestedHistory {
  entry: LibraryEntry
  children: NestedHistory[]
}

function sharedStart(a: string, b: string): number {
  let length = 0
  while (length < a.length && a[length] === b[length]) length++
  return length
}

/**
 * Of several histories with the same id, returns the one whose path is closest to `from`'s. Ids repeat when the library
 * holds two copies of a store.
 */
export function nearest<T extends LibraryEntry>(
  candidates: readonly T[],
  from: LibraryEntry,
  ofSource = from.source,
): T | undefined {
  const sameSource = candidates.filter(({ source, key }) => source === ofSource && key !== from.key)
  return sameSource.sort((a, b) => sharedStart(b.path, from.path) - sharedStart(a.path, from.path))[0]
}

/**
 * Projects and their histories keep the given order. Children are sorted oldest first. Histories without a project come
 * last. `withAttempts` is for display: it also puts each new attempt under its origin, of whose work it is no part.
 */
export function nest(
  entries: readonly LibraryEntry[],
  withAttempts = false,
): [project: string | null, histories: NestedHistory[]][] {
  const byId = Map.groupBy(entries, ({ id }) => id)
  const nested = new Map(entries.map((entry): [LibraryEntry, NestedHistory] => [entry, { entry, children: [] }]))
  const parents = new Map<LibraryEntry, LibraryEntry>()
  const roots: NestedHistory[] = []
  for (const [entry, item] of nested) {
    const { source, id } = (withAttempts && entry.attemptOf) || { source: entry.source, id: entry.parent }
    const parent = id === null ? undefined : nearest(byId.get(id) ?? [], entry, source)
    let ancestor = parent
    while (ancestor && ancestor !== entry) ancestor = parents.get(ancestor)
    const closesCycle = ancestor === entry
    if (parent && !closesCycle) {
      parents.set(entry, parent)
      nested.get(parent)?.children.push(item)
    } else {
      roots.push(item)
    }
  }
  for (const { children } of nested.values())
    children.sort((a, b) => (a.entry.startedAt ?? 0) - (b.entry.startedAt ?? 0))
  return [...groupByProject(roots, ({ entry }) => entry.filedUnder ?? entry.project)].sort(
    ([a], [b]) => Number(a === null) - Number(b === null),
  )
}

/** Lists the trees depth first. A history's children are left out if `isOpen` returns false for it. */
export function flatten(
  histories: readonly NestedHistory[],
  isOpen: (item: NestedHistory) => boolean = () => true,
): (NestedHistory & { depth: number })[] {
  const rows: (NestedHistory & { depth: number })[] = []
  const waiting = histories.map((item) => ({ ...item, depth: 0 })).reverse()
  for (let row = waiting.pop(); row; row = waiting.pop()) {
    rows.push(row)
    for (const child of isOpen(row) ? row.children.toReversed() : []) waiting.push({ ...child, depth: row.depth + 1 })
  }
  return rows
}

/** Where a history is in the library's tree: under its topmost ancestor, in that ancestor's project. */
export interface TreeLocation {
  root: LibraryEntry
  project: string | null
}

export function treeLocationsOf(entries: readonly LibraryEntry[]): Map<string, TreeLocation> {
  const homes = new Map<string, TreeLocation>()
  for (const [project, roots] of nest(entries))
    for (const root of roots)
      for (const { entry } of flatten([root])) homes.set(entry.key, { root: root.entry, project })
  return homes
}
