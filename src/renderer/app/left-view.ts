// The window reopens where it was left.
import type { LeftView } from '../../shared/preferences.ts'
import { call } from '../bridge.ts'
import { whenListed } from '../history/finding.ts'
import { currentHistory, openHistory, useHistory } from '../history/store.ts'
import { focusSoon } from '../ui/focus.ts'
import { INSPECTOR_TABS, STEP_VIEWS, useLayout } from './layout.ts'
import { type PageName, showPage, usePages } from './pages.ts'

/** Those that need nothing else to be remembered. */
const PAGES: readonly PageName[] = ['usage', 'storage']

function viewNow(): LeftView {
  const open = currentHistory()
  const { steps, inspector } = useLayout.getState()
  if (!open) return { page: usePages.getState().page ?? undefined }
  const { source, id, key } = open.entry
  return { step: { source, id, key, node: open.cursor?.node.id }, steps, inspector }
}

function remember(): void {
  let sent = ''
  function send(): void {
    const view = viewNow()
    if (JSON.stringify(view) !== sent) void call('rememberView', view)
    sent = JSON.stringify(view)
  }
  for (const store of [useHistory, useLayout, usePages]) store.subscribe(send)
}

export async function returnTo(left: LeftView): Promise<void> {
  remember()
  const page = PAGES.find((name) => name === left.page)
  if (page) return showPage(page)
  const entry = left.step && (await whenListed(left.step))
  const { open, opening } = useHistory.getState()
  if (!entry || open || opening !== null || usePages.getState().page) return
  useLayout.setState(({ steps, inspector }) => ({
    steps: STEP_VIEWS.find((name) => name === left.steps) ?? steps,
    inspector: INSPECTOR_TABS.find((name) => name === left.inspector) ?? inspector,
  }))
  await openHistory(entry.key, left.step?.node)
  focusSoon('steps')
}
