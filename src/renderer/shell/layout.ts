// Which view and which tab of the inspector are showing, and which dialog is open.
import { create } from 'zustand'
import { togglePane, usePanes } from './panes.ts'

export type DialogName =
  | 'palette'
  | 'shortcuts'
  | 'goTo'
  | 'about'
  | 'export'
  | 'interruptedRestores'
  | 'request'
  | 'notes'
  | 'comments'
  | 'forget'

export const VIEWS = ['graph', 'conversation', 'changes', 'files'] as const
export type ViewName = (typeof VIEWS)[number]

export const INSPECTOR_TABS = ['step', 'stderr', 'problems'] as const
export type InspectorTab = (typeof INSPECTOR_TABS)[number]

export interface Layout {
  view: ViewName
  inspector: InspectorTab
  /** Every view but the graph takes the full width, until the user asks for the inspector beside it. */
  isInspectorAskedFor: boolean
  dialog: DialogName | null
}

export const useLayout = create<Layout>(() => ({
  view: 'graph',
  inspector: 'step',
  isInspectorAskedFor: false,
  dialog: null,
}))

export function showView(view: ViewName): void {
  if (view !== useLayout.getState().view) useLayout.setState({ view, isInspectorAskedFor: false })
}

export function showInspector(inspector: InspectorTab): void {
  const isBesideGraph = useLayout.getState().view === 'graph'
  if (isBesideGraph) usePanes.setState({ inspector: true })
  useLayout.setState({ inspector, isInspectorAskedFor: !isBesideGraph })
}

/** Makes the content of the step at the cursor visible. The conversation shows it already. */
export function showStep(): void {
  if (useLayout.getState().view === 'conversation') return
  showView('graph')
  showInspector('step')
}

export function toggleInspector(): void {
  const { view, isInspectorAskedFor } = useLayout.getState()
  if (view === 'graph') togglePane('inspector')
  else useLayout.setState({ isInspectorAskedFor: !isInspectorAskedFor })
}

export function useIsInspectorShown(): boolean {
  const isBesideGraph = usePanes(({ inspector }) => inspector)
  return useLayout(({ view, isInspectorAskedFor }) => (view === 'graph' ? isBesideGraph : isInspectorAskedFor))
}

export function openDialog(dialog: DialogName): void {
  useLayout.setState({ dialog })
}

export function closeDialog(): void {
  useLayout.setState({ dialog: null })
}
