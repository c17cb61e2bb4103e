// Whose changes are on show, and whether changes are counted unasked.
import { create } from 'zustand'
import type { Counts, Scope } from '../../shared/changes.ts'
import { show, useLayout } from '../app/layout.ts'
import { useIsRushing, useSettledCursor } from '../history/scrubbing.ts'
import { useHistory, useOpen } from '../history/store.ts'
import { useCall } from '../ui/use-call.ts'

export type Extent = 'history' | 'turn' | 'step' | 'range'

/** The first count reads the whole history again, so a longer one waits until its files are asked for. */
const MOST_ROWS_COUNTED = 4000

const FRESH = { extent: 'history', wasAsked: false } as const

export const useChanges = create<{ extent: Extent; wasAsked: boolean }>(() => FRESH)

useHistory.subscribe(({ open }, before) => {
  if (open?.info.key !== before.open?.info.key) useChanges.setState(FRESH)
  else if (open?.range && !before.open?.range) useChanges.setState({ extent: 'range' })
  else if (!open?.range && useChanges.getState().extent === 'range') useChanges.setState({ extent: 'history' })
})

useLayout.subscribe(({ steps }) => {
  if (steps === 'changes') useChanges.setState({ wasAsked: true })
})

export function showChanges(extent: Extent): void {
  useChanges.setState({ extent })
  show({ steps: 'changes' })
}

export function useIsCounted(): boolean {
  const wasAsked = useChanges((changes) => changes.wasAsked)
  return useOpen(({ info }) => info.loaded === 1 && info.rows > 0 && (wasAsked || info.rows <= MOST_ROWS_COUNTED))
}

export function useScope(): Scope {
  const of = useChanges(({ extent }) => extent)
  const range = useOpen((open) => open.range)
  const node = useSettledCursor().node.id
  if (of === 'range' && range) return { of, range }
  return of === 'turn' || of === 'step' ? { of, node } : { of: 'history' }
}

export function useTotalCounts(): Counts | undefined {
  const { key, revision } = useOpen(({ info }) => info)
  return useCall('changes', useIsCounted() ? [key, { of: 'history' }] : null, revision).value?.counts
}

/** For those of the nodes that changed files. */
export function useCounts(nodes: string[] | undefined): Record<string, Counts> | undefined {
  const { key, revision } = useOpen(({ info }) => info)
  const isRushing = useIsRushing()
  return useCall('changeCounts', useIsCounted() && nodes && !isRushing ? [key, nodes] : null, revision).value
}
