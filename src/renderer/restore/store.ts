import { create } from 'zustand'
import type { RevertTarget } from '../../shared/changes.ts'
import type { RestoreTarget } from '../../shared/ipc.ts'
import { call } from '../bridge.ts'
import { pause } from '../history/playback.ts'
import { currentHistory } from '../history/store.ts'
import { closeDialog } from '../shell/layout.ts'
import { showStatus } from '../shell/messages.ts'
import { nextToRedo, nextToUndo } from './undo-order.ts'

export type RestoreRequest =
  | { action: 'restore'; key: string; target: Omit<RestoreTarget, 'inChosenFolder'> }
  | { action: 'revert'; key: string; target: RevertTarget }
  | { action: 'putBack'; of: string }
  | { action: 'undo' | 'redo' | 'finish'; restore: string }

/** The restore that is being previewed. */
export const useRestore = create<{ request: RestoreRequest | null }>(() => ({ request: null }))

/** Counts the plans that were applied, so that views of the disk can read it again. */
export const useWrites = create<number>(() => 0)

export function preview(request: RestoreRequest | null): void {
  pause()
  closeDialog()
  useRestore.setState({ request })
}

export function previewRestore(target: Omit<RestoreTarget, 'inChosenFolder'>): void {
  const key = currentHistory()?.info.key
  if (key !== undefined) preview({ action: 'restore', key, target })
}

export function previewRevert(target: RevertTarget): void {
  const key = currentHistory()?.info.key
  if (key !== undefined) preview({ action: 'revert', key, target })
}

export async function previewUndoOfLast(): Promise<void> {
  const last = nextToUndo(await call('pastRestores'))
  if (last) preview({ action: 'undo', restore: last.id })
  else showStatus('There is no restore to undo.')
}

export async function previewRedoOfLast(): Promise<void> {
  const last = nextToRedo(await call('pastRestores'))
  if (last) preview({ action: 'redo', restore: last.id })
  else showStatus('There is no restore to redo.')
}
