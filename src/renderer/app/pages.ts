// Pages are views of the whole library. A page replaces the open history until a history is opened again.
import { create } from 'zustand'
import { closeHistory, currentHistory, openHistory, useHistory } from '../history/store.ts'
import { useLibrary } from '../library/store.ts'
import { closeDialog } from './layout.ts'
import { showStatus } from './messages.ts'

export type PageName = 'log' | 'usage' | 'storage'

interface Pages {
  page: PageName | null
  /** The history that the page replaced. Closing the page returns to it. */
  replacedHistory: { key: string; node: string | undefined } | null
}

export const usePages = create<Pages>(() => ({ page: null, replacedHistory: null }))

useHistory.subscribe(({ open }, before) => {
  if (open && !before.open) usePages.setState({ page: null, replacedHistory: null })
})

export function showPage(page: PageName): void {
  const open = currentHistory()
  usePages.setState(open ? { page, replacedHistory: { key: open.info.key, node: open.cursor?.node.id } } : { page })
  closeDialog()
  closeHistory()
}

export async function closePage(): Promise<void> {
  const { replacedHistory } = usePages.getState()
  if (replacedHistory && useLibrary.getState().entries.has(replacedHistory.key))
    await openHistory(replacedHistory.key, replacedHistory.node)
  usePages.setState({ page: null, replacedHistory: null })
}

/** Opens a history, and shows a button that returns to the page. */
export async function leavePageFor(key: string, node?: string): Promise<void> {
  const { page } = usePages.getState()
  await openHistory(key, node)
  if (page && currentHistory()) showStatus('Opened the history.', { label: 'Go back', run: () => showPage(page) })
}

export function showHome(): void {
  usePages.setState({ page: null, replacedHistory: null })
  closeHistory()
}
