// Which side panes are visible. In a small or heavily zoomed window they are hidden to make room for the content.
import { create } from 'zustand'

export type Pane = 'sidebar' | 'timeline' | 'inspector'

const HAS_ROOM: Record<Pane, MediaQueryList> = {
  sidebar: matchMedia('(width >= 980px)'),
  timeline: matchMedia('(height >= 560px)'),
  inspector: matchMedia('(width >= 760px)'),
}

export const usePanes = create<Record<Pane, boolean>>(() => ({
  sidebar: HAS_ROOM.sidebar.matches,
  timeline: HAS_ROOM.timeline.matches,
  inspector: HAS_ROOM.inspector.matches,
}))

for (const [pane, room] of Object.entries(HAS_ROOM))
  room.addEventListener('change', () => usePanes.setState({ [pane]: room.matches }))

export function togglePane(pane: Pane): void {
  usePanes.setState((shown) => ({ [pane]: !shown[pane] }))
}

/** Called after the user picks a history in the sidebar. */
export function hideSidebarIfCramped(): void {
  if (!HAS_ROOM.sidebar.matches) usePanes.setState({ sidebar: false })
}
