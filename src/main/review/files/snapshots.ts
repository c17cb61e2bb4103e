// The files on either side of a node.
import { Refusal } from '../../../shared/errors.ts'
import type { Side } from '../../../shared/views.ts'
import type { FileHistory } from '../../files/file-history.ts'
import type { Snapshot, SnapshotFile } from '../../files/snapshot.ts'
import { withCommitted } from '../git/as-committed.ts'

export function requireContent({ kind }: FileHistory): void {
  if (kind === 'calls') throw new Refusal('This history has no files, because its agent does not record them.')
}

/** `moment` is a node as the user spelled it. With `only`, no other file is listed. */
export async function snapshotAt(
  files: FileHistory,
  moment: string,
  side?: Side,
  only?: string,
): Promise<Snapshot | null> {
  requireContent(files)
  return files.at([files.tree.resolve(moment), side ?? files.usualSide], only)
}

export async function requiredSnapshot(files: FileHistory, moment: string, side?: Side): Promise<Snapshot> {
  const snapshot = await snapshotAt(files, moment, side)
  if (!snapshot) throw new Refusal(`No files are recorded ${side ?? 'at'} ${moment}.`)
  return snapshot
}

/**
 * The files at a moment, with git's version of those that are unknown. Where `names` is just the path of one known file,
 * the other files are not worked out.
 */
export async function snapshotFor(
  files: FileHistory,
  moment: string,
  side: Side | undefined,
  names: readonly string[],
): Promise<Snapshot> {
  const narrow = names.length === 1 ? await snapshotAt(files, moment, side, names[0]) : null
  const known = narrow?.files.length ? narrow : await snapshotAt(files, moment, side)
  const point = [files.tree.resolve(moment), side ?? files.usualSide] as const
  const snapshot = await withCommitted(files, point, known ?? { files: [], whole: false }, names)
  return known || snapshot.files.length > 0 ? snapshot : requiredSnapshot(files, moment, side)
}

/** Why what `read` gives may not be the file's exact bytes at that moment. */
export function cautionsOn(file: SnapshotFile | undefined): string[] {
  return [file?.doubt?.reason, formNoteOn(file)].filter((note) => note !== undefined)
}

/** The note on assumed line endings or encoding. A read error is ignored here, since reading the file reports it. */
function formNoteOn(file: SnapshotFile | undefined): string | undefined {
  try {
    return file?.readLike?.(null).note
  } catch (error) {
    if (error instanceof Refusal) return undefined
    throw error
  }
}
