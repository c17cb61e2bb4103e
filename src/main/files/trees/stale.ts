// Finds a tool's snapshots that its own calls contradict. When `git add` fails, OpenCode and Gemini CLI keep reporting
// their last tree, and nothing in their records marks it as old.
import { bisect } from '../../../shared/bisect.ts'
import { unlessRefusedSync } from '../../../shared/errors.ts'
import { pathKey, selfAndFolders } from '../../history/paths.ts'
import type { Work } from '../../io/pacing.ts'
import { MISMATCH } from '../edit.ts'
import { type Dated, type DatedEvent, RISK, type TreeSnapshot } from '../events.ts'
import { decode } from '../text-form.ts'
import { entryAt, isExact } from './store.ts'

type Tree = Dated<TreeSnapshot>

const isAtOrBelow = (path: string, folder: string): boolean => selfAndFolders(pathKey(path)).includes(pathKey(folder))

/** Undefined for a path outside the part of the tree that is kept up to date. */
function routeIn({ path: root, within = root }: Tree, path: string): string | undefined {
  return isAtOrBelow(path, within) ? path.slice(root.length).replace(/^\//, '') : undefined
}

export function hasFolder({ store, hash }: Tree, route: string): boolean {
  let folder = store.folder(hash)
  for (const name of route.split('/')) {
    const entry = folder?.get(name)
    folder = entry?.kind === 'tree' ? store.folder(entry.oid) : null
  }
  return folder !== null
}

/**
 * Whether the tree has a folder that the event removed, or lacks a file that the event shows. Ignore rules that are not
 * on record can leave a file out, so it counts only if `next`, the next different tree, has it.
 */
function contradictsExistence(event: DatedEvent, tree: Tree, next: Tree | undefined, route: string): boolean {
  if (event.type !== 'content') return false
  if (event.content === 'absent') return hasFolder(tree, route)
  const { store, hash } = tree
  if (!next || entryAt(store, hash, route) !== null || !entryAt(next.store, next.hash, route)) return false
  return !store.mayOmit(hash, route, next.hash)
}

/** The file's text in the tree, or undefined where the tree cannot be compared with the file's events. */
function storedText({ store, hash }: Tree, route: string): string | undefined {
  const entry = entryAt(store, hash, route)
  if (entry?.kind !== 'file' || store.conversionOf(hash, route) === 'content') return undefined
  return unlessRefusedSync(() => decode(store.read(entry.oid)).text)
}

/** The text after an event. `MISMATCH` is a state that surely differs from `stored`, and null one that is not known. */
function textAfter(event: DatedEvent, text: string | null | typeof MISMATCH, stored: string): typeof text {
  if (event.type === 'content') return event.content === 'absent' ? MISMATCH : (event.content()?.text ?? text)
  if (event.type === 'partial-read') return event.fits(stored) ? text : MISMATCH
  if (event.type !== 'change') return text
  const edited = typeof text === 'string' ? (event.edit?.()?.forward(text) ?? null) : null
  // An edit that was completed changes its file, even where the result cannot be worked out.
  return edited ?? (event.edit && text === stored ? MISMATCH : null)
}

/** `events` lie between two snapshots with the same tree, so they must leave each of its files as the tree has it. */
function contradicts(events: readonly DatedEvent[], tree: Tree, next: Tree | undefined, skipsReads: boolean): boolean {
  const writes = events.filter((event) => event.type === 'possible-write' && event.risk >= RISK.named)
  const ofFiles = events.filter(({ type }) => type !== 'possible-write' && type !== 'tree')
  return [...Map.groupBy(ofFiles, ({ path }) => path)].some(([path, own]) => {
    if (skipsReads && !own.some(({ type }) => type === 'change')) return false
    // Subagents can work at the same time, so only a history's own calls surely lie between its snapshots.
    if (own.some(({ by }) => by.actor !== tree.by.actor)) return false
    const route = routeIn(tree, path)
    if (route === undefined) return false
    const last = own.at(-1) as DatedEvent
    // A later command may have put the file back.
    if (writes.some((write) => write.at > last.at && isAtOrBelow(path, write.path))) return false
    const stored = storedText(tree, route)
    if (stored === undefined) {
      const mayUndo = (later: DatedEvent): boolean =>
        later.at > last.at && (isAtOrBelow(path, later.path) || isAtOrBelow(later.path, path))
      return contradictsExistence(last, tree, next, route) && !ofFiles.some(mayUndo) && !writes.some(mayUndo)
    }
    const text = own.reduce<ReturnType<typeof textAfter>>((current, event) => textAfter(event, current, stored), stored)
    return text !== null && text !== stored
  })
}

/**
 * `trees` are the snapshots of one folder in order, and `events` all events in order. One contradicted file makes
 * every snapshot in that run of equal trees stale, since it is not known when the tool stopped updating them.
 */
export function* staleTreesAmong(trees: readonly Tree[], events: readonly DatedEvent[]): Work<Tree[]> {
  const after = (tick: number): number => bisect(events.length, (index) => (events[index] as DatedEvent).at > tick)
  const between = (a: Tree, b: Tree): DatedEvent[] => events.slice(after(a.at), after(b.at - 1))
  const stale: Tree[] = []
  for (let start = 0, end = 1; start < trees.length; start = end++) {
    const first = trees[start] as Tree
    // The recorder reads the disk itself, and logs a gap where it fails.
    if (isExact(first.store)) return []
    while (trees[end]?.hash === first.hash) end++
    const run = trees.slice(start, end)
    const next = trees[end]
    // Checking reads is slow. Snapshots still worked if the next one picked up an edit with no command or prompt before
    // it.
    const untilNext = next && run.length > 1 ? between(run.at(-1) as Tree, next) : []
    const isLive = untilNext.length > 0 && untilNext.every(({ by, path }) => !by.isCommand && path !== '')
    const latestByActor = new Map<string | undefined, Tree>()
    for (const tree of run) {
      const previous = latestByActor.get(tree.by.actor)
      latestByActor.set(tree.by.actor, tree)
      if (!previous) continue
      yield
      if (!contradicts(between(previous, tree), tree, next, isLive)) continue
      stale.push(...run)
      break
    }
  }
  return stale
}
