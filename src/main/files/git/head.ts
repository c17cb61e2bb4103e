// The commit and the branch that were checked out at a moment, from the reflog of HEAD.
import { join } from 'node:path'
import type { Head } from '../../../shared/commits.ts'
import { lstatOf } from '../../io/files.ts'
import { isOid } from '../../storage/git/refs.ts'
import type { Checkout } from '../../storage/git/worktree/checkout.ts'
import { isNewCommit, isNoCommit, type ReflogEntry } from '../../storage/git/worktree/reflog.ts'
import type { ShellCall } from './calls.ts'
import { GIT_PRECISION_MS } from './times.ts'

export interface Moment {
  time: number
  /** The step that the moment is just before or after. */
  step?: { node: string; isDone: boolean }
}

/** A reflog has whole seconds, but the files that git wrote with an entry have a finer time. */
export function preciseTime(checkout: Checkout, entry: ReflogEntry): number | undefined {
  const { to, time } = entry
  const files = [
    isNewCommit(entry) && join(checkout.common, 'objects', to.slice(0, 2), to.slice(2)),
    entry === checkout.moves.at(-1) && join(checkout.gitFolder, 'logs', 'HEAD'),
  ]
  return files
    .map((path) => (path && lstatOf(path)?.mtimeMs) || 0)
    .find((mtime) => mtime >= time && mtime < time + GIT_PRECISION_MS)
}

/** How many entries of the reflog of HEAD were written before the moment. */
export function movesBefore(checkout: Checkout, calls: ReadonlyMap<ReflogEntry, ShellCall>, moment: Moment): number {
  const { time, step } = moment
  function isBefore(entry: ReflogEntry): boolean {
    const call = calls.get(entry)
    if (call && call.record === step?.node) return step.isDone
    if (call && (call.to <= time || call.from >= time)) return call.to <= time
    if (entry.time > time || entry.time + GIT_PRECISION_MS <= time) return entry.time <= time
    return (preciseTime(checkout, entry) ?? entry.time) <= time
  }
  // An entry that no call explains is placed by its time alone, so it cannot precede a later one that is explained.
  const { moves } = checkout
  const next = moves.findIndex((entry) => calls.has(entry) && !isBefore(entry))
  return moves.slice(0, next < 0 ? undefined : next).findLastIndex(isBefore) + 1
}

/** The branch after the first `count` entries, which the next entry that leaves it names. Null on a detached HEAD. */
export function branchAfter(checkout: Checkout, count: number): string | null {
  const { moves } = checkout
  const rebase = moves
    .slice(0, count)
    .findLast(({ message }) => /^(rebase|pull).*\((start|finish|abort)\)/.test(message))
  if (rebase?.message.includes('(start)')) return null
  for (const { message } of moves.slice(count)) {
    const left = /^checkout: moving from (\S+) to |^Branch: renamed refs\/heads\/(\S+) to /.exec(message)
    const name = left?.[1] ?? left?.[2]
    if (name !== undefined) return isOid(name) ? null : name
    // `git rebase main fix` switches to `fix` without an entry that names the branch that it leaves.
    if (/^rebase.*\(finish\)/.test(message))
      return lastBranchEntered(moves.slice(0, count)) ?? enteredBy(message) ?? null
  }
  return checkout.branch()
}

function enteredBy(message: string): string | undefined {
  return /^(?:checkout: moving from \S+ to |.*(?:returning|renamed \S+) to refs\/heads\/)(\S+)$/.exec(message)?.[1]
}

function lastBranchEntered(moves: readonly ReflogEntry[]): string | undefined {
  return moves.map(({ message }) => enteredBy(message)).findLast((name) => name !== undefined)
}

/** Null before the first commit, and where the entries around that moment have expired. */
export function headAfter(checkout: Checkout, count: number): Head | null {
  const commit = checkout.moves[count - 1]?.to
  const next = checkout.moves[count]?.from ?? checkout.head()?.commit
  // Renaming a branch logs its removal and then its creation.
  if (commit === undefined || isNoCommit(commit) || (next !== commit && !isNoCommit(next ?? ''))) return null
  return { commit, branch: branchAfter(checkout, count) }
}
