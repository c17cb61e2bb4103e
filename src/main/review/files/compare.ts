// Two moments of a history against each other, or one against the disk.
import type { FileDiff } from '../../../shared/diff.ts'
import { Refusal } from '../../../shared/errors.ts'
import type { Comparison, Version } from '../../../shared/views.ts'
import type { Snapshot } from '../../files/snapshot.ts'
import type { HistoryTree } from '../../history/tree.ts'
import { whyFolderIsNeeded } from '../../restore/index.ts'
import { diffOfPair } from './content.ts'
import { diskSnapshot, formedLike } from './disk.ts'
import { entryOf, notesOn, pairUp } from './pairs.ts'
import { existing, fileIn, narrowed, requiredSnapshot, snapshotsOf } from './snapshots.ts'

/** `folder` stands in for the project where that is not at hand. */
async function bothSides(
  tree: HistoryTree,
  from: Version,
  to: Version,
  folder: string | null,
): Promise<[Snapshot, Snapshot]> {
  if (from === 'disk') throw new Refusal('The disk can only be the second of the two.')
  const before = await requiredSnapshot(tree, from.node, from.side)
  if (to !== 'disk') return [before, await requiredSnapshot(tree, to.node, to.side)]
  const root = folder ?? snapshotsOf(tree).root
  const why = whyFolderIsNeeded(root)
  if (why !== null || root === null) throw new Refusal(why ?? 'Choose a folder to compare with.')
  const disk = diskSnapshot(root, before)
  const onDisk = new Map(disk.files.map((file) => [file.path, existing(file)]))
  return [{ ...before, files: before.files.map((file) => formedLike(file, onDisk.get(file.path))), unknown: [] }, disk]
}

export async function compare(
  tree: HistoryTree,
  from: Version,
  to: Version,
  folder: string | null,
): Promise<Comparison> {
  const pairs = await pairUp(...(await bothSides(tree, from, to, folder)))
  return { files: pairs.filter(({ change }) => change).map((pair) => entryOf(pair, 'after')), notes: notesOn(pairs) }
}

export async function compareFile(
  tree: HistoryTree,
  from: Version,
  to: Version,
  folder: string | null,
  path: string,
  insist: boolean,
): Promise<FileDiff> {
  const [before, after] = await bothSides(tree, from, to, folder)
  if (to === 'disk' && !fileIn(after, path))
    return { type: 'unavailable', reason: `${path} lies outside the project’s own files, so the disk is not read.` }
  const [pair] = await pairUp(narrowed(before, path), narrowed(after, path))
  return pair ? diffOfPair(pair, insist) : { type: 'unavailable', reason: `${path} is in neither of the two.` }
}
