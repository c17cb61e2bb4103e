// What git knows of a run: its commits, its branch, and what of it is not committed.
import { counted, shortHash } from './format.ts'

/** A commit that a call of the history, or of one of its subagents, made. */
export interface RunCommit {
  /** Abbreviated where only the call's output names the commit. */
  hash: string
  subject: string
  /** The step that made the commit, or that started the subagent that did. */
  node: string
  /** Null on a detached HEAD, or where it is not known. */
  branch: string | null
  /** The id of the subagent that made the commit. */
  subagent?: string
  /** The later commit of the run that replaced this one with `--amend`. */
  amendedBy?: string
}

export function describeCommit({ hash, subject, amendedBy }: RunCommit): string {
  return `${shortHash(hash)} ${subject}${amendedBy === undefined ? '' : ' (amended later)'}`
}

/** Leaves out the commits that a later amend replaced. */
export function currentCommits(commits: readonly RunCommit[]): RunCommit[] {
  return commits.filter(({ amendedBy }) => amendedBy === undefined)
}

export interface GitStatus {
  /** The branch on which the run ended. */
  branch: string | null
  /** Oldest first. */
  commits: RunCommit[]
  /** The files that the agent changed and that no commit has yet. Null where that is not known. */
  uncommitted: string[] | null
}

/** The parts of a line such as "fix/cart · 2 commits · 3 files uncommitted". */
export function describeGit({ branch, commits, uncommitted }: GitStatus): string[] {
  const count = currentCommits(commits).length
  return [
    branch ?? [],
    count > 0 ? counted(count, 'commit') : [],
    uncommitted?.length ? `${counted(uncommitted.length, 'file')} uncommitted` : [],
  ].flat()
}

/** What was checked out in a working tree. */
export interface Head {
  commit: string
  /** Null on a detached HEAD. */
  branch: string | null
}
