// The state of the Files tab. Everything but `mode` and `layout` is reset when another history is opened.
import { create } from 'zustand'
import type { ShownNode, Side } from '../../shared/views.ts'
import { currentHistory, useHistory, useOpen } from '../history/store.ts'

export interface Moment {
  node: ShownNode
  side: Side
}

interface Files {
  mode: 'changes' | 'file' | 'blame'
  layout: 'unified' | 'split'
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

export const useFiles = create<Files>(() => ({ mode: 'changes', layout: 'unified', ...INITIAL_STATE }))

/** Each history keeps its compare mark while another is shown. */
const baseByHistory = new Map<string | undefined, Moment | null>()

useHistory.subscribe(({ open }, before) => {
  if (open?.info.key === before.open?.info.key) return
  baseByHistory.set(before.open?.info.key, useFiles.getState().base)
  useFiles.setState({ ...INITIAL_STATE, base: baseByHistory.get(open?.info.key) ?? null })
})

export function useSide(): Side {
  const recorded = useOpen(({ info }) => info.files?.side ?? 'after')
  return useFiles(({ side }) => side) ?? recorded
}

/** Null where the open history keeps no files. */
export function currentMoment(): Moment | null {
  const { info, cursor } = currentHistory() ?? {}
  return info?.files && cursor ? { node: cursor.node, side: useFiles.getState().side ?? info.files.side } : null
}
