import { Refusal } from '../../shared/errors.ts'
import type { SnapshotFile } from '../history/files/snapshot.ts'
import { sha256 } from '../io/files.ts'
import { fromProject } from './file-names.ts'
import { namedFile, requiredSnapshot, snapshotsOf } from './files/snapshots.ts'
import type { Tree } from './history/tree.ts'

export interface ExactFile extends Pick<SnapshotFile, 'path' | 'kind' | 'origin'> {
  bytes: Buffer
  sha256(): string
}

/** The bytes at a moment of the file that the user named, or of the only one. */
export async function exactFile(tree: Tree, moment: string, name: string | undefined): Promise<ExactFile> {
  const { root } = snapshotsOf(tree)
  const file = namedFile(await requiredSnapshot(tree, moment), root, name && fromProject(root, name))
  if (file.kind === 'absent') throw new Refusal(`${file.path} did not exist at ${moment}.`)
  const bytes = await file.read()
  return { path: file.path, kind: file.kind, origin: file.origin, bytes, sha256: () => sha256(bytes) }
}
