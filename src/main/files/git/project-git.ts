import type { Head, RunCommit } from '../../../shared/commits.ts'
import { endOf, shortHash } from '../../../shared/format.ts'
import { GIT_BRANCH_FIELD } from '../../history/facts.ts'
import { startsTurn } from '../../history/nodes.ts'
import { resolvePath } from '../../history/paths.ts'
import type { HistoryTree } from '../../history/tree.ts'
import type { Host } from '../../io/host.ts'
import { Checkout } from '../../storage/git/worktree/checkout.ts'
import { localFolder } from '../authors/on-disk.ts'
import type { EventLog } from '../event-log.ts'
import type { Point } from '../point.ts'
import type { SnapshotFile } from '../snapshot.ts'
import { timeOfCalls } from './calls.ts'
import { CommittedFiles } from './committed-files.ts'
import { headAfter, type Moment, movesBefore } from './head.ts'
import { GitObservations } from './observations.ts'
import { type Run, type RunInGit, runInGit, timeOfRun } from './run-commits.ts'
import { isDuring } from './times.ts'

const MOST_COMMITS = 300

export interface GitSources {
  host: Host
  /** Where the project that the history recorded at `root` is now. Null if it cannot be on this machine. */
  folderOf(root: string | null): string | null
  /** The commits that were stored when the history was kept. */
  keptCommits(): RunCommit[]
}

export interface GitContext extends Omit<Run, 'history'> {
  tree: HistoryTree
  sources: GitSources | undefined
}

export class ProjectGit {
  /** The working tree that holds the project's folder. Null if the folder is gone, or is in no repository. */
  readonly checkout: Checkout | null
  /** Null where `checkout` is. */
  readonly files: CommittedFiles | null
  /** As `checkout`, but also the repository around a folder that is gone, such as a worktree inside its project. */
  readonly #nearest: Checkout | null
  readonly #context: GitContext
  #run: Promise<RunInGit> | undefined

  constructor(context: GitContext, folder: string | null) {
    this.#context = context
    const local = localFolder(folder)
    this.#nearest = folder === null ? null : Checkout.around(local ?? folder)
    this.checkout = local === null ? null : this.#nearest
    const host = context.sources?.host
    this.files = this.checkout && local !== null && host ? new CommittedFiles(this.checkout, local, host) : null
  }

  /** False once HEAD has moved since the repository was read. */
  get isCurrent(): boolean {
    return this.#nearest?.isCurrent ?? true
  }

