import type { StepAddress } from './links.ts'
import type { Range } from './views.ts'

export const THEMES = ['system', 'light', 'dark'] as const
export type Theme = (typeof THEMES)[number]

export const EXPORT_FORMATS = ['html', 'md', 'json'] as const
export type ExportFormat = (typeof EXPORT_FORMATS)[number]

/** Where the window was. The names are the window's own, and one that it does not know is passed over. */
export interface LeftView {
  /** `key` tells two copies of a history apart. */
  step?: StepAddress & { key?: string }
  page?: string
  steps?: string
  inspector?: string
}

export const SWITCHES = ['muted', 'byTime', 'brief', 'outline'] as const
export type SwitchName = (typeof SWITCHES)[number]

/** How far the user has looked at histories, by the times of their last records. */
export interface Seen {
  /** Holds for all. */
  upTo: number
  /** By source and id, for those that go further. */
  histories: Record<string, number>
}

export interface Preferences {
  switches: Partial<Record<SwitchName, boolean>>
  seen: Seen
  places: string[]
  theme: Theme
  panes: Record<string, number>
  /** The user's home folder, to shorten paths with. */
  home: string
  /** Empty when the window was started to open something else. */
  left: LeftView
}

export interface ExportChoice {
  format: ExportFormat
  /** Only the branch through this node; null for the whole history. */
  branch: string | null
  /** Only this stretch, in place of `branch`. */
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
