import { create } from 'zustand'
import type { BisectProgress, BisectRequest } from '../../shared/bisecting.ts'
import { pause } from '../history/playback.ts'
import { currentHistory } from '../history/store.ts'
import { closeDialog } from '../shell/layout.ts'

interface BisectState {
  request: (BisectRequest & { key: string }) | null
  progress: BisectProgress | null
}

export const useBisect = create<BisectState>(() => ({ request: null, progress: null }))

/** Opens "Find the step that broke this" for the open history. Nothing runs until the user has confirmed the command. */
export function openBisect(request: BisectRequest): void {
  const key = currentHistory()?.info.key
  if (key === undefined) return
  pause()
  closeDialog()
  useBisect.setState({ request: { ...request, key }, progress: null })
}

export const closeBisect = (): void => useBisect.setState({ request: null, progress: null })
