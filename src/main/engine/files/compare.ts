// Two moments of a history against each other, or one against the disk.
import { readlinkSync } from 'node:fs'
import { basename, dirname, isAbsolute, join } from 'node:path'
import type { FileDiff } from '../../../shared/diff.ts'
import { Refusal } from '../../../shared/errors.ts'
import type { Comparison, Version } from '../../../shared/views.ts'
import type { Snapshot, SnapshotFile } from '../../history/files/snapshot.ts'
import { confined, isWithin, lstatOf, readBytes } from '../../io/files.ts'
import { whyFolderIsNeeded } from '../../restore/index.ts'
import type { Tree } from '../history/tree.ts'
import { diffOfPair } from './content.ts'
import { entryOf, notesOn, pairUp } from './pairs.ts'
import { existing, fileIn, narrowed, requiredSnapshot, snapshotsOf } from './snapshots.ts'

function diskFile(root: string, path: string): SnapshotFile {
  const target = join(root, path)
  const stats = lstatOf(target)
  const kind = stats?.isSymbolicLink() ? 'symlink' : stats?.isFile() ? 'file' : 'absent'
  const read = async (): Promise<Buffer> =>
    kind === 'symlink'
      ? readlinkSync(join(confined(root, dirname(path)), basename(path)), 'buffer')
      : readBytes(confined(root, path))
  return {
    path,
    kind,
    version: `disk ${path}`,
    origin: 'recorded',
    mode: stats ? stats.mode & 0o777 : null,
    read,
  }
}

/** Only the files that `other` names inside the folder are read, so a store cannot point at any other. */
function diskSnapshot(root: string, other: Snapshot): Snapshot {
  const inside = other.files.filter(
    ({ path, harness }) => !harness && !isAbsolute(path) && isWithin(root, join(root, path)),
  )
  return { files: inside.map(({ path }) => diskFile(root, path)), whole: false }
}

/** As a restore would write it, so that line endings which the history does not know make no difference. */
function formedLike(file: SnapshotFile, disk: SnapshotFile | undefined): SnapshotFile {
  const { readLike } = file
  return readLike && disk ? { ...file, read: async () => readLike(await disk.read()).bytes } : file
}

/** `folder` stands in for the project where that is not at hand. */
async function bothSides(tree: Tree, from: Version, to: Version, folder: string | null): Promise<[Snapshot, Snapshot]> {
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

export async function compare(tree: Tree, from: Version, to: Version, folder: string | null): Promise<Comparison> {
  const pairs = await pairUp(...(await bothSides(tree, from, to, folder)))
  return { files: pairs.filter(({ change }) => change).map((pair) => entryOf(pair, 'after')), notes: notesOn(pairs) }
}

export async function compareFile(
  tree: Tree,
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
