// Names the project's files that a call may have changed unseen. The history does not know them, but the disk shows
// when each was last changed, and git shows which existed.

import { join, posix } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { BLIND_SPOT_REASONS } from '../../../shared/blind-spots.ts'
import { endOf } from '../../../shared/format.ts'
import type { RestorePlan } from '../../../shared/restore.ts'
import type { AuthoredPair } from '../../files/authors/authors.ts'
import type { CallBlindSpot } from '../../files/authors/blind-spots.ts'
import { Commits } from '../../files/authors/committed.ts'
import { LAG_MS, localFolder } from '../../files/authors/on-disk.ts'
import type { FileHistory } from '../../files/file-history.ts'
import { isWithin, lstatOf, namesIn } from '../../io/files.ts'
import type { Wanted } from '../../restore/index.ts'
import type { ChangeSet } from './change-set.ts'

const MOST_ENTRIES = 50_000
const MOST_NAMED = 200
/** Some tools give whole seconds, and a file system can be as coarse. */
const MARGIN_MS = 1000
const NOT_SEARCHED = new Set(['.git', 'node_modules', '.venv', '__pycache__'])

interface DiskTimes {
  /** When each file and folder last changed, by its path from the project. The project itself is '.'. */
  files: Map<string, number>
  folders: Map<string, number>
  isWhole: boolean
}

async function timesOnDisk(root: string): Promise<DiskTimes> {
  const times: DiskTimes = { files: new Map(), folders: new Map([['.', lstatOf(root)?.ctimeMs ?? 0]]), isWhole: true }
  for (const folder of times.folders.keys()) {
    if (times.files.size + times.folders.size > MOST_ENTRIES) return { ...times, isWhole: false }
    for (const name of namesIn(join(root, folder))) {
      const stats = NOT_SEARCHED.has(name) ? null : lstatOf(join(root, folder, name))
      if (stats) times[stats.isDirectory() ? 'folders' : 'files'].set(posix.join(folder, name), stats.ctimeMs)
    }
    await setImmediate()
  }
  return times
}

/** When the nearest folder above `path` that exists last gained or lost an entry, or was moved. */
function folderTimeOf(path: string, times: DiskTimes): number {
  const folder = posix.dirname(path)
  return times.folders.get(folder) ?? folderTimeOf(folder, times)
}

/** One for each `chmod` that reached the file, since a plan does not take that back. */
function modeWarnings({ path, kind, mode }: Wanted, spots: readonly CallBlindSpot[]): string[] {
  if (kind === 'absent' || mode !== null) return []
  const changes = spots.filter(({ reason, mayHide }) => reason === BLIND_SPOT_REASONS.mode && mayHide(path))
  return changes.map(({ label }) => `What “${label}” did to the file’s permissions is not reverted.`)
}

/** The calls that may have changed the file unseen. The disk rules out a call that began after its last change. */
function unseenCalls(
  { path, unseen = [] }: AuthoredPair,
  spots: readonly CallBlindSpot[],
  root: string | null,
): CallBlindSpot[] {
  if (unseen.length === 0) return []
  const stats = root !== null && isWithin(root, join(root, path)) ? lstatOf(join(root, path)) : null
  return spots.filter(
    ({ reason, tick, startedAt = 0, mayHide }) =>
      reason !== BLIND_SPOT_REASONS.mode &&
      startedAt - LAG_MS <= (stats?.ctimeMs ?? Infinity) &&
      unseen.some(({ before, after }) => before < tick && tick <= after) &&
      mayHide(path),
  )
}

/** Adds to each file of a plan what blind spots may have done to it. After a formatter, its revert would be half done. */
export function withBlindSpotWarnings(
  files: readonly Wanted[],
  { pairs, blindSpots }: ChangeSet,
  history: FileHistory,
): Wanted[] {
  const root = localFolder(history.root)
  const byPath = new Map(pairs.map((pair) => [pair.from ?? pair.path, pair]))
  return files.map((file) => {
    const pair = file.kind === 'absent' ? undefined : byPath.get(file.path)
    const calls = pair ? unseenCalls(pair, blindSpots, root) : []
    const rewriting = calls.find(({ isRewriting }) => isRewriting)
    const call = rewriting ?? calls[0]
    const warnings = modeWarnings(file, blindSpots)
    if (call)
      warnings.push(
        `“${call.label}” may also have changed this file. That change is not recorded, so it would not be reverted.`,
      )
    if (typeof file.warnings === 'function') return file
    const isOptional = file.isOptional || (rewriting !== undefined && pair?.from === undefined)
    return { ...file, isOptional, warnings: [...file.warnings, ...new Set(warnings)] }
  })
}

/** `known` are the paths that the plan lists already. */
export async function changedUnseen(
  history: FileHistory,
  spots: readonly CallBlindSpot[],
  known: ReadonlySet<string>,
): Promise<RestorePlan['unknown']> {
  const root = localFolder(history.root)
  const start = spots.reduce((first, { startedAt = Infinity }) => Math.min(first, startedAt), Infinity)
  if (root === null || start === Infinity) return []
  // A later step may have changed the file again, so any time until the history's end counts.
  const end = history.tree.nodes.reduce((last, node) => Math.max(last, endOf(node) ?? node.time ?? 0), 0) + MARGIN_MS
  const unknown: RestorePlan['unknown'] = []
  function add(path: string, time: number, what: string, needsName = false): boolean {
    if (time < start - LAG_MS || time > end || known.has(path) || unknown.length === MOST_NAMED) return false
    const earlier = spots.filter(({ startedAt = Infinity }) => startedAt - LAG_MS <= time)
    const named = earlier.findLast((spot) => spot.mayHide(path) === 'folder')
    const spot = needsName
      ? named
      : (named ??
        earlier.findLast((each) => each.mayHide(path) === 'glob') ??
        earlier.findLast((each) => each.mayHide(path)))
    if (spot)
      unknown.push({ path, reason: `“${spot.label}” may have ${what}, and its earlier content is not recorded.` })
    return spot !== undefined
  }

  const times = await timesOnDisk(root)
  // A file keeps its own times when its folder is moved.
  for (const [path, time] of times.files)
    if (!add(path, time, 'changed it')) add(path, folderTimeOf(path, times), 'moved it', true)
  let listed = 0
  for await (const path of times.isWhole ? new Commits(root).filesAt(start) : []) {
    if (++listed > MOST_ENTRIES) break
    if (!times.files.has(path) && !path.split('/').some((name) => NOT_SEARCHED.has(name)))
      add(path, folderTimeOf(path, times), 'deleted or moved it')
  }
  return unknown
}
