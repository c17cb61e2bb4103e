// The files on either side of a node, and what differs between two sets of them.
import { posix, win32 } from 'node:path'
import { Refusal } from '../../../shared/errors.ts'
import type { HistoryNode } from '../../../shared/model.ts'
import type { Change, FileEntry, Side } from '../../../shared/views.ts'
import type { Snapshot, SnapshotFile, Snapshots } from '../../history/files/snapshot.ts'
import { someOf } from '../../history/labels.ts'
import type { Tree } from '../history/tree.ts'

const MOST_NAMED = 20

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

function namesIn({ files }: Snapshot): string {
  const paths = files.filter(({ harness }) => !harness).map(({ path }) => path)
  return someOf(paths, MOST_NAMED).join(', ') || 'none'
}

function notFound(snapshot: Snapshot, name: string): Refusal {
  const why = snapshot.whole ? 'not in that snapshot' : 'not known at that moment'
  return new Refusal(`${name} is ${why}. Its files: ${namesIn(snapshot)}`)
}

const plain = (path: string): string => posix.normalize(path.replaceAll('\\', '/'))

/** Each way to name a file: as recorded, and from the project's folder. */
function spellingsOf({ path }: SnapshotFile, root: string | null): string[] {
  return (root === null || win32.isAbsolute(path) ? [path] : [path, `${root}/${path}`]).map(plain)
}

function findFile(snapshot: Snapshot, root: string | null, name: string): SnapshotFile | undefined {
  const wanted = plain(name)
  return fileIn(snapshot, name) ?? snapshot.files.find((file) => spellingsOf(file, root).includes(wanted))
}

/** `name` is project-relative or absolute, and may be left out where the snapshot has one file. */
export function namedFile(snapshot: Snapshot, root: string | null, name: string | undefined): SnapshotFile {
  if (name === undefined) {
    if (snapshot.files.length !== 1) throw new Refusal(`Name one of the snapshot’s files: ${namesIn(snapshot)}`)
    return snapshot.files[0] as SnapshotFile
  }
  const found = findFile(snapshot, root, name)
  if (!found) throw notFound(snapshot, name)
  return found
}

/** The file of that name, else those in the folder of that name: the user's own, where it holds any. */
export function namedFiles(snapshot: Snapshot, root: string | null, name: string): SnapshotFile[] {
  const file = findFile(snapshot, root, name)
  if (file) return [file]
  const folder = plain(`${name}/`)
  const holds = (path: string): boolean => (folder === './' ? !win32.isAbsolute(path) : path.startsWith(folder))
  const below = name === '' ? [] : snapshot.files.filter((each) => spellingsOf(each, root).some(holds))
  if (below.length === 0) throw notFound(snapshot, name)
  return below.some(({ harness }) => !harness) ? below.filter(({ harness }) => !harness) : below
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
