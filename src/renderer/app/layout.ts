// Which tab of each pane is showing, and which dialog is open.
import { create } from 'zustand'

export type DialogName = 'palette' | 'shortcuts' | 'goTo' | 'export' | 'pastRestores' | 'recorder' | 'request'

export interface Layout {
  sidebar: 'library' | 'search'
  /** Changes takes the inspector's room too. */
  steps: 'graph' | 'conversation' | 'changes'
  inspector: 'detail' | 'files' | 'stderr' | 'raw' | 'problems'
  dialog: DialogName | null
}

export const useLayout = create<Layout>(() => ({
  sidebar: 'library',
  steps: 'graph',
  inspector: 'detail',
  dialog: null,
}))

export function show(change: Partial<Layout>): void {
  useLayout.setState(({ steps }) => ({ steps: change.inspector && steps === 'changes' ? 'graph' : steps, ...change }))
}

export function closeDialog(): void {
  show({ dialog: null })
}
