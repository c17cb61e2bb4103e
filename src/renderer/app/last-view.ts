// Saves what the window shows, and restores it on the next launch.
import type { LastView } from '../../shared/preferences.ts'
import { call } from '../bridge.ts'
import { whenListed } from '../history/open-by-id.ts'
import { type Page, showPage, usePage } from '../history/pages.ts'
import { currentHistory, openHistory, useHistory } from '../history/store.ts'
import { INSPECTOR_TABS, useLayout, VIEWS } from '../shell/layout.ts'
import { focusSoon } from '../ui/focus.ts'

/** The pages that are restored, by the name that they are saved under. */
const PAGES = new Map<string | undefined, Page>([
  ['usage', { name: 'usage' }],
  ['files', { name: 'files' }],
  ['settings', { name: 'settings', section: 'general' }],
])

function currentView(): LastView {
  const open = currentHistory()
  const { view, inspector } = useLayout.getState()
  if (!open) return { page: usePage.getState().name }
  const { source, id, key } = open.entry
  return { step: { source, id, key, node: open.cursor?.node.id }, steps: view, inspector }
}

function saveViewOnChange(): void {
  let sent = ''
  function send(): void {
    const view = currentView()
    if (JSON.stringify(view) !== sent) void call('rememberView', view)
    sent = JSON.stringify(view)
  }
  for (const store of [useHistory, useLayout, usePage]) store.subscribe(send)
}

export async function restoreLastView(lastView: LastView): Promise<void> {
  saveViewOnChange()
  const page = PAGES.get(lastView.page)
  if (page) return showPage(page)
  const entry = lastView.step && (await whenListed(lastView.step))
  const { open, opening } = useHistory.getState()
  if (!entry || open || opening !== null || usePage.getState().name !== 'home') return
  useLayout.setState(({ view, inspector }) => ({
    view: VIEWS.find((name) => name === lastView.steps) ?? view,
    inspector: INSPECTOR_TABS.find((name) => name === lastView.inspector) ?? inspector,
  }))
  await openHistory(entry.key, lastView.step?.node)
  focusSoon('steps')
}
