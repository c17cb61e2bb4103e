// Warns if the project is on another branch now, or if the change to revert is already committed.
import { counted } from '../../../shared/format.ts'
import type { RestorePlan } from '../../../shared/restore.ts'
import type { AuthoredPair } from '../../files/authors/authors.ts'
import type { FileHistory, Point } from '../../files/file-history.ts'
import type { ProjectGit } from '../../files/git/project-git.ts'
import { isClean, isInCommit } from './status.ts'

const MOST_NAMED = 3

export interface RevertedChange {
  start: Point
  pairs: readonly AuthoredPair[]
}

async function branchWarning(git: ProjectGit, point: Point): Promise<string[]> {
  const then = await git.branch(point)
  const now = git.checkout?.branch()
  if (then === null || now === undefined || now === then) return []
  return [
    `The project is now on ${now === null ? 'a detached HEAD' : `the branch ${now}`}. This work was done on ${then}.`,
  ]
}

async function committedWarning(
  git: ProjectGit,
  plan: RestorePlan,
  { start, pairs }: RevertedChange,
): Promise<string[]> {
  const { files } = git
  const head = files?.checkout.head()?.commit
  if (!files || !head) return []
  const first = (await git.headAt(start))?.commit
  const changing = new Set(
    plan.files.flatMap(({ path, action, conflicts }) => (action !== 'unchanged' || conflicts ? path : [])),
  )
  const committed: string[] = []
  for (const pair of pairs.filter(({ path }) => changing.has(path))) {
    const now = await files.entry(head, pair.path)
    const hasNewVersion = first ? (await files.entry(first, pair.path))?.oid !== now?.oid : Boolean(now)
    if (hasNewVersion && ((await isClean(files, pair.path)) || (await isInCommit(files, [head], pair))))
      committed.push(pair.path)
  }
  if (committed.length === 0) return []
  const names = committed.length > MOST_NAMED ? counted(committed.length, 'file') : committed.join(', ')
  return [`The change to ${names} is already committed. This reverts it on disk only, and the commit stays.`]
}

/** `point` is the moment that is restored, or the end of the change that is reverted. */
export async function gitWarnings(
  history: FileHistory,
  plan: RestorePlan,
  point: Point,
  reverted?: RevertedChange,
): Promise<string[]> {
  const git = await history.git(plan.root)
  return [...(await branchWarning(git, point)), ...(reverted ? await committedWarning(git, plan, reverted) : [])]
}
