// Two moments of a history against each other, or one against the disk.

import type { FileDiff } from '../../../shared/diff.ts'
import { Refusal } from '../../../shared/errors.ts'
import type { Comparison, ComparisonEnd } from '../../../shared/views.ts'
import type { FileHistory } from '../../files/file-history.ts'
import { pairUp } from '../../files/pairs.ts'
import type { Snapshot } from '../../files/snapshot.ts'
import { existing, fileIn, narrowed } from '../../files/snapshot.ts'
import { whyFolderIsNeeded } from '../../restore/index.ts'
import { diffOfPair } from './content.ts'
import { diskSnapshot, formedLike } from './disk.ts'
import { entryOf, notesOn } from './pair-notes.ts'
import { requiredSnapshot } from './snapshots.ts'

/** `folder` replaces the project's folder where that is not on this machine. */
async function bothSides(
  history: FileHistory,
  from: ComparisonEnd,
  to: ComparisonEnd,
  folder: string | null,
): Promise<[Snapshot, Snapshot]> {
  if (from === 'disk') throw new Refusal('The files on disk can only be the second side of a comparison.')
  const before = await requiredSnapshot(history, from.node, from.side)
  if (to !== 'disk') return [before, await requiredSnapshot(history, to.node, to.side)]
  const root = folder ?? history.root
  const why = whyFolderIsNeeded(root)
  if (why !== null || root === null) throw new Refusal(why ?? 'Choose a folder to compare with.')
  const disk = diskSnapshot(root, before)
  const onDisk = new Map(disk.files.map((file) => [file.path, existing(file)]))
  return [{ ...before, files: before.files.map((file) => formedLike(file, onDisk.get(file.path))), unknown: [] }, disk]
}

export async function compare(
  history: FileHistory,
  from: ComparisonEnd,
  to: ComparisonEnd,
  folder: string | null,
): Promise<Comparison> {
  const pairs = await pairUp(...(await bothSides(history, from, to, folder)))
  return { files: pairs.filter(({ change }) => change).map((pair) => entryOf(pair, 'after')), notes: notesOn(pairs) }
}

export async function compareFile(
  history: FileHistory,
  from: ComparisonEnd,
  to: ComparisonEnd,
  folder: string | null,
  path: string,
  insist: boolean,
): Promise<FileDiff> {
  const [before, after] = await bothSides(history, from, to, folder)
  if (to === 'disk' && !fileIn(after, path))
    return {
      type: 'unavailable',
      reason: `${path} is outside the project’s files, so it is not compared with the disk.`,
    }
  const [pair] = await pairUp(narrowed(before, path), narrowed(after, path))
  return pair
    ? diffOfPair(pair, insist)
    : { type: 'unavailable', reason: `${path} is on neither side of the comparison.` }
}
