// The project's files as they are now, as far as a snapshot names them.
import { readlinkSync } from 'node:fs'
import { basename, dirname, isAbsolute, join } from 'node:path'
import type { Snapshot, SnapshotFile } from '../../files/snapshot.ts'
import { confined, isWithin, lstatOf, readBytes } from '../../io/files.ts'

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

/** Leaves out the paths that are not inside the folder. */
export function diskFilesIn(root: string, paths: readonly string[]): SnapshotFile[] {
  return paths
    .filter((path) => !isAbsolute(path) && isWithin(root, join(root, path)))
    .map((path) => diskFile(root, path))
}

/** Only the files that `other` names inside the folder are read, so a store cannot point at any other. */
export function diskSnapshot(root: string, other: Pick<Snapshot, 'files'>): Snapshot {
  return {
    files: diskFilesIn(
      root,
      other.files.flatMap(({ path, harness }) => (harness ? [] : path)),
    ),
    whole: false,
  }
}

/** The file as a restore would write it, so that line endings which the history does not know make no difference. */
export function formedLike(file: SnapshotFile, disk: SnapshotFile | undefined): SnapshotFile {
  const { readLike } = file
  return readLike && disk ? { ...file, read: async () => readLike(await disk.read().catch(() => null)).bytes } : file
}
