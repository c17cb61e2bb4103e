export const THEMES = ['system', 'light', 'dark'] as const
export type Theme = (typeof THEMES)[number]

export const EXPORT_FORMATS = ['html', 'md', 'json'] as const
export type ExportFormat = (typeof EXPORT_FORMATS)[number]

export interface Preferences {
  places: string[]
  theme: Theme
  panes: Record<string, number>
  /** The user's home folder, to shorten paths with. */
  home: string
}

export interface ExportChoice {
  format: ExportFormat
  /** Only the branch through this node; null for the whole history. */
  branch: string | null
  maskSecrets: boolean
}

export interface Exported {
  path: string
  /** How many secrets were masked. */
  masked: number
}
