// Removes a fork's folder again. Work that was done in it is deleted only if the plan listed it.
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { Refusal } from '../../shared/errors.ts'
import type { RemovalPlan } from '../../shared/fork.ts'
import { isFolder, lstatOf } from '../io/files.ts'
import { mapPaced } from '../io/pacing.ts'
import type { Library, LibraryOptions } from '../library/library.ts'
import { refusing } from '../restore/disk/errors.ts'
import { bytesAt } from '../restore/disk/observe.ts'
import { removeFolder, stampsIn } from '../restore/new-folder.ts'
import { oidOf } from '../storage/git/object.ts'
import { repositoryRef } from '../storage/git/refs.ts'
import { Checkout } from '../storage/git/worktree/checkout.ts'
import { GitIgnore } from '../storage/git/worktree/git-ignore.ts'
import { readJson } from '../storage/json.ts'
import { type Json, obj } from '../storage/shape.ts'
import { forkFiles, STAMPS_FILE, type StoredFork, writeFork } from '../vault/forks.ts'
import { deleteBranch, removeWorktree } from './git.ts'

export interface PreparedRemoval {
  plan: RemovalPlan
  apply(): Promise<void>
}

/** Without the stamps, every file counts as new. */
function writtenStamps(home: string, { id }: StoredFork): Json {
  try {
    return obj(readJson(join(forkFiles(home, id), STAMPS_FILE)))
  } catch (error) {
    if (error instanceof Refusal) return {}
    throw error
  }
}

/** The fork's worktree, if it still is one of the repository that it was made in. */
function checkoutOf({ folder, git }: StoredFork): Checkout | null {
  const checkout = git && lstatOf(join(folder, '.git'))?.isFile() ? Checkout.around(folder) : null
  return checkout?.common === git?.repository ? checkout : null
}

async function isCommitted(checkout: Checkout | null, path: string): Promise<boolean> {
  const head = checkout?.head()
  const entry = head?.branch ? await checkout?.entryAt(head.commit, path) : null
  try {
    const content = entry && bytesAt(path)
    return Boolean(content && oidOf({ type: 'blob', content }) === entry.oid)
  } catch (error) {
    if (error instanceof Refusal) return false
    throw error
  }
}

function branchOf({ git }: StoredFork, checkout: Checkout | null): RemovalPlan['branch'] {
  const tip = git && repositoryRef(git.repository, '', `refs/heads/${git.branch}`)
  if (!git || !tip) return null
  // A branch that the fork is no longer on may be checked out elsewhere.
  return { name: git.branch, isKept: tip !== git.commit || checkout?.branch() !== git.branch }
}

/** Ignored files come last, each ignored folder as one path, so that installed dependencies do not hide the work. */
function forListing(paths: readonly string[], ignore: GitIgnore): string[] {
  function outermostIgnored(path: string): string {
    const folders = Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index + 1))
    return folders.find((folder) => ignore.statusOf(folder.slice(0, -1), true).isIgnored) ?? path
  }
  const groups = Object.groupBy(paths.toSorted(), (path) => (ignore.statusOf(path).isIgnored ? 'ignored' : 'others'))
  return [...(groups.others ?? []), ...new Set(groups.ignored?.map(outermostIgnored))]
}

async function survey(
  { home, host }: LibraryOptions,
  fork: StoredFork,
): Promise<{ plan: RemovalPlan; stamps: Map<string, string> }> {
  const { folder, git } = fork
  const stamps = lstatOf(folder)?.isDirectory() ? stampsIn(folder) : new Map<string, string>()
  const written = writtenStamps(home, fork)
  const checkout = checkoutOf(fork)
  const changed = [...stamps.keys()].filter(
    (path) => written[path] !== stamps.get(path) && !(checkout && path === '.git'),
  )
  const unsaved = await mapPaced(changed, async (path) =>
    (await isCommitted(checkout, join(folder, path))) ? [] : path,
  )
  const head = checkout?.head()
  const detachedAt = head && head.branch === null && head.commit !== git?.commit ? head.commit : null
  return {
    plan: {
      folder,
      unsaved: forListing(unsaved.flat(), new GitIgnore(folder, host)),
      detachedAt,
      branch: branchOf(fork, checkout),
    },
    stamps,
  }
}

export async function planRemoval(library: Library, fork: StoredFork): Promise<PreparedRemoval> {
  const { home, host } = library.options
  const { folder, git } = fork
  if (lstatOf(folder)?.isDirectory() === false) throw new Refusal(`${folder} is no longer the fork’s folder.`)
  const shown = await refusing(() => survey(library.options, fork))

  async function apply(): Promise<void> {
    if (!isDeepStrictEqual(await survey(library.options, fork), shown))
      throw new Refusal(`${folder} has changed since the plan was made, so nothing was removed.`)
    const worktree = git && isFolder(git.repository) ? { ...git, folder } : null
    if (worktree && checkoutOf(fork)) await removeWorktree(host.env, worktree)
    else if (lstatOf(folder)) await removeFolder(folder)
    // The user deleted the folder. Git may still list it as a worktree.
    else if (worktree) await removeWorktree(host.env, worktree).catch(() => undefined)
    if (worktree && shown.plan.branch?.isKept === false) await deleteBranch(host.env, worktree)
    writeFork(home, { ...fork, removedAt: Date.now(), resume: null })
    await removeFolder(forkFiles(home, fork.id))
    library.attempts.refresh(true)
  }

  return { plan: shown.plan, apply: () => refusing(apply) }
}
