// What git knows of a run: its commits, its branch, and what of it is not committed.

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

/** What was checked out in a working tree. */
export interface Head {
  commit: string
  /** Null on a detached HEAD. */
  branch: string | null
}
