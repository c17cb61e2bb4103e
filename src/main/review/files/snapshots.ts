// The files on either side of a node.
import { Refusal } from '../../../shared/errors.ts'
import type { HistoryNode } from '../../../shared/model.ts'
import type { Side } from '../../../shared/views.ts'
import type { Snapshot, SnapshotFile, Snapshots } from '../../files/snapshot.ts'
import type { HistoryTree } from '../../history/tree.ts'

export function snapshotsOf(tree: HistoryTree): Snapshots {
  if (!tree.history.snapshots) throw new Refusal('This history keeps no files: its source records none.')
  return tree.history.snapshots
}

/** `moment` is spelled as the user may. With `only`, no other file is listed. */
export async function snapshotAt(
  tree: HistoryTree,
  moment: string,
  side?: Side,
  only?: string,
): Promise<Snapshot | null> {
  const snapshots = snapshotsOf(tree)
  const snapshot = await snapshots.at(tree.resolve(moment), side ?? snapshots.usualSide, only)
  return snapshot && only !== undefined ? narrowed(snapshot, only) : snapshot
}

export function narrowed({ files, unknown, whole }: Snapshot, only: string): Snapshot {
  const isIt = ({ path }: { path: string }): boolean => path === only
  return { files: files.filter(isIt), unknown: unknown?.filter(isIt), whole }
}

export async function requiredSnapshot(tree: HistoryTree, moment: string, side?: Side): Promise<Snapshot> {
  const snapshot = await snapshotAt(tree, moment, side)
  if (!snapshot) throw new Refusal(`No files are recorded ${side ?? 'at'} ${moment}.`)
  return snapshot
}

/** Where `names` is just the path of one known file, the others are not worked out. */
export async function snapshotFor(
  tree: HistoryTree,
  moment: string,
  side: Side | undefined,
  names: readonly string[],
): Promise<Snapshot> {
  const narrow = names.length === 1 ? await snapshotAt(tree, moment, side, names[0]) : null
  return narrow?.files.length ? narrow : requiredSnapshot(tree, moment, side)
}

/** Only such a node can have files that differ from its parent's. */
export function mayChangeFiles(tree: HistoryTree, node: HistoryNode): boolean {
  // An account of evidence also follows what commands and children did.
  const hasCalls = snapshotsOf(tree).ends !== undefined && Boolean(node.tools?.length)
  return hasCalls || Boolean(node.edits) || node.kind !== 'step' || node.parent === null
}

export function fileIn(snapshot: Snapshot | null, path: string): SnapshotFile | undefined {
  return snapshot?.files.find((file) => file.path === path)
}

export function existing(file: SnapshotFile | undefined): SnapshotFile | undefined {
  return file?.kind === 'absent' ? undefined : file
}

export function isExecutable(file: SnapshotFile): boolean {
  return ((file.mode ?? 0) & 0o100) !== 0
}

/** Why what `read` gives may not be the file's very bytes at that moment. */
export function cautionsOn(file: SnapshotFile | undefined): string[] {
  return [file?.doubt?.reason, formNoteOn(file)].filter((note) => note !== undefined)
}

/** A file that cannot be read says why when it is. */
function formNoteOn(file: SnapshotFile | undefined): string | undefined {
  try {
    return file?.readLike?.(null).note
  } catch (error) {
    if (error instanceof Refusal) return undefined
    throw error
  }
}
