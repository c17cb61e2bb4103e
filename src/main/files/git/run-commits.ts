// Finds the commits that the calls of a history and its subagents made.

import type { RunCommit } from '../../../shared/commits.ts'
import { unlessRefused } from '../../../shared/errors.ts'
import { endOf } from '../../../shared/format.ts'
import type { OpenHistory } from '../../history/history.ts'
import type { Checkout } from '../../storage/git/worktree/checkout.ts'
import { isAmend, isNewCommit, type ReflogEntry, subjectOf } from '../../storage/git/worktree/reflog.ts'
import type { Subagent, Subagents } from '../from-calls.ts'
import { type CallingTranscript, type ShellCall, shellCallsOf } from './calls.ts'
import { branchAfter, preciseTime } from './head.ts'
import { type Links, linkCalls } from './linking.ts'
import { GIT_PRECISION_MS, isDuring, mayHaveRunAt, type TimeSpan } from './times.ts'

/** The end of the bracket in `[main a1b2c3d] Subject`. Without a reflog, only a commit that was printed is found. */
const PRINTED_HASH = / [0-9a-f]{7,64}\] /

export interface Run {
  id: string
  history: OpenHistory
  subagents(): Promise<Subagents>
}

export interface MadeCommit {
  commit: RunCommit
  call: ShellCall
  /** `git commit` made it in the project's own working tree, and not to conclude a merge. */
  isPlainCommit: boolean
}

export interface RunInGit {
  /** Oldest first. */
  commits: MadeCommit[]
  /** The call behind each reflog entry that the run wrote. */
  calls: Links['entries']
}

export function timeOfRun({ graph: { nodes } }: OpenHistory): TimeSpan {
  let from = Infinity
  let to = 0
  for (const node of nodes) {
    from = Math.min(from, node.time ?? Infinity)
    to = Math.max(to, endOf(node) ?? 0)
  }
  return { from, to }
}

/** Leaves out a subagent that cannot be read. Its own history says why. */
async function* subagentsOf(
  history: OpenHistory,
  children: Subagents,
  isWanted: (child: Subagent) => boolean,
  startedBy?: string,
): AsyncGenerator<CallingTranscript> {
  const { nodes, head } = history.graph
  for (const [actor, subagent] of children) {
    const child = isWanted(subagent) ? await unlessRefused(subagent.open()) : null
    const node = child && (startedBy ?? nodes.find((each) => each.children?.includes(actor))?.id ?? head)
    if (!child || !node) continue
    yield { actor, history: child.history, startedBy: node }
    yield* subagentsOf(child.history, child.children, isWanted, node)
  }
}

/** The reflog of HEAD since `time`, and the commits that were made in other worktrees, which may be gone by now. */
function entriesSince(checkout: Checkout, time: number): { entries: ReflogEntry[]; branches: Map<string, string> } {
  const isRecent = (entry: ReflogEntry): boolean =>
    entry.time >= time || (entry.time + GIT_PRECISION_MS > time && (preciseTime(checkout, entry) ?? time) >= time)
  const entries = checkout.moves.filter(isRecent)
  const known = new Set(entries.filter(isNewCommit).map(({ to }) => to))
  const branches = new Map<string, string>()
  for (const { branch, entries: others } of checkout.otherReflogs(time - GIT_PRECISION_MS)) {
    for (const entry of others.filter((each) => isRecent(each) && isNewCommit(each))) {
      if (branch !== null) branches.set(entry.to, branch)
      if (!known.has(entry.to)) entries.push(entry)
      known.add(entry.to)
    }
  }
  return { entries: entries.sort((a, b) => a.time - b.time), branches }
}

/**
 * `replaced` has each commit that a reflog has, with the hash that it amended or null. Without a reflog, an amend is
 * taken to replace the run's previous commit on that branch.
 */
function markAmended(commits: readonly MadeCommit[], replaced: ReadonlyMap<RunCommit, string | null>): void {
  for (const [index, { commit, call }] of commits.entries()) {
    const amends = call.git.some(({ action, args }) => action === 'commit' && args.includes('--amend'))
    const isLastOfCall = commits[index + 1]?.call !== call
    const previous = commits[index - 1]?.commit
    const logged = commits.find((each) => each.commit.hash === replaced.get(commit))?.commit
    const guessed = amends && isLastOfCall && previous?.branch === commit.branch ? previous : undefined
    const amended = replaced.has(commit) ? logged : guessed
    if (amended) amended.amendedBy = commit.hash
  }
}

export async function runInGit(run: Run, checkout: Checkout | null): Promise<RunInGit> {
  const { from, to } = timeOfRun(run.history)
  const { entries, branches } = checkout ? entriesSince(checkout, from) : { entries: [], branches: new Map() }
  const isWanted = (start: number, end: number): boolean =>
    entries.some((entry) => isDuring(entry.time, { from: start, to: end }))
  const calls = await shellCallsOf({ actor: run.id, history: run.history }, isWanted)
  let links = linkCalls(entries, calls)

  const hasReflog = (checkout?.moves[0]?.time ?? Infinity) <= to
  const unexplained = entries.filter((entry) => !links.entries.has(entry) && mayHaveRunAt(entry.time, from, to))
  const mayHaveCommitted = (child: Subagent): boolean =>
    !hasReflog
      ? (child.mayHaveText?.(PRINTED_HASH) ?? true)
      : unexplained.some((entry) => isDuring(entry.time, { from: child.from ?? 0, to: child.to ?? Infinity }))
  if (!hasReflog || unexplained.length > 0) {
    for await (const transcript of subagentsOf(run.history, await run.subagents(), mayHaveCommitted))
      calls.push(...(await shellCallsOf(transcript, isWanted)))
    calls.sort((a, b) => a.from - b.from)
    links = linkCalls(entries, calls)
  }

  const commits: MadeCommit[] = []
  const replaced = new Map<RunCommit, string | null>()
  function add(call: ShellCall, facts: Omit<RunCommit, 'node'>, isPlainCommit = false): RunCommit {
    const { hash, subject, branch } = facts
    const commit = { hash, subject, node: call.node, branch, ...(call.actor !== run.id && { subagent: call.actor }) }
    commits.push({ commit, call, isPlainCommit })
    return commit
  }
  for (const entry of entries.filter(isNewCommit)) {
    const call = links.entries.get(entry)
    if (!call || !checkout) continue
    const position = checkout.moves.indexOf(entry)
    const printed = call.printed.find(({ hash }) => entry.to.startsWith(hash))
    const logged = position < 0 ? (branches.get(entry.to) ?? null) : branchAfter(checkout, position + 1)
    const subject = (await checkout.commit(entry.to))?.subject ?? subjectOf(entry)
    const isPlainCommit = position >= 0 && /^commit( \((amend|initial)\))?:/.test(entry.message)
    const commit = add(call, { hash: entry.to, subject, branch: printed ? printed.branch : logged }, isPlainCommit)
    replaced.set(commit, isAmend(entry) ? entry.from : null)
  }
  for (const { commit, call } of links.printed)
    add(call, { ...commit, hash: (await checkout?.commit(commit.hash))?.oid ?? commit.hash })
  commits.sort((a, b) => calls.indexOf(a.call) - calls.indexOf(b.call))
  markAmended(commits, replaced)
  return { commits, calls: links.entries }
}
