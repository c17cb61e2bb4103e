// Offers a file as git has it where the history does not know its content. The folder may have held uncommitted work,
// so a plan never selects such a file by itself.
import type { RestorePlan } from '../../../shared/restore.ts'
import type { AuthoredPair } from '../../files/authors/authors.ts'
import type { FileHistory, Point } from '../../files/file-history.ts'
import { existing, fileIn, type Snapshot, type SnapshotFile } from '../../files/snapshot.ts'
import { projectPath } from '../../history/paths.ts'
import { mapPaced } from '../../io/pacing.ts'
import { asItWas } from '../../restore/index.ts'
import { type Reverting, revertingOf } from '../changes/reverting.ts'

async function lastChangeAt(history: FileHistory, point: Point, path: string): Promise<number> {
  const snapshot = await history.at(point, path)
  return (fileIn(snapshot, path) ?? snapshot?.unknown?.[0])?.lastChange ?? 0
}

/** Null where a call changed the file between the commit and `point`, since git's version is then known to be wrong. */
async function committedAt(history: FileHistory, point: Point, path: string): Promise<SnapshotFile | null> {
  const git = await history.git()
  const file = await git.asCommitted(point, path)
  if (!file) return null
  const head = await git.headAt(point)
  const made = (await git.commits()).find(({ hash }) => hash === head?.commit)
  const since = made ? await lastChangeAt(history, [made.node, 'after'], path) : 0
  return since === (await lastChangeAt(history, point, path)) ? file : null
}

/** Adds git's version of each unknown file, which stays among the unknown ones, and of each of `names` that is not listed. */
export async function withCommitted(
  history: FileHistory,
  point: Point,
  snapshot: Snapshot,
  names: readonly string[],
): Promise<Snapshot> {
  if (history.kind !== 'derived') return snapshot
  // Such a file is shown as it was after a command that changed it, so git's version is the better guess.
  const isLater = ({ doubt }: SnapshotFile): boolean => doubt?.seen === 'next' && doubt.isLikely
  const unlisted = names.map((name) => projectPath(history.root, name)).filter((path) => !fileIn(snapshot, path))
  const wanted = [...(snapshot.unknown ?? []), ...snapshot.files.filter(isLater)].map(({ path }) => path)
  const found = await mapPaced([...new Set([...wanted, ...unlisted])], (path) => committedAt(history, point, path))
  const offered = new Map(found.flatMap((file) => (file ? [[file.path, file]] : [])))
  return { ...snapshot, files: [...snapshot.files.filter(({ path }) => !offered.has(path)), ...offered.values()] }
}

/** For the files of a revert that cannot be put back from the history. `start` is where the reverted change begins. */
export async function committedReverts(
  history: FileHistory,
  start: Point,
  unknown: RestorePlan['unknown'],
  pairs: readonly AuthoredPair[],
): Promise<Reverting['files']> {
  const offers = await mapPaced(unknown, async ({ path }) => {
    const pair = pairs.find((each) => each.path === path)
    const before =
      pair?.from === undefined && (pair?.unknown?.before || !pair) ? await committedAt(history, start, path) : null
    if (!before) return []
    if (!pair || pair.unknown?.after || !existing(pair.after)) return [asItWas(before, true)]
    // With the content after the change, a merge keeps the later work.
    const { files } = await revertingOf([{ ...pair, before, unknown: null, parts: [] }])
    return files.map((file) => ({ ...file, origin: before.origin }))
  })
  return offers.flat()
}
