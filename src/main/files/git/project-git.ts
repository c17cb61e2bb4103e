// What the project's repository knows of a history. It is read with Backtrail's own reader, and git is never run.
import { resolve } from 'node:path'
import type { Head, RunCommit } from '../../../shared/commits.ts'
import { endOf } from '../../../shared/format.ts'
import type { HistoryTree } from '../../history/tree.ts'
import { Checkout } from '../../storage/git/worktree/checkout.ts'
import { Commits } from '../authors/committed.ts'
import { localFolder } from '../authors/on-disk.ts'
import type { Point } from '../point.ts'
import { timeOfCalls } from './calls.ts'
import { headAfter, type Moment, movesBefore } from './head.ts'
import { type Run, type RunInGit, runInGit, timeOfRun } from './run-commits.ts'

export interface GitContext extends Omit<Run, 'history'> {
  tree: HistoryTree
}

export class ProjectGit {
  /** The working tree that holds the project's folder. Null if the folder is gone, or is in no repository. */
  readonly checkout: Checkout | null
  /** As `checkout`, but also the repository around a folder that is gone, such as a worktree inside its project. */
  readonly #nearest: Checkout | null
  readonly #folder: string | null
  readonly #context: GitContext
  readonly #stamp: string | undefined
  readonly #contents: Commits
  #run: Promise<RunInGit> | undefined

  constructor(context: GitContext, folder: string | null) {
    this.#context = context
    this.#folder = localFolder(folder)
    this.#nearest = folder === null ? null : Checkout.around(this.#folder ?? folder)
    this.checkout = this.#folder === null ? null : this.#nearest
    this.#stamp = this.#nearest?.stamp
    this.#contents = new Commits(this.#folder)
  }

  /** False once HEAD has moved since the repository was read. */
  get isCurrent(): boolean {
    return this.#nearest?.stamp === this.#stamp
  }

  /** Oldest first. A fork's copies of its origin's steps made none. */
  async commits(): Promise<RunCommit[]> {
    const { tree } = this.#context
    const commits = (await this.#runInGit()).commits.map(({ commit }) => commit)
    return commits.filter(({ node }) => !tree.node(node).inherited)
  }

  /** Null where it is not known: outside git, before the first commit, or once the reflog has expired. */
  async headAt(point: Point): Promise<Head | null> {
    const { checkout } = this
    const moment = this.#momentOf(point)
    if (!checkout || !moment) return null
    return headAfter(checkout, movesBefore(checkout, (await this.#runInGit()).calls, moment))
  }

  /**
   * Whether a commit that was checked out has these bytes at `path`, which is absolute or relative to the project. Null
   * where there is no repository to ask.
   */
  async everHad(path: string, bytes: Buffer): Promise<boolean | null> {
    return this.checkout && this.#contents.hold(resolve(this.#folder as string, path), bytes)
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
