// What a history, or a part of it, changed in the files.
import type { DiffLine, FileDiff } from './diff.ts'
import { counted } from './format.ts'
import type { Change, Range, ShownNode } from './views.ts'

/**
 * The part of a history whose changes are wanted. `turn` is the turn of the prompt at or before `node`. The scope
 * `node` means the whole turn if the node is a prompt, and otherwise that node alone.
 */
export type Scope = { of: 'history' } | { of: 'turn' | 'step' | 'node'; node: string } | { of: 'range'; range: Range }

/** Who changed a file, where a recording shows that it was not just the agent. */
export const AUTHOR_NOTES = {
  outside: 'It was changed outside the agent’s calls.',
  both: 'Part of this change was made outside the agent’s calls.',
  either: 'Another agent had a call running in the same folder, so the change may be either’s.',
} as const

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
  doer?: keyof typeof AUTHOR_NOTES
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

/** Totals for the user's files. The agent tool's own bookkeeping files are not counted. */
export interface ChangeCounts {
  files: number
  added: number
  removed: number
  /** Some of the files changed in ways that are not counted. */
  isPartial: boolean
}

export interface ChangeList {
  title: string
  files: ChangedFile[]
  counts: ChangeCounts
  /** The diffs of the first few `files`, sent with the list so that they show without another request. */
  first?: FileChanges[]
}

export interface RevertTarget {
  scope: Scope
  /** The files to revert. An empty list means all of them. */
  files: string[]
  /** Reverts only one hunk, or one tool call, of the single file in `files`. Counted from 0. */
  part?: number
}

export function countsOf(files: readonly ChangedFile[]): ChangeCounts {
  const own = files.filter(({ place }) => place !== 'harness')
  return {
    files: own.length,
    added: own.reduce((sum, { added }) => sum + (added ?? 0), 0),
    removed: own.reduce((sum, { removed }) => sum + (removed ?? 0), 0),
    isPartial: own.some(({ missing }) => missing !== undefined),
  }
}

/** "3 files, +12 −4" */
export function describeCounts({ files, added, removed, isPartial }: ChangeCounts): string {
  const lines = `+${added.toLocaleString('en-US')} −${removed.toLocaleString('en-US')}`
  if (added + removed === 0) return counted(files, 'file')
  return `${counted(files, 'file')}, ${isPartial ? `${lines} as far as is recorded` : lines}`
}

export function mayHaveChanges({ kind, edits, tools, children }: ShownNode): boolean {
  return kind === 'prompt' || kind === 'version' || Boolean(edits || tools?.length || children?.length)
}
