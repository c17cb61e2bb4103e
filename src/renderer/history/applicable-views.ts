// Keeps the layout on tabs that the open history has. The layout carries over from one history to the next.
import { useLayout } from '../shell/layout.ts'
import { currentHistory, useHistory } from './store.ts'

export const hasConversation = (): boolean => currentHistory()?.info.hasConversation !== false

function leaveMissingTabs(): void {
  if (hasConversation()) return
  const { view, inspector } = useLayout.getState()
  if (view === 'conversation') useLayout.setState({ view: 'graph' })
  else if (inspector === 'stderr') useLayout.setState({ inspector: 'step' })
}

for (const store of [useHistory, useLayout]) store.subscribe(leaveMissingTabs)
