import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { endOf } from '../../../shared/format.ts'
import type { RestorePlan } from '../../../shared/restore.ts'
import type { CallBlindSpot } from '../../files/authors/blind-spots.ts'
import { LAG_MS, localFolder } from '../../files/authors/on-disk.ts'
import type { FileHistory } from '../../files/file-history.ts'
import { lstatOf, namesIn } from '../../io/files.ts'

const MOST_ENTRIES = 50_000
const MOST_NAMED = 200
/** Some tools give whole seconds, and a file system can be as coarse. */
const MARGIN_MS = 1000
const NOT_SEARCHED = new Set(['.git', 'node_modules', '.venv', '__pycache__'])

async function modifiedBetween(root: string, from: number, to: number): Promise<Map<string, number>> {
  const found = new Map<string, number>()
  const folders = ['']
  let entries = 0
  for (const folder of folders) {
    for (const name of namesIn(join(root, folder))) {
      if (++entries > MOST_ENTRIES) return found
      const stats = NOT_SEARCHED.has(name) ? null : lstatOf(join(root, folder, name))
      if (stats?.isDirectory()) folders.push(`${folder}${name}/`)
      else if (stats && stats.ctimeMs >= from && stats.ctimeMs <= to) found.set(folder + name, stats.ctimeMs)
    }
    await setImmediate()
  }
  return found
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
  const end = history.tree.nodes.reduce((last, node) => Math.max(last, endOf(node) ?? node.time ?? 0), 0)
  const unknown: RestorePlan['unknown'] = []
  for (const [path, time] of await modifiedBetween(root, start - LAG_MS, end + MARGIN_MS)) {
    if (known.has(path) || unknown.length === MOST_NAMED) continue
    const earlier = spots.filter(({ startedAt = Infinity }) => startedAt - LAG_MS <= time)
    const spot =
      earlier.findLast((each) => each.mayHide(path) === 'named') ?? earlier.findLast((each) => each.mayHide(path))
    if (spot)
      unknown.push({
        path,
        reason: `“${spot.label}” may have changed it. It has changed since that call began, and its earlier content is not recorded.`,
      })
  }
  return unknown
}
