import type { Origin } from './model.ts'

export type RestoreAction = 'create' | 'replace' | 'delete' | 'unchanged'

/** Lines that a revert would change, and that later work changed too. */
export interface Conflict {
  /** In the file as it is now, where that is known. */
  line: number | null
  now: string
  /** As the change left them. */
  left: string
  /** As the revert would have them. */
  reverted: string
}

export interface PlannedFile {
  /** As the snapshot names it. */
  path: string
  /** Absolute. */
  target: string
  action: RestoreAction
  origin: Origin
  /** Ticked by default. A refused file stays ticked, so that leaving it out is the user's choice. */
  selected: boolean
  /** Why it cannot be written. */
  refusal: string | null
  warnings: string[]
  conflicts?: Conflict[]
}

export interface RestorePlan {
  title: string
  root: string | null
  files: PlannedFile[]
  /** The files that cannot be put back, since their content at that moment is not known. They are left alone. */
  unknown: { path: string; reason: string }[]
  warnings: string[]
}

export interface RestoreResult {
  /** Null when nothing had to change. */
  id: string | null
  /** The targets that were created, replaced or deleted. */
  changed: string[]
}

export interface PastRestore {
  id: string
  title: string
  time: number
  root: string | null
  files: number
  state: 'done' | 'unfinished' | 'undone'
  /** The id of the restore that this one reverts. */
  undoes: string | null
}
