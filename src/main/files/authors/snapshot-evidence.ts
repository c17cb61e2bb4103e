// What whole snapshots show about the calls that ran between them, besides the changes of single files.
import { pathKey, selfAndFolders } from '../../history/paths.ts'
import type { TreeEntry } from '../../storage/git/repository.ts'
import { type DatedTree, isSameEntry } from '../trees/series.ts'
import { hasFolder } from '../trees/stale.ts'
import { entryAt, type TreeStore } from '../trees/store.ts'
import type { WritingCall } from './writing-calls.ts'

/** The path from the tree's folder, or undefined for one outside it. */
export function routeIn(tree: DatedTree, path: string): string | undefined {
  const folder = `${tree.path.replace(/\/$/, '')}/`
  return pathKey(path).startsWith(pathKey(folder)) ? path.slice(folder.length) : undefined
}

export function namesLink(tree: DatedTree, { writes }: WritingCall): boolean {
  const routes = writes.flatMap(({ path }) => selfAndFolders(path)).flatMap((path) => routeIn(tree, path) ?? [])
  return routes.some((route) => entryAt(tree.store, tree.hash, route)?.kind === 'symlink')
}

/** A call of another session does not count if its own snapshots show that the file stayed the same while it ran. */
export function otherSessionIn([before, after]: [DatedTree, DatedTree], path: string): 'ran' | 'wrote' | undefined {
  const entryIn = (hash: string | undefined): TreeEntry | null | undefined =>
    hash === undefined ? undefined : entryAt(after.store, hash, routeIn(after, path) ?? '')
  const ends = [entryIn(before.hash), entryIn(after.hash)]
  const changes = (after.meanwhile?.otherCalls ?? [])
    .map((call) => [entryIn(call.before), entryIn(call.after)])
    .filter(([was, is]) => was === undefined || is === undefined || !isSameEntry(was, is))
  const isThird = (entry: TreeEntry | null | undefined): boolean =>
    entry !== undefined && !ends.some((end) => isSameEntry(end, entry))
  return changes.length === 0 ? undefined : changes.flat().some(isThird) ? 'wrote' : 'ran'
}

/** The snapshot's tree of the disk. */
export const outsideOf = (tree: DatedTree): DatedTree => ({ ...tree, ...tree.outside, outside: undefined })

/** The routes of the folders that the first tree names without their content, and that the second does not list. */
function foldersLost(store: TreeStore, before: string, after: string | undefined, prefix = ''): string[] {
  if (before === after || !store.foldersLeftOut) return []
  const remaining = after === undefined ? undefined : store.folder(after)
  if (remaining === null) return []
  const stillLeftOut = after === undefined ? undefined : store.foldersLeftOut(after)
  const lost = [...store.foldersLeftOut(before)].filter((name) => !remaining?.has(name) && !stillLeftOut?.has(name))
  const below = [...(store.folder(before)?.values() ?? [])].flatMap(({ name, kind, oid }) => {
    if (kind !== 'tree' || stillLeftOut?.has(name)) return []
    const next = remaining?.get(name)
    return foldersLost(store, oid, next?.kind === 'tree' ? next.oid : undefined, `${prefix}${name}/`)
  })
  return [...lost.map((name) => prefix + name), ...below]
}

/** The absolute paths that were not recorded in the first snapshot, and that are surely gone in the second. */
export function pathsLost(before: DatedTree, after: DatedTree): string[] {
  const { store } = before
  // `folder/*` stands for the files that a partly recorded folder does not list.
  const isGone = (route: string): boolean =>
    !store.mayOmit(after.hash, route, before.hash) && (!route.endsWith('/*') || !hasFolder(after, route.slice(0, -2)))
  const lost = foldersLost(store, before.hash, after.hash).filter(isGone)
  return [
    ...lost.map((route) => `${before.path.replace(/\/$/, '')}/${route}`),
    ...(before.outside && after.outside ? pathsLost(outsideOf(before), outsideOf(after)) : []),
  ]
}
