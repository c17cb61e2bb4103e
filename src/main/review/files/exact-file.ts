import { Refusal } from '../../../shared/errors.ts'
import type { Side } from '../../../shared/views.ts'
import type { FileHistory } from '../../files/file-history.ts'
import type { SnapshotFile } from '../../files/snapshot.ts'
import { sha256 } from '../../io/files.ts'
import { namedFile } from './naming.ts'
import { cautionsOn, requiredSnapshot, snapshotFor } from './snapshots.ts'
import { fromProject } from './typed-names.ts'

export interface ExactFile extends Pick<SnapshotFile, 'path' | 'kind' | 'origin' | 'doubt'> {
  bytes: Buffer
  /** Why `bytes` may not be the file's exact bytes at that moment. */
  notes: string[]
  sha256(): string
}

/** The bytes at a moment of the file that the user named, or of the only one. */
export async function exactFile(
  history: FileHistory,
  moment: string,
  name: string | undefined,
  side?: Side,
): Promise<ExactFile> {
  const { root } = history
  const wanted = name && fromProject(root, name)
  const snapshot = await (wanted
    ? snapshotFor(history, moment, side, [wanted])
    : requiredSnapshot(history, moment, side))
  const file = namedFile(snapshot, root, wanted)
  if (file.kind === 'absent') throw new Refusal(`${file.path} did not exist ${side ?? 'at'} ${moment}.`)
  const { path, kind, origin, doubt } = file
  const bytes = await file.read()
  return { path, kind, origin, doubt, bytes, notes: cautionsOn(file), sha256: () => sha256(bytes) }
}
