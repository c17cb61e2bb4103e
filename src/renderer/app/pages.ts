// The views that span the library. One takes the place of the open history, until a history is opened again.
import { create } from 'zustand'
import { closeHistory, currentHistory, openHistory, useHistory } from '../history/store.ts'
import { useLibrary } from '../library/store.ts'
import { closeDialog } from './layout.ts'
import { remark } from './messages.ts'

export type PageName = 'log' | 'usage' | 'storage'

interface Pages {
  page: PageName | null
  /** The history that it took the place of. */
  left: { key: string; node: string | undefined } | null
}

export const usePages = create<Pages>(() => ({ page: null, left: null }))

useHistory.subscribe(({ open }, before) => {
  if (open && !before.open) usePages.setState({ page: null, left: null })
})

export function showPage(page: PageName): void {
  const open = currentHistory()
  usePages.setState(open ? { page, left: { key: open.info.key, node: open.cursor?.node.id } } : { page })
  closeDialog()
  closeHistory()
}

export async function closePage(): Promise<void> {
  const { left } = usePages.getState()
  if (left && useLibrary.getState().entries.has(left.key)) await openHistory(left.key, left.node)
  usePages.setState({ page: null, left: null })
}

/** Opens a history, and offers the way back. */
export async function leavePageFor(key: string, node?: string): Promise<void> {
  const { page } = usePages.getState()
  await openHistory(key, node)
  if (page && currentHistory()) remark('Opened the history.', { label: 'Go back', run: () => showPage(page) })
}

export function showHome(): void {
  usePages.setState({ page: null, left: null })
  closeHistory()
}
