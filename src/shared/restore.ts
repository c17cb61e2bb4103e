import { type BlindSpot, describeBlindSpots } from './blind-spots.ts'
import type { Origin } from './model.ts'

export type RestoreAction = 'create' | 'replace' | 'delete' | 'unchanged'

/** Keep what is on disk, take the reverted side, or write both between conflict markers. */
export const RESOLUTIONS = ['keep', 'revert', 'markers'] as const
export type Resolution = (typeof RESOLUTIONS)[number]

/** Without `number` it is for all of a file's conflicts, and without `path` for every file. The narrowest one applies. */
export interface ConflictChoice {
  path?: string
  number?: number
  resolution: Resolution
}

/** Lines that a revert would change, and that later work changed too. */
export interface Conflict {
  /** Counted from 1 in each file. */
  number: number
  /** `file` and `binary` are about the whole file. The sides of a binary conflict are empty. */
  kind: 'lines' | 'file' | 'binary'
  /** The line number in the current file, if it is known. */
  line: number | null
  now: string
  /** The lines as the original change left them. */
  left: string
  /** The lines as the revert would write them. */
  reverted: string
  /** The resolutions that are possible here. */
  choices: Resolution[]
  /** Null while it is unresolved. */
  resolution: Resolution | null
}

export interface PlannedFile {
  /** The path as it is spelled in the snapshot. */
  path: string
  /** The absolute path on disk. */
  target: string
  action: RestoreAction
  origin: Origin
  /**
   * Whether the file is selected by default. A refused file stays selected, so that the user must choose to leave it
   * out, unless it is `blocked`.
   */
  selected: boolean
  /** Why the file cannot be written. */
  refusal: string | null
  /** Why the plan goes on without this file, although it was meant to be written: what is in its way. */
  blocked?: string
  warnings: string[]
  conflicts?: Conflict[]
}

export interface RestorePlan {
  title: string
  root: string | null
  files: PlannedFile[]
  /** The files that cannot be put back, since their content at that moment is not known. They are left alone. */
  unknown: { path: string; reason: string }[]
  /** The calls whose effects the plan may not take back in full. */
  blindSpots: BlindSpot[]
  warnings: string[]
}

/** What a plan that wrote the files `chosen` has not put back: one line for each file and each blind spot. */
export function describeLeftAlone({ files, unknown, blindSpots }: RestorePlan, chosen: ReadonlySet<string>): string[] {
  const skipped = files.filter(
    ({ path, action, warnings }) => !chosen.has(path) && action !== 'unchanged' && warnings.length > 0,
  )
  return [
    ...describeBlindSpots(blindSpots),
    ...skipped.map(({ path, warnings }) => `${path}: ${warnings[0]}`),
    ...unknown.map(({ path, reason }) => `${path}: ${reason}`),
  ]
}

export interface RestoreResult {
  /** Null when nothing had to change. */
  id: string | null
  /** The targets that were created, replaced or deleted. */
  changed: string[]
  /** The files that were meant to be written, but were blocked or refused. Absent if there are none. */
  notDone?: { path: string; reason: string }[]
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
