// "Try again from here": a new working folder with the files of a moment, in which the conversation continues.

export interface UnknownPath {
  /** Relative to the new folder. A folder ends in a slash. */
  path: string
  reason: string
}

export interface ForkPlan {
  /** The moment in words, such as `before “Fix the total”`. */
  moment: string
  folder: string
  /** Both are null for a plain folder. */
  branch: string | null
  commit: string | null
  /** The number of files that are written. */
  files: number
  /** The files that are left out, or may not be as they were at that moment. */
  unknown: UnknownPath[]
  /** The name of the agent, such as "Claude Code". */
  agent: string
  /** The prompt that the fork is just before. */
  prompt: string | null
  /** Why the conversation cannot be continued, so that there are only the files and a summary. */
  whyNoConversation: string | null
  /** The agent's own program that is run to fork the conversation. */
  runs: string | null
  warnings: string[]
}

/** A fork that Backtrail made, and that has not been removed. */
export interface Fork {
  id: string
  createdAt: number
  origin: ForkOrigin
  folder: string
  branch: string | null
  /** The shell line that continues the conversation. More arguments can follow it. */
  command: string | null
  /** The path of a masked Markdown summary of the conversation so far, if it is still kept. */
  summary: string | null
  /** A sentence for the first prompt. Without it, an agent tends to go on editing the paths that it has seen. */
  folderNote: string | null
}

export interface ForkOrigin {
  source: string
  id: string
  /** The prompt that the fork is just before, or the step that it is just after. */
  node: string
}

export type MadeFork = Fork & Pick<ForkPlan, 'unknown' | 'whyNoConversation'>

export interface RemovalPlan {
  folder: string
  /** The files that were added or changed in the fork, and that no commit on its branch holds. An ignored folder is one path. */
  unsaved: string[]
  /** The fork is on a detached HEAD at this commit, which no branch may hold. */
  detachedAt: string | null
  /** The fork's branch, if it still exists. One that has moved is kept. */
  branch: { name: string; isKept: boolean } | null
}

export const losesWork = ({ unsaved, detachedAt }: RemovalPlan): boolean => unsaved.length > 0 || detachedAt !== null

export interface AttemptDifference {
  path: string
  /** What the new attempt has, compared with the first. */
  change: 'added' | 'deleted' | 'modified'
  /** Null for a file that cannot be compared by lines. */
  added: number | null
  removed: number | null
}

/** The files at the end of the first attempt against those at the end of a new one. */
export interface AttemptComparison {
  files: AttemptDifference[]
  /** The files that are not known at the end of one of the two, and so are not compared. */
  unknown: UnknownPath[]
}
