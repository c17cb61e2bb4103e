// Finds the repository of a working tree.
import { dirname, join, resolve } from 'node:path'
import { firstBytes, lstatOf, toText } from '../../../io/files.ts'

const MOST_BYTES = 1 << 20

/** The text of one of git's small files, or an empty string if it cannot be read. */
export const textAt = (path: string): string => toText(firstBytes(path, MOST_BYTES))

/** The `.git` folder, or the target of a `.git` file. Null if `folder` has no `.git`. */
export function gitFolderOf(folder: string): string | null {
  const path = join(folder, '.git')
  const stats = lstatOf(path)
  if (!stats?.isFile()) return stats && path
  return resolve(folder, /^gitdir: *(.*\S)/.exec(textAt(path))?.[1] ?? '.git')
}

/** The folder that a repository's worktrees share, with its `config` and `info/exclude`. */
export const commonFolderOf = (gitFolder: string): string =>
  resolve(gitFolder, textAt(join(gitFolder, 'commondir')).trim())

export const isWorktree = (folder: string): boolean => /[\\/]worktrees[\\/][^\\/]+$/.test(gitFolderOf(folder) ?? '')

/** The top level of the repository that contains `folder`, or null. */
export function repositoryRootOf(folder: string): string | null {
  return gitFolderOf(folder) ? folder : dirname(folder) === folder ? null : repositoryRootOf(dirname(folder))
}
