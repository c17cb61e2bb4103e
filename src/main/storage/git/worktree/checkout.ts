// A working tree on this machine, with its repository's objects, its HEAD and its reflogs.
import { join, relative, sep } from 'node:path'
import { LRUCache } from 'lru-cache'
import type { Head } from '../../../../shared/commits.ts'
import { unlessRefused } from '../../../../shared/errors.ts'
import { filesAt, isNetworkPath, lstatOf, stampOf, subfoldersIn } from '../../../io/files.ts'
import { type ObjectFolder, objectFolder } from '../folder.ts'
import { isOid, repositoryRef } from '../refs.ts'
import { type Commit, Repository, type TreeEntry } from '../repository.ts'
import { commonFolderOf, gitFolderOf, repositoryRootOf, textAt } from './git-folder.ts'
import { type ReflogEntry, readReflog } from './reflog.ts'

/** Many histories share a project, and a running one is opened anew each time that it grows. */
const recent = new LRUCache<string, Checkout>({ max: 4 })

export class Checkout {
  /** The top level of the working tree. */
  readonly top: string
  readonly gitFolder: string
  /** The folder that the repository's worktrees share. */
  readonly common: string
  readonly repository: Repository
  readonly objects: ObjectFolder
  /** Of HEAD and its reflog, when this object was made. */
  readonly stamp: string
  #moves: ReflogEntry[] | undefined

  private constructor(top: string, gitFolder: string, common: string) {
    this.top = top
    this.gitFolder = gitFolder
    this.common = common
    this.objects = objectFolder(common, 'objects')
    this.repository = new Repository(common, this.objects)
    this.stamp = this.#stampNow()
  }

  /** The working tree that contains `folder`, or null. */
  static around(folder: string): Checkout | null {
    // A store can name any folder, and accessing a network path would connect to its host.
    const top = isNetworkPath(folder) ? null : repositoryRootOf(folder)
    const gitFolder = top && gitFolderOf(top)
    if (!top || !gitFolder || isNetworkPath(gitFolder)) return null
    const common = commonFolderOf(gitFolder)
    if (isNetworkPath(common)) return null
    const fresh = new Checkout(top, gitFolder, common)
    const known = recent.get(top)
    const checkout = known?.gitFolder === gitFolder && known.isCurrent ? known : fresh
    recent.set(top, checkout)
    return checkout
  }

  /** False once HEAD has moved since this object was made. */
  get isCurrent(): boolean {
    return this.stamp === this.#stampNow()
  }

  #stampNow(): string {
    return stampOf(join(this.gitFolder, 'HEAD'), join(this.gitFolder, 'logs', 'HEAD'))
  }

  /** The reflog of HEAD, oldest first. */
  get moves(): readonly ReflogEntry[] {
    this.#moves ??= readReflog(join(this.gitFolder, 'logs', 'HEAD'))
    return this.#moves
  }

  /** Null on a detached HEAD. */
  branch(): string | null {
    return /^ref: refs\/heads\/(?!\.invalid$)(\S+)/m.exec(textAt(join(this.gitFolder, 'HEAD')))?.[1] ?? null
  }

  /** Null before the first commit. */
  head(): Head | null {
    const branch = this.branch()
    const commit =
      branch === null
        ? textAt(join(this.gitFolder, 'HEAD')).trim()
        : repositoryRef(this.common, '', `refs/heads/${branch}`)
    return commit !== undefined && isOid(commit) ? { commit, branch } : null
  }

  /** The reflogs of the branches and of the other worktrees that were written to after `time`. */
  otherReflogs(time: number): { branch: string | null; entries: ReflogEntry[] }[] {
    const { common } = this
    const branches = join(common, 'logs', 'refs', 'heads')
    const worktrees = subfoldersIn(join(common, 'worktrees')).map((name) => join(common, 'worktrees', name))
    const logs = [
      ...filesAt(common, 'logs', 'refs', 'heads').map((path) => ({
        path,
        branch: relative(branches, path).replaceAll(sep, '/'),
      })),
      ...[common, ...worktrees]
        .filter((folder) => folder !== this.gitFolder)
        .map((folder) => ({ path: join(folder, 'logs', 'HEAD'), branch: null })),
    ]
    return logs
      .filter(({ path }) => (lstatOf(path)?.mtimeMs ?? 0) >= time)
      .map(({ path, branch }) => ({ branch, entries: readReflog(path) }))
  }

  /** The names that lead from the top level to an absolute path. Null for a path outside the working tree. */
  namesOf(path: string): string[] | null {
    const names = relative(this.top, path).split(sep).filter(Boolean)
    return names[0] === '..' || names[0]?.endsWith(':') ? null : names
  }

  /** By its hash or an abbreviation. Null if the repository has no such commit, or several. */
  async commit(hash: string): Promise<Commit | null> {
    const oids = isOid(hash) ? [hash] : this.objects.startingWith(hash)
    const commits = await Promise.all(oids.map((oid) => unlessRefused(this.repository.commit(oid))))
    const found = commits.filter((commit) => commit !== null)
    return found.length === 1 ? (found[0] as Commit) : null
  }

  /** What a commit has at an absolute path. Undefined where it has nothing, and null where that cannot be read. */
  async entryAt(commit: string, path: string): Promise<TreeEntry | undefined | null> {
    const names = this.namesOf(path)
    const entries = names && (await unlessRefused(this.repository.folder(commit, ...names.slice(0, -1))))
    return entries === null ? null : entries.find(({ name }) => name === names?.at(-1))
  }
}
