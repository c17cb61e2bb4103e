import type { StepAddress } from './links.ts'
import type { Range } from './views.ts'

export const THEMES = ['system', 'light', 'dark'] as const
export type Theme = (typeof THEMES)[number]

export const EXPORT_FORMATS = ['html', 'md', 'json'] as const
export type ExportFormat = (typeof EXPORT_FORMATS)[number]

/**
 * What the window showed when it was last closed. The renderer defines the names of pages and tabs, and ignores those
 * that it does not know.
 */
export interface LastView {
  /** `key` distinguishes two copies of the same history. */
  step?: StepAddress & { key?: string }
  page?: string
  steps?: string
  inspector?: string
}

/** The view options that survive a restart. The renderer defines the values, and ignores those that it does not know. */
export interface ViewOptions {
  hiddenPanes?: string[]
  diffLayout?: string
  speed?: number
  /** The library's filters. */
  source?: string
  status?: string
}

export const SWITCHES = [
  'muted',
  'byTime',
  'brief',
  'outline',
  'lanes',
  'costs',
  'times',
  'details',
  'raw',
  'exampleHintSeen',
] as const
export type SwitchName = (typeof SWITCHES)[number]

/** Which records the user has seen. A history counts as seen if its last record is no later than its time here. */
export interface SeenTimes {
  /** The time that applies to every history. */
  upTo: number
  /** When the window first ran. A run that was complete by then is not unread. */
  since?: number
  /** Later times for individual histories, keyed by source and id. */
  histories: Record<string, number>
}

export interface Preferences {
  switches: Partial<Record<SwitchName, boolean>>
  viewOptions: ViewOptions
  seen: SeenTimes
  /** The ids of the findings that the user dismissed, keyed by each history's source and id. */
  dismissed: Record<string, string[]>
  places: string[]
  theme: Theme
  panes: Record<string, number>
  /** The user's home folder, to shorten paths with. */
  home: string
  /** Empty when the window was started to open something else. */
  lastView: LastView
}

export interface ExportChoice {
  format: ExportFormat
  /** Only the branch through this node; null for the whole history. */
  branch: string | null
  /** Exports only this range, instead of `branch`. */
  range?: Range
  /** Leaves out the child histories, which HTML and Markdown otherwise hold. */
  withoutChildren?: boolean
  maskSecrets: boolean
}

export interface Exported {
  path: string
  /** How many secrets were masked. */
  masked: number
}
