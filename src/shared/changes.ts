// What a history, or a part of it, changed in the files.
import type { DiffLine, FileDiff } from './diff.ts'
import { counted } from './format.ts'
import type { Change, Range, ShownNode } from './views.ts'

/** `turn` is that of the prompt at or before `node`. `node` is a prompt's turn, or any other node alone. */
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
  /** Lines. Where content is `missing`, those of the recorded edits. Null where nothing can be counted. */
  added: number | null
  removed: number | null
  /** Why there is no diff of the whole file. */
  missing?: string
  /** Signs that the diff is not just what happened. */
  notes: string[]
  /** What else could have changed it unseen, though nothing shows that it did. */
  doubt?: string
  doer?: keyof typeof AUTHOR_NOTES
  /** Whose it is: the project's, one outside the project, or the tool's own bookkeeping. */
  place: 'project' | 'outside' | 'harness'
}

/** A call that changed a file. `lines` are null where it does not state how. */
export interface StatedChange {
  label: string
  lines: DiffLine[] | null
}

/** The diff of a file, or else the calls that changed it. Either is made of parts that can be reverted alone. */
export type FileChanges = { diff: FileDiff; calls?: undefined } | { diff?: undefined; calls: StatedChange[] }

/** Of the user's files. */
export interface Counts {
  files: number
  added: number
  removed: number
  /** Some of the files changed in ways that are not counted. */
  isPartial: boolean
}

export interface ChangeList {
  title: string
  files: ChangedFile[]
  counts: Counts
  /** Those of the first files, so that they show at once. */
  first?: FileChanges[]
}

export interface RevertTarget {
  scope: Scope
  /** None means all. */
  files: string[]
  /** Of the one file, from 0: a hunk of its diff, or one of its calls. */
  part?: number
}

export function countsOf(files: readonly ChangedFile[]): Counts {
  const own = files.filter(({ place }) => place !== 'harness')
  return {
    files: own.length,
    added: own.reduce((sum, { added }) => sum + (added ?? 0), 0),
    removed: own.reduce((sum, { removed }) => sum + (removed ?? 0), 0),
    isPartial: own.some(({ missing }) => missing !== undefined),
  }
}

/** "3 files, +12 −4" */
export function describeCounts({ files, added, removed, isPartial }: Counts): string {
  const lines = `+${added.toLocaleString('en-US')} −${removed.toLocaleString('en-US')}`
  if (added + removed === 0) return counted(files, 'file')
  return `${counted(files, 'file')}, ${isPartial ? `${lines} as far as is recorded` : lines}`
}

export function mayHaveChanges({ kind, edits, tools, children }: ShownNode): boolean {
  return kind === 'prompt' || kind === 'version' || Boolean(edits || tools?.length || children?.length)
}
