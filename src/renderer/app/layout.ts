// Which tab of each pane is showing, and which dialog is open.
import { create } from 'zustand'
import { usePanes } from './panes.ts'

export type DialogName =
  'palette' | 'shortcuts' | 'goTo' | 'export' | 'pastRestores' | 'recorder' | 'request' | 'notes' | 'forget'

export const STEP_VIEWS = ['graph', 'conversation', 'changes'] as const
export const INSPECTOR_TABS = ['detail', 'files', 'stderr', 'raw', 'problems'] as const

export interface Layout {
  sidebar: 'library' | 'search'
  /** The tab of the main pane. The Changes tab also covers the inspector. */
  steps: (typeof STEP_VIEWS)[number]
  inspector: (typeof INSPECTOR_TABS)[number]
  dialog: DialogName | null
}

export const useLayout = create<Layout>(() => ({
  sidebar: 'library',
  steps: 'graph',
  inspector: 'detail',
  dialog: null,
}))

export function show(change: Partial<Layout>): void {
  if (change.sidebar) usePanes.setState({ sidebar: true })
  if (change.inspector) usePanes.setState({ inspector: true })
  useLayout.setState(({ steps }) => ({ steps: change.inspector && steps === 'changes' ? 'graph' : steps, ...change }))
}

export function closeDialog(): void {
  show({ dialog: null })
}
