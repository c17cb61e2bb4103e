import { create } from 'zustand'
import type { Fork } from '../../shared/fork.ts'
import type { ShownNode } from '../../shared/views.ts'
import { pause } from '../history/playback.ts'
import { currentHistory } from '../history/store.ts'
import { closeDialog } from '../shell/layout.ts'

export type ForkRequest =
  | { action: 'make'; key: string; node: string }
  | { action: 'continue'; fork: Fork }
  | { action: 'remove'; id: string }
  | { action: 'compare'; key: string }

/** The dialog that is open, and a count of the forks made and removed, so that lists of them can be read again. */
export const useForks = create<{ request: ForkRequest | null; version: number }>(() => ({ request: null, version: 0 }))

export function showFork(request: ForkRequest): void {
  pause()
  closeDialog()
  useForks.setState({ request })
}

/** A node that a new attempt copied is tried again from the first attempt, which has its files. */
export function canTryAgain(node: ShownNode | undefined): boolean {
  const isCopied = node?.inherited && currentHistory()?.entry.attemptOf
  return (node?.kind === 'prompt' || node?.kind === 'step') && !isCopied
}

export const closeFork = (): void => useForks.setState({ request: null })

export const noteForksChanged = (): void => useForks.setState(({ version }) => ({ version: version + 1 }))