  /** Oldest first. A fork's copies of its origin's steps made none. */
  async commits(): Promise<RunCommit[]> {
    const { tree, sources } = this.#context
    const found = (await this.#runInGit()).commits.map(({ commit }) => commit)
    const kept = sources?.keptCommits() ?? []
    const isSame = (a: RunCommit, b: RunCommit): boolean => a.hash.startsWith(b.hash) || b.hash.startsWith(a.hash)
    const all = [...kept, ...found.filter((commit) => !kept.some((each) => isSame(each, commit)))]
    const amendedBy = (commit: RunCommit): RunCommit => {
      const hash = commit.amendedBy ?? found.find((each) => isSame(each, commit))?.amendedBy
      return hash === undefined ? commit : { ...commit, amendedBy: hash }
    }
    return all
      .filter(({ node }) => tree.find(node) !== undefined && !tree.node(node).inherited)
      .sort((a, b) => tree.rowOf(a.node) - tree.rowOf(b.node))
      .map(amendedBy)
  }

  /** The run's commit that `hash` abbreviates, or that a rebase, a cherry-pick or a later amend turned into that one. */
  async commitNamed(hash: string): Promise<RunCommit | undefined> {
    const commits = await this.commits()
    const exact = commits.find((each) => each.hash.startsWith(hash) || hash.startsWith(each.hash))
    const checkout = this.#nearest
    const wanted = exact ? null : await checkout?.commit(hash)
    if (!checkout || !wanted || wanted.authorTime === null) return exact
    // Someone may have made a commit of their own in the same second.
    const isOriginal = checkout.moves.some(
      ({ to, message }) => to === wanted.oid && /^commit( \(initial\))?:/.test(message),
    )
    if (isOriginal) return undefined

    const { tree } = this.#context
    const sameAuthorTime: RunCommit[] = []
    for (const commit of commits) {
      const object = await checkout.commit(commit.hash)
      const row = tree.rowOf(commit.node)
      const step = timeOfCalls(tree.at(row), tree.nodes[row + 1])
      // The original may have been pruned. Its subject and the time of its step then have to match.
      const fitsStep = step !== null && isDuring(wanted.authorTime, step) && commit.subject === wanted.subject
      if (object ? object.authorTime === wanted.authorTime : fitsStep) sameAuthorTime.push(commit)
    }
    const current = sameAuthorTime.filter(({ amendedBy }) => amendedBy === undefined)
    return (
      sameAuthorTime.findLast(({ subject }) => subject === wanted.subject) ??
      (current.length === 1 ? current[0] : undefined)
    )
  }

  /** From the reflog, or else from what the history itself recorded. Null on a detached HEAD, or where it is unknown. */
  async branch(point: Point = 'end'): Promise<string | null> {
    const head = await this.headAt(point)
    if (head) return head.branch
    const { tree } = this.#context
    const last = typeof point === 'string' ? (point === 'end' ? tree.nodes.length - 1 : 0) : tree.rowOf(point[0])
    const commit = (await this.commits()).findLast(({ node, subagent }) => !subagent && tree.rowOf(node) <= last)
    const prompt = tree.nodes.findLastIndex((node, row) => row <= last && startsTurn(node))
    for (const row of last < 0 ? [] : [prompt, 0].filter((each) => each >= 0)) {
      if (commit && tree.rowOf(commit.node) > row) return commit.branch
      const { fields } = await tree.history.body(tree.at(row).id)
      const recorded = fields.find(({ name }) => name === GIT_BRANCH_FIELD)?.value
      if (recorded) return recorded === 'HEAD' ? null : recorded
    }
    return null
  }

  /** The commits that HEAD has moved to since the run began, newest first. */
  commitsSinceStart(): string[] {
    const { from } = timeOfRun(this.#context.tree.history)
    const moves = this.checkout?.moves.filter(({ time }) => isDuring(time, { from, to: Infinity })) ?? []
    return [...new Set(moves.map(({ to }) => to).reverse())].slice(0, MOST_COMMITS)
  }

  /** The file in the commit that was checked out at `point`. The folder may have held other work, so it is in doubt. */
  async asCommitted(point: Point, path: string): Promise<SnapshotFile | null> {
    const head = await this.headAt(point)
    const file = head && (await this.files?.file(head.commit, path))
    if (!head || !file) return null
    const reason = `As committed in ${shortHash(head.commit)}. The folder may have held uncommitted changes to it.`
    const node = typeof point === 'string' ? (this.#context.tree.nodes[0]?.id ?? '') : point[0]
    return { ...file, origin: 'committed', doubt: { seen: 'last', node, reason, isLikely: true } }
  }

  /** Only for the file history, whose event log is `log` and whose project is recorded at `root`. */
  async observations(log: EventLog, root: string): Promise<GitObservations | undefined> {
    const { files } = this
    const { to } = timeOfRun(this.#context.tree.history)
    if (!files || (files.checkout.moves[0]?.time ?? Infinity) > to) return undefined
    const first = (await this.headAt('start'))?.commit ?? []
    const { calls, commits } = await this.#runInGit()
    const later = [...calls.keys()].filter(({ time }) => time <= to).map((entry) => entry.to)
    return GitObservations.of(
      log,
      resolvePath(null, root),
      files,
      { calls, commits },
      [...new Set([first, later].flat())].slice(0, MOST_COMMITS),
    )
  }

  /**
   * Whether the folder was part of this repository when the run began. A folder that the user chose for a moved project
   * may instead be a fresh clone, or an empty folder for a restore.
   */
  async wasCheckedOutAtStart(): Promise<boolean> {
    const { files } = this
    const head = await this.headAt('start')
    if (!files || !head) return false
    return files.folder === files.checkout.top || (await files.entry(head.commit, '.'))?.kind === 'tree'
  }

  /** Null where it is not known: outside git, before the first commit, or once the reflog has expired. */
  async headAt(point: Point): Promise<Head | null> {
    const { checkout } = this
    const moment = this.#momentOf(point)
    if (!checkout || !moment) return null
    return headAfter(checkout, movesBefore(checkout, (await this.#runInGit()).calls, moment))
  }

  #runInGit(): Promise<RunInGit> {
    const { id, tree, subagents } = this.#context
    this.#run ??= runInGit({ id, history: tree.history, subagents }, this.#nearest)
    return this.#run
  }

  #momentOf(point: Point): Moment | null {
    const { tree } = this.#context
    if (typeof point === 'string') {
      const { from, to } = timeOfRun(tree.history)
      return from > to ? null : { time: point === 'start' ? from : to }
    }
    const row = tree.rowOf(point[0])
    const node = tree.at(row)
    const isDone = point[1] === 'after'
    const time = isDone ? endOf(node) : (timeOfCalls(node, tree.nodes[row + 1])?.from ?? node.time)
    return time === null ? null : { time, step: { node: node.id, isDone } }
  }
}
