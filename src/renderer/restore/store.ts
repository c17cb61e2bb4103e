import { create } from 'zustand'
import type { RestoreTarget } from '../../shared/ipc.ts'
import { closeDialog } from '../app/layout.ts'
import { remark } from '../app/messages.ts'
import { call } from '../bridge.ts'

export type RestoreRequest =
  | { action: 'restore'; key: string; target: Omit<RestoreTarget, 'inChosenFolder'> }
  | { action: 'undo' | 'finish'; restore: string }

/** The restore that is being previewed. */
export const useRestore = create<{ request: RestoreRequest | null }>(() => ({ request: null }))

export function preview(request: RestoreRequest | null): void {
  closeDialog()
  useRestore.setState({ request })
}

export async function previewUndoOfLast(): Promise<void> {
  const [last] = await call('pastRestores')
  if (last) preview({ action: 'undo', restore: last.id })
  else remark('Nothing has been restored.')
}
