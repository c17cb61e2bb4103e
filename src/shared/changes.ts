// What a history, or a part of it, changed in the files.

import type { BlindSpot } from './blind-spots.ts'
import type { DiffLine, FileDiff } from './diff.ts'
import { counted } from './format.ts'
import type { ConflictChoice } from './restore.ts'
import type { Change, Range, ShownNode } from './views.ts'

/**
 * The part of a history whose changes are wanted. `turn` is the turn of the prompt at or before `node`. The scope
 * `node` means the whole turn if the node is a prompt, and otherwise that node alone.
 */
export type Scope =
  | { of: 'history' }
  | { of: 'turn' | 'step' | 'node'; node: string }
  | { of: 'range'; range: Range }
  /** A commit of the run, and the step that made it. */
  | { of: 'commit'; hash: string; node: string }
  /** Everything on the history's current branch that does not lead up to `node`. */
  | { of: 'since'; node: string }

/**
 * Who made a change. `other` is a call of another step, subagent or session. `either` is unclear between this agent
 * and another in the same folder.
 */
export type Author = 'agent' | 'outside' | 'other' | 'git' | 'unclear' | 'either'

export interface ChangedFile {
  path: string
  change: Change | 'renamed'
  /** The path that a renamed file had. */
  from?: string
  /**
   * Counts of lines. If the content is `missing`, they count the recorded edits, and if the `doer` is `both`, the agent's
   * part. Null if nothing can be counted.
   */
  added: number | null
  removed: number | null
  /** Why there is no diff of the whole file. */
  missing?: string
  /** Warnings that the diff may differ from what really happened. */
  notes: string[]
  /** Names something that could have changed the file without being recorded, though nothing shows that it did. */
  doubt?: string
  /** Absent where only the agent changed the file. `both` is the agent and any other author. `notes` says more. */
  doer?: Exclude<Author, 'agent'> | 'both'
  /** Git ignores the file now, or did during the history. Set only for the window, which folds its diff. */
  isIgnored?: boolean
  /** Whether the file is in the project, outside it, or one of the agent tool's own bookkeeping files. */
  place: 'project' | 'outside' | 'harness'
}

/** A tool call that changed a file. `lines` is null if the call does not record what it changed. */
export interface StatedChange {
  label: string
  lines: DiffLine[] | null
}

/** The diff of a file, or else the calls that changed it. Either is made of parts that can be reverted alone. */
export type FileChanges = { diff: FileDiff; calls?: undefined } | { diff?: undefined; calls: StatedChange[] }

/** Totals for the files that the agent changed. The agent tool's own bookkeeping files are not counted. */
export interface ChangeCounts {
  files: number
  added: number
  removed: number
  /** Some of the files changed in ways that are not counted. */
  isPartial: boolean
  /** The agent may have changed more files than these. */
  hasBlindSpots: boolean
}

export interface ChangeList {
  title: string
  files: ChangedFile[]
  counts: ChangeCounts
  blindSpots: BlindSpot[]
  /** The files are those of a commit. Without its objects, a commit's scope lists the steps that led to it instead. */
  isCommit?: boolean
  /** The diffs of the first few `files`, sent with the list so that they show without another request. */
  first?: FileChanges[]
}

/** A changed file that on disk no longer has its change, or some parts of it. */
export interface Reverted {
  path: string
  isWhole: boolean
  /** The hunks or tool calls that are gone, counted from 0. */
  parts: number[]
}

export interface RevertTarget {
  scope: Scope
  /** The files to revert. An empty list means all of them. */
  files: string[]
  /** Reverts only one hunk, or one tool call, of the single file in `files`. Counted from 0. */
  part?: number
  choices?: ConflictChoice[]
}

export const isAgents = ({ doer }: Pick<ChangedFile, 'doer'>): boolean => doer === undefined || doer === 'both'

/** The agent surely had no part in the change, so a patch or an export only names the file. */
export const isByOthers = ({ doer }: Pick<ChangedFile, 'doer'>): boolean =>
  doer === 'outside' || doer === 'other' || doer === 'git'

export function countsOf(files: readonly ChangedFile[], blindSpots: readonly BlindSpot[] = []): ChangeCounts {
  const own = files.filter((file) => file.place !== 'harness' && isAgents(file))
  return {
    files: own.length,
    added: own.reduce((sum, { added }) => sum + (added ?? 0), 0),
    removed: own.reduce((sum, { removed }) => sum + (removed ?? 0), 0),
    isPartial: own.some(({ missing }) => missing !== undefined),
    hasBlindSpots: blindSpots.length > 0 || files.some(({ doer }) => doer === 'unclear' || doer === 'either'),
  }
}

/** "3 files, +12 −4" */
export function describeCounts({ files, added, removed, isPartial, hasBlindSpots }: ChangeCounts): string {
  const lines = `+${added.toLocaleString('en-US')} −${removed.toLocaleString('en-US')}`
  const total = added + removed === 0 ? counted(files, 'file') : `${counted(files, 'file')}, ${lines}`
  return hasBlindSpots || (isPartial && added + removed > 0) ? `${total} (may be incomplete)` : total
}

export function mayHaveChanges({ kind, edits, tools, children }: ShownNode): boolean {
  return kind === 'prompt' || kind === 'version' || Boolean(edits || tools?.length || children?.length)
}
