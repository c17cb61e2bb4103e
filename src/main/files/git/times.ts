// Compares git's times with a history's. Git stores whole seconds, so its time is the start of the true time's second.
import { unlessRefused } from '../../../shared/errors.ts'
import type { Checkout } from '../../storage/git/worktree/checkout.ts'

export const GIT_PRECISION_MS = 1000
/** A subagent in the background can work this long after its parent's last record. */
const SUBAGENT_MS = 60 * 60_000

export interface TimeSpan {
  from: number
  to: number
}

export const isDuring = (gitTime: number, { from, to }: TimeSpan): boolean =>
  gitTime + GIT_PRECISION_MS > from && gitTime <= to

/** Whether a history with these times, or one of its subagents, may have been working at `gitTime`. */
export function mayHaveRunAt(gitTime: number, startedAt?: number | null, updatedAt?: number | null): boolean {
  return isDuring(gitTime, { from: startedAt ?? 0, to: (updatedAt ?? 0) + SUBAGENT_MS })
}

/** The commit that was checked out just before the second of `time`, or else the oldest one in the reflog. */
export function commitAt({ moves }: Checkout, time: number): string | undefined {
  return (moves.findLast((move) => move.time + GIT_PRECISION_MS <= time) ?? moves[0])?.to
}

/** The file at the absolute `path` in the commit of `commitAt`. Null where that is not known, and for a folder. */
export async function committedBytesAt(
  checkout: Checkout,
  path: string,
  time: number,
): Promise<Buffer | 'untracked' | null> {
  const commit = commitAt(checkout, time)
  const entry = commit === undefined ? null : await checkout.entryAt(commit, path)
  if (entry === undefined) return 'untracked'
  return entry?.kind === 'file' ? unlessRefused(checkout.repository.blob(entry.oid)) : null
}
