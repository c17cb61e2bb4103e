// Which side panes are visible. In a small or heavily zoomed window they are hidden to make room for the content.
import { create } from 'zustand'

export const PANES = ['sidebar', 'inspector'] as const
export type Pane = (typeof PANES)[number]

const HAS_ROOM: Record<Pane, MediaQueryList> = {
  sidebar: matchMedia('(width >= 980px)'),
  inspector: matchMedia('(width >= 760px)'),
}

export const usePanes = create<Record<Pane, boolean>>(() => ({
  sidebar: HAS_ROOM.sidebar.matches,
  inspector: HAS_ROOM.inspector.matches,
}))

/** The panes that the user hid although there was room for them. They stay hidden until the user shows them. */
export const useHiddenPanes = create<Partial<Record<Pane, boolean>>>(() => ({}))

for (const pane of PANES) {
  const room = HAS_ROOM[pane]
  room.addEventListener('change', () => usePanes.setState({ [pane]: room.matches && !useHiddenPanes.getState()[pane] }))
  usePanes.subscribe((shown, before) => shown[pane] && !before[pane] && useHiddenPanes.setState({ [pane]: false }))
}

export function hidePane(pane: Pane): void {
  usePanes.setState({ [pane]: false })
  useHiddenPanes.setState({ [pane]: true })
}

export function togglePane(pane: Pane): void {
  if (usePanes.getState()[pane] && HAS_ROOM[pane].matches) hidePane(pane)
  else usePanes.setState((shown) => ({ [pane]: !shown[pane] }))
}

/** Called after the user picks a history in the sidebar. */
export function hideSidebarIfCramped(): void {
  if (!HAS_ROOM.sidebar.matches) usePanes.setState({ sidebar: false })
}
