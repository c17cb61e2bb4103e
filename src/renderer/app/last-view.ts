// Saves what the window shows, and restores it on the next launch.
import type { LastView } from '../../shared/preferences.ts'
import { call } from '../bridge.ts'
import { whenListed } from '../history/open-by-id.ts'
import { currentHistory, openHistory, useHistory } from '../history/store.ts'
import { focusSoon } from '../ui/focus.ts'
import { INSPECTOR_TABS, STEP_VIEWS, useLayout } from './layout.ts'
import { type PageName, showPage, usePages } from './pages.ts'

/** The pages that can be restored from their name alone. */
const PAGES: readonly PageName[] = ['usage', 'storage']

function currentView(): LastView {
  const open = currentHistory()
  const { steps, inspector } = useLayout.getState()
  if (!open) return { page: usePages.getState().page ?? undefined }
  const { source, id, key } = open.entry
  return { step: { source, id, key, node: open.cursor?.node.id }, steps, inspector }
}

function saveViewOnChange(): void {
  let sent = ''
  function send(): void {
    const view = currentView()
    if (JSON.stringify(view) !== sent) void call('rememberView', view)
    sent = JSON.stringify(view)
  }
  for (const store of [useHistory, useLayout, usePages]) store.subscribe(send)
}

export async function restoreLastView(lastView: LastView): Promise<void> {
  saveViewOnChange()
  const page = PAGES.find((name) => name === lastView.page)
  if (page) return showPage(page)
  const entry = lastView.step && (await whenListed(lastView.step))
  const { open, opening } = useHistory.getState()
  if (!entry || open || opening !== null || usePages.getState().page) return
  useLayout.setState(({ steps, inspector }) => ({
    steps: STEP_VIEWS.find((name) => name === lastView.steps) ?? steps,
    inspector: INSPECTOR_TABS.find((name) => name === lastView.inspector) ?? inspector,
  }))
  await openHistory(entry.key, lastView.step?.node)
  focusSoon('steps')
}
