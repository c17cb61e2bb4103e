// The state of the Files tab. Each history has its own, except for `mode`.

import { create } from 'zustand'
import type { ShownNode, Side } from '../../shared/views.ts'
import { currentHistory, useHistory, useOpen } from '../history/store.ts'
import { keepWithPosition } from '../history/view-state.ts'
import { useLayout } from '../shell/layout.ts'
import { showStatus } from '../shell/messages.ts'

export interface Moment {
  node: ShownNode
  side: Side
}

interface Files {
  mode: 'changes' | 'file' | 'blame'
  /** Null for the side that the source itself records. */
  side: Side | null
  /** The file that is shown. */
  path: string | null
  /**
   * The user picked the file, so it stays shown as the cursor moves. Otherwise each step shows a file that it changed.
   */
  isPinned: boolean
  /** The node marked to compare from. */
  base: Moment | null
  comparison: { key: string; from: Moment; to: Moment | 'disk' } | null
}

const INITIAL_STATE = { side: null, path: null, isPinned: false, base: null, comparison: null }

export const useFiles = create<Files>(() => ({ mode: 'changes', ...INITIAL_STATE }))

useHistory.subscribe(({ open }, before) => open?.info.key !== before.open?.info.key && useFiles.setState(INITIAL_STATE))
keepWithPosition(useFiles, ['side', 'path', 'isPinned', 'base'])

export function useSide(): Side {
  const recorded = useOpen(({ info }) => info.files?.side ?? 'after')
  return useFiles(({ side }) => side) ?? recorded
}

/** A step is shown with what it did, and a prompt with the files that the agent was then given. */
const momentOf = (node: ShownNode): Moment => ({ node, side: node.kind === 'prompt' ? 'before' : 'after' })

/** The state of the files that is on screen. Null where the open history keeps no files. */
export function currentMoment(): Moment | null {
  const { info, cursor } = currentHistory() ?? {}
  if (!info?.files || !cursor) return null
  if (useLayout.getState().view !== 'files') return momentOf(cursor.node)
  return { node: cursor.node, side: useFiles.getState().side ?? info.files.side }
}

export function compareSteps(earlier: ShownNode, later: ShownNode): void {
  const info = currentHistory()?.info
  if (info?.files) useFiles.setState({ comparison: { key: info.key, from: momentOf(earlier), to: momentOf(later) } })
  else showStatus('This history records no files, so its steps cannot be compared.')
}
