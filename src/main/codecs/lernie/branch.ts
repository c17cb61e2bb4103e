// What an agent's branch says happened between one step's commit and the next.
import type { Commit, Repository } from '../../storage/git/repository.ts'
import { AGENT_ID } from './layout.ts'

const TRANSCRIPT = /^transcript \d+: (.+) \[\S+\]$/
const COMPACTION = /^compaction (?:base|merge) \[(\S+)\]/
const DISPATCH = /^(?:step \d+: dispatch|dispatch: (.+)) \[(\S+)\]$/

export interface BranchSegment {
  /** The commit after the earlier step's tools had run, or the one that the agent started from. */
  settled: string
  /** The commits that delivered messages since then, oldest first. */
  deliveries: { from: string; commit: string }[]
  compaction: { compactor: string; commit: Commit } | null
}

/** Returns the agent's role if `commit` is the one that started the agent, and otherwise null. */
export function dispatchedRole({ subject }: Commit, id: string): string | null {
  const [, role = 'worker', agent] = DISPATCH.exec(subject) ?? []
  return agent === id ? role : null
}

/** A compaction or a retarget rewrites the branch, and then `from` is not an ancestor of `to`. */
export async function segmentBetween(
  repository: Repository,
  id: string,
  from: string | null,
  to: string,
): Promise<BranchSegment> {
  const deliveries: BranchSegment['deliveries'] = []
  let settled: string | undefined
  let compaction: BranchSegment['compaction'] = null
  for await (const commit of repository.ancestry(to)) {
    const compactor = COMPACTION.exec(commit.subject)?.[1]
    if (compactor && commit.oid !== from) compaction = { compactor, commit }
    if (commit.oid === from || commit.subject.startsWith('compaction base') || dispatchedRole(commit, id)) {
      settled ??= commit.oid
      break
    }
    const origin = TRANSCRIPT.exec(commit.subject)?.[1]
    if (settled || !origin) continue
    if (origin === 'user' || AGENT_ID.test(origin)) deliveries.unshift({ from: origin, commit: commit.oid })
    else settled = commit.oid
  }
  return { settled: settled ?? to, deliveries, compaction }
}

/** The hash of a commit's `summary/`, which each compaction changes. */
export async function summariesAt(repository: Repository, commit: string): Promise<string | undefined> {
  return (await repository.folder(commit)).find(({ name }) => name === 'summary')?.oid
}
