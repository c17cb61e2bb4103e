// What a history, or a part of it, changed in the files.

import type { DiffLine, FileDiff } from './diff.ts'
import { counted } from './format.ts'
import type { ConflictChoice } from './restore.ts'
import type { Change, Range, ShownNode } from './views.ts'

/**
 * The part of a history whose changes are wanted. `turn` is the turn of the prompt at or before `node`. The scope
 * `node` means the whole turn if the node is a prompt, and otherwise that node alone.
 */
export type Scope = { of: 'history' } | { of: 'turn' | 'step' | 'node'; node: string } | { of: 'range'; range: Range }

/**
 * Who made a change. `other` is a call of another step, subagent or session. `either` is unclear between this agent
 * and another in the same folder.
 */
export type Author = 'agent' | 'outside' | 'other' | 'git' | 'unclear' | 'either'

export const BLIND_SPOT_REASONS = {
  anywhere: 'It can change any file, and no snapshot shows which.',
  named: 'What it did there is not recorded.',
  ignored: 'That is ignored, so its content is not recorded.',
  outside: 'That lies outside the project, so its content is not recorded.',
  lost: 'That folder is gone, and its content was not recorded.',
} as const

/** Calls whose effects on files are not fully known. Equal calls make one entry. */
export interface BlindSpot {
  /** The first of `nodes`. */
  node: string
  /** One for each call. A subagent's call gives a node of that subagent. */
  nodes: string[]
  label: string
  reason: string
  /** The files, folders or globs concerned. Empty where it may be any file. */
  paths: string[]
}

export interface ChangedFile {
  path: string
  change: Change | 'renamed'
  /** The path that a renamed file had. */
  from?: string
  /** Counts of lines. If the content is `missing`, they count the recorded edits. Null if nothing can be counted. */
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
  /** The diffs of the first few `files`, sent with the list so that they show without another request. */
  first?: FileChanges[]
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
  return hasBlindSpots || (isPartial && added + removed > 0) ? `${total} as far as is recorded` : total
}

const MOST_LABELS = 3

/** One sentence for each entry with paths, and one for all the calls that can change any file. */
export function describeBlindSpots(spots: readonly BlindSpot[]): string[] {
  const labelOf = ({ label, nodes }: BlindSpot): string =>
    `“${label}”${nodes.length > 1 ? ` (${nodes.length} times)` : ''}`
  const named = spots.filter(({ paths }) => paths.length > 0)
  const lines = named.map((spot) => `${labelOf(spot)} may have changed ${spot.paths.join(', ')}. ${spot.reason}`)
  const anywhere = spots.filter(({ paths }) => paths.length === 0)
  if (anywhere.length === 0) return lines
  const more = anywhere.slice(MOST_LABELS).reduce((sum, { nodes }) => sum + nodes.length, 0)
  const labels = [...anywhere.slice(0, MOST_LABELS).map(labelOf), ...(more > 0 ? [counted(more, 'more call')] : [])]
  return [
    ...lines,
    `${new Intl.ListFormat('en').format(labels)} may have changed other files. No snapshot shows which.`,
  ]
}

export function mayHaveChanges({ kind, edits, tools, children }: ShownNode): boolean {
  return kind === 'prompt' || kind === 'version' || Boolean(edits || tools?.length || children?.length)
}
