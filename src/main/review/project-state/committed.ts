// The files of a commit, as snapshot files.
import type { SnapshotFile } from '../../files/snapshot.ts'
import type { Repository } from '../../storage/git/repository.ts'

export interface CommittedFiles {
  files: Map<string, SnapshotFile>
  submodules: string[]
}

/** Throws a `Refusal` if a tree is missing or damaged. The content is as git stores it, with no filter applied. */
export async function committedFiles(repository: Repository, commit: string): Promise<CommittedFiles> {
  const committed: CommittedFiles = { files: new Map(), submodules: [] }
  const folders = [{ prefix: '', entries: await repository.folder(commit) }]
  for (const { prefix, entries } of folders) {
    for (const { name, kind, oid, executable } of entries) {
      const path = prefix + name
      if (kind === 'tree') folders.push({ prefix: `${path}/`, entries: await repository.tree(oid) })
      else if (kind === 'submodule') committed.submodules.push(path)
      else {
        const mode = executable ? 0o755 : 0o644
        const read = (): Promise<Buffer> => repository.blob(oid)
        committed.files.set(path, { path, kind, version: oid, origin: 'recorded', mode, read })
      }
    }
  }
  return committed
}
