// A run as git has it now: its branch, its commits, and the files whose changes are not committed.
import { join } from 'node:path'
import { isAgents } from '../../../shared/changes.ts'
import type { GitStatus } from '../../../shared/commits.ts'
import type { AuthoredPair } from '../../files/authors/authors.ts'
import type { FileHistory } from '../../files/file-history.ts'
import type { CommittedFiles } from '../../files/git/committed-files.ts'
import type { SnapshotFile } from '../../files/snapshot.ts'
import { decode } from '../../files/text-form.ts'
import { lstatOf } from '../../io/files.ts'
import type { Host } from '../../io/host.ts'
import { mapPaced } from '../../io/pacing.ts'
import { oidOf } from '../../storage/git/object.ts'
import { GitIgnore } from '../../storage/git/worktree/git-ignore.ts'
import { bytesOf } from '../files/content.ts'
import { diskFilesIn } from '../files/disk.ts'
import { doerOf, isHarness } from '../files/pair-notes.ts'

/** Null for bytes that cannot be compared, such as those of a file in LFS. `bytes` is null for no file. */
async function commitHas(
  files: CommittedFiles,
  commit: string | undefined,
  path: string,
  bytes: Buffer | null,
): Promise<boolean | null> {
  const entry = commit === undefined ? undefined : await files.entry(commit, path)
  if (entry === null) return null
  if (commit === undefined || entry === undefined || bytes === null) return entry === undefined && bytes === null
  if (entry.oid === oidOf({ type: 'blob', content: bytes })) return true
  const file = await files.file(commit, path)
  return file && file.readLike !== undefined && decode(await file.read()).text === decode(bytes).text
}

/** Undefined for a file that cannot be read. */
async function bytesIn(file: SnapshotFile | undefined): Promise<Buffer | null | undefined> {
  return file && bytesOf(file).catch(() => undefined)
}

/** Whether the file on disk is as HEAD has it. Null where that cannot be told. */
export async function isClean(files: CommittedFiles, path: string): Promise<boolean | null> {
  const bytes = await bytesIn(diskFilesIn(files.folder, [path])[0])
  return bytes === undefined ? null : commitHas(files, files.checkout.head()?.commit, path, bytes)
}

/** Whether one of `commits` has the file as the change left it. */
export async function isInCommit(
  files: CommittedFiles,
  commits: readonly string[],
  { path, after, unknown }: AuthoredPair,
): Promise<boolean> {
  const bytes = unknown?.after ? undefined : await bytesIn(after)
  if (bytes === undefined) return false
  for (const commit of commits)
    if (await commitHas(files, commit, path, after?.readLike?.(null).bytes ?? bytes)) return true
  return false
}

/** `pairs` are the whole history's changes. Without them, what is uncommitted is not worked out. Null outside git. */
export async function gitStatusOf(
  history: FileHistory,
  pairs: readonly AuthoredPair[] | null,
  host: Host,
): Promise<GitStatus | null> {
  const git = await history.git()
  const { files } = git
  const commits = await git.commits()
  const branch = await git.branch()
  if (!files && commits.length === 0 && branch === null) return null
  if (!files || !pairs) return { branch, commits, uncommitted: null }

  const ignore = new GitIgnore(files.folder, host)
  const last = (await git.headAt('end'))?.commit
  const head = files.checkout.head()?.commit
  const since = git.commitsSinceStart()
  async function isUncommitted(pair: AuthoredPair, project: CommittedFiles): Promise<boolean> {
    const { path } = pair
    if (
      (await isClean(project, path)) !== false ||
      ignore.statusOf(path).isIgnored ||
      isInNestedRepository(project.folder, path)
    )
      return false
    // The file differs from HEAD now. That is later work if git has the run's version, or has had another since the run.
    const entries = last && head ? [await project.entry(last, path), await project.entry(head, path)] : []
    return entries[0]?.oid === entries[1]?.oid && !(await isInCommit(project, since, pair))
  }
  const own = pairs.filter((pair) => !isHarness(pair) && isAgents({ doer: doerOf(pair) }))
  const flags = await mapPaced(own, (pair) => isUncommitted(pair, files))
  return { branch, commits, uncommitted: own.filter((_, index) => flags[index]).map(({ path }) => path) }
}

/** Such as a submodule, or a worktree inside the project. */
function isInNestedRepository(folder: string, path: string): boolean {
  const names = path.split('/')
  return names.some((_, depth) => depth > 0 && lstatOf(join(folder, ...names.slice(0, depth), '.git')))
}
