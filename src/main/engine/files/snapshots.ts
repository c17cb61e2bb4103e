// The files on either side of a node, and what differs between two sets of them.
import { Refusal } from '../../../shared/errors.ts'
import type { HistoryNode } from '../../../shared/model.ts'
import type { Change, FileEntry, Side } from '../../../shared/views.ts'
import type { Snapshot, SnapshotFile, Snapshots } from '../../codecs/codec.ts'
import type { Tree } from '../history/tree.ts'

export function snapshotsOf(tree: Tree): Snapshots {
  if (!tree.history.snapshots) throw new Refusal('This history keeps no files: its source records none.')
  return tree.history.snapshots
}

/** Without `side`, the one that the source itself records; `moment` may then be an alias too. */
export async function snapshotAt(tree: Tree, moment: string, side?: Side): Promise<Snapshot | null> {
  const snapshots = snapshotsOf(tree)
  if (!side) return snapshots.at(tree.resolve(moment))
  const { id, parent } = tree.node(moment)
  if (side === 'after') return snapshots.after ? snapshots.after(id) : snapshots.at(id)
  if (snapshots.after) return snapshots.at(id)
  if (snapshots.before) return snapshots.before(id)
  return parent === null ? null : snapshots.at(parent)
}

export async function requiredSnapshot(tree: Tree, moment: string, side?: Side): Promise<Snapshot> {
  const snapshot = await snapshotAt(tree, moment, side)
  if (!snapshot) throw new Refusal(`No files are recorded ${side ?? 'at'} ${moment}.`)
  return snapshot
}

/** Only such a node can have files that differ from its parent's. */
export function mayChangeFiles(node: HistoryNode): boolean {
  return Boolean(node.edits) || node.kind !== 'step' || node.parent === null
}

export function fileIn(snapshot: Snapshot | null, path: string): SnapshotFile | undefined {
  return snapshot?.files.find((file) => file.path === path)
}

/** `name` is project-relative or absolute, and may be left out where the snapshot has one file. */
export function namedFile(snapshot: Snapshot, root: string | null, name: string | undefined): SnapshotFile {
  const { files } = snapshot
  const known = (): string =>
    files
      .filter(({ harness }) => !harness)
      .slice(0, 20)
      .map(({ path }) => path)
      .join(', ')
  if (name === undefined) {
    if (files.length !== 1) throw new Refusal(`Name one of the snapshot's files: ${known()}`)
    return files[0] as SnapshotFile
  }
  const plain = (path: string): string =>
    path
      .replaceAll('\\', '/')
      .replace(/(^|(?<=\/))(\.?\/)+(?=.)/g, (run, _, at) => (at === 0 && run[0] === '/' ? '/' : ''))
  const found =
    fileIn(snapshot, name) ??
    files.find(({ path }) => [path, `${root ?? '.'}/${path}`].map(plain).includes(plain(name)))
  if (!found)
    throw new Refusal(
      `${name} is ${snapshot.whole ? 'not in that snapshot' : 'not known at that moment'}. It has: ${known()}`,
    )
  return found
}

export function existing(file: SnapshotFile | undefined): SnapshotFile | undefined {
  return file?.kind === 'absent' ? undefined : file
}

export function isExecutable(file: SnapshotFile): boolean {
  return ((file.mode ?? 0) & 0o100) !== 0
}

async function isSame(a: SnapshotFile, b: SnapshotFile): Promise<boolean> {
  if (a.kind !== b.kind || (a.mode !== null && b.mode !== null && isExecutable(a) !== isExecutable(b))) return false
  if (a.version === b.version) return true
  const [left, right] = await Promise.all([a, b].map((file) => file.read().catch(() => null)))
  return Boolean(left && right?.equals(left))
}

export interface FilePair {
  path: string
  before: SnapshotFile | undefined
  after: SnapshotFile | undefined
  change: Change | null
  /** The side whose snapshot says nothing of this file. */
  unknown: Side | null
}

async function pairOf(
  path: string,
  before: SnapshotFile | undefined,
  after: SnapshotFile | undefined,
  wholes: [boolean, boolean],
): Promise<FilePair> {
  const unknown = !before && !wholes[0] ? 'before' : !after && !wholes[1] ? 'after' : null
  const [was, is] = [existing(before), existing(after)]
  // A file that is no longer tracked has not been deleted.
  const change =
    was && is ? ((await isSame(was, is)) ? null : 'modified') : is ? 'added' : was && !unknown ? 'deleted' : null
  return { path, before, after, change, unknown }
}

/** Every path that either snapshot names, in order. */
export async function pairUp(before: Snapshot | null, after: Snapshot | null): Promise<FilePair[]> {
  const [left, right] = [before, after].map((snapshot) => new Map(snapshot?.files.map((file) => [file.path, file])))
  const paths = [...new Set([...(left?.keys() ?? []), ...(right?.keys() ?? [])])].sort()
  const pairs: FilePair[] = []
  for (const path of paths)
    pairs.push(await pairOf(path, left?.get(path), right?.get(path), [before?.whole ?? false, after?.whole ?? false]))
  return pairs
}

export function entryOf(pair: FilePair, side: Side): FileEntry {
  const file = (pair[side] ?? pair.after ?? pair.before) as SnapshotFile
  return {
    path: pair.path,
    origin: file.origin,
    harness: Boolean(file.harness),
    exists: Boolean(existing(pair[side])),
    change: pair.change,
  }
}
