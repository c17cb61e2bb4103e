// Which of the side panes show. In a small or much enlarged window they give way to the content.
import { create } from 'zustand'

export type Pane = 'sidebar' | 'timeline' | 'inspector'

const ROOM: Record<Pane, MediaQueryList> = {
  sidebar: matchMedia('(width >= 980px)'),
  timeline: matchMedia('(height >= 560px)'),
  inspector: matchMedia('(width >= 760px)'),
}

export const usePanes = create<Record<Pane, boolean>>(() => ({
  sidebar: ROOM.sidebar.matches,
  timeline: ROOM.timeline.matches,
  inspector: ROOM.inspector.matches,
}))

for (const [pane, room] of Object.entries(ROOM))
  room.addEventListener('change', () => usePanes.setState({ [pane]: room.matches }))

export function togglePane(pane: Pane): void {
  usePanes.setState((shown) => ({ [pane]: !shown[pane] }))
}

/** Once a history has been picked from it. */
export function hideSidebarIfCramped(): void {
  if (!ROOM.sidebar.matches) usePanes.setState({ sidebar: false })
}
