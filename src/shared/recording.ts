// The recorder, as the window and the commands show it.
import type { DiffLine } from './diff.ts'
import { counted } from './format.ts'

export interface RecorderLimits {
  days: number
  gigabytes: number
}

export interface ToolStatus {
  source: string
  name: string
  /** The settings file that holds, or would hold, the tool's hooks. */
  settings: string
  /** The tool's own folder exists. */
  isPresent: boolean
  isOn: boolean
  /** When a hook last took a snapshot. */
  lastWorked: number | null
  /** Set if the tool's most recent hook failed to take a snapshot. */
  lastGap: { time: number; project: string; reason: string } | null
  notes: string[]
}

export interface RecorderStatus {
  tools: ToolStatus[]
  projects: number
  recordings: number
  snapshots: number
  bytes: number
  limits: RecorderLimits
}

/** What turning the recorder on or off would do to one file. */
export interface SettingsChange {
  source: string
  name: string
  path: string
  /** Only the lines that change, because the rest of the settings may hold secrets. */
  lines: DiffLine[]
  /** Why the file must be left alone. */
  refusal: string | null
  notes: string[]
}

/** How much of one history was recorded. */
export interface Coverage {
  snapshots: number
  /** Some snapshots are matched to steps by time alone. */
  isByTime: boolean
  /** What a call named for deletion, moving or overwriting, and the recorder did not save before it. */
  skipped: { path: string; reason: string }[]
  /**
   * The calls that can write files but have no snapshot after them. `node` may be an alias, or a node of a child
   * history.
   */
  gaps: { node: string; label: string; reason: string }[]
  /** Another recorded agent worked in the same folder at the same time. */
  isShared: boolean
}

export const describeUnrecorded = (cause: string): string =>
  `The recorder was on, but took no snapshots of this history. ${cause}`

export function describeCoverage({ snapshots, isByTime, gaps, skipped, isShared }: Coverage): string {
  return [
    `The recorder took ${counted(snapshots, 'snapshot')} of the project${isByTime ? ', matched to steps by time' : ''}.`,
    gaps.length > 0 && `It missed ${counted(gaps.length, 'call')} that may have changed files.`,
    skipped.length > 0 && `It did not save ${counted(skipped.length, 'path')} that a call was about to change.`,
    isShared && 'Another agent worked in the same folder, so either agent may have made a change.',
  ]
    .filter(Boolean)
    .join(' ')
}
