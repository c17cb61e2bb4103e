// The scope that the Changes tab shows, and whether changes are counted before the user opens that tab.

import { useMemo } from 'react'
import { create } from 'zustand'
import type { ChangeCounts, Reverted, Scope } from '../../shared/changes.ts'
import type { RunCommit } from '../../shared/commits.ts'
import type { ReviewComment } from '../../shared/review.ts'
import { useWantedComment } from '../comments/store.ts'
import { useCommits } from '../git/store.ts'
import { useIsScrubLagging, useSettledCursor } from '../history/scrubbing.ts'
import { useHistory, useOpen } from '../history/store.ts'
import { keepWithPosition } from '../history/view-state.ts'
import { useWrites } from '../restore/store.ts'
import { closeDialog, showView, useLayout } from '../shell/layout.ts'
import { useCall } from '../ui/use-call.ts'
import { useReturns } from '../ui/use-returns.ts'
import { EXTENTS, type Extent, type Selection } from './extents.ts'

/**
 * The first count reads the whole history again. A history with more rows than this is counted only once the user opens
 * the Changes tab.
 */
const MOST_ROWS_COUNTED = 4000

const INITIAL_STATE = { extent: 'history', wasTabOpened: false, reviewedUpTo: null, commit: null } as const

export const useChanges = create<{
  extent: Extent
  wasTabOpened: boolean
  reviewedUpTo: string | null
  commit: string | null
}>(() => INITIAL_STATE)

useHistory.subscribe(({ open }, before) => {
  if (open?.info.key !== before.open?.info.key) useChanges.setState(INITIAL_STATE)
  else if (open?.range && !before.open?.range) useChanges.setState({ extent: 'range' })
  else if (!open?.range && useChanges.getState().extent === 'range') useChanges.setState({ extent: 'history' })
})

keepWithPosition(useChanges, ['extent', 'reviewedUpTo', 'commit'])

useLayout.subscribe(({ view }) => {
  if (view === 'changes') useChanges.setState({ wasTabOpened: true })
})

export function showChanges(extent: Extent): void {
  useChanges.setState({ extent })
  showView('changes')
}

export function showCommit({ hash }: RunCommit): void {
  useChanges.setState({ commit: hash })
  showChanges('commit')
}

export function showComment({ id, path }: Pick<ReviewComment, 'id' | 'path'>): void {
  closeDialog()
  useWantedComment.setState({ id, path }, true)
  showChanges('history')
}

export function useIsCounted(): boolean {
  const isShown = useLayout(({ view }) => view === 'changes')
  const wasTabOpened = useChanges((changes) => changes.wasTabOpened) || isShown
  return useOpen(({ info }) => info.loaded === 1 && info.rows > 0 && (wasTabOpened || info.rows <= MOST_ROWS_COUNTED))
}

export function useSelection(): Selection {
  const reviewedUpTo = useChanges((changes) => changes.reviewedUpTo)
  const range = useOpen((open) => open.range)
  const node = useSettledCursor().node.id
  const picked = useChanges((changes) => changes.commit)
  const commits = useCommits()
  const hasTurns = useOpen(({ info }) => info.hasConversation)
  const commit = commits.find(({ hash }) => hash === picked) ?? commits.at(-1)
  return { node, hasTurns, range, reviewedUpTo, commit }
}

export function useScope(): Scope {
  return EXTENTS[useChanges(({ extent }) => extent)].scope(useSelection()) ?? { of: 'history' }
}

/** The changes that the disk no longer has, by path. It is read again after a write, and on return from another program. */
export function useReverted(scope: Scope | undefined): ReadonlyMap<string, Reverted> {
  const { key, revision } = useOpen(({ info }) => info)
  const writes = useWrites()
  const returns = useReturns()
  const answer = useCall('revertedChanges', scope ? [key, scope] : null, `${revision} ${writes} ${returns}`)
  const value = JSON.stringify(answer.args?.[1]) === JSON.stringify(scope) ? answer.value : undefined
  return useMemo(() => new Map(value?.map((each) => [each.path, each])), [value])
}

export function useTotalCounts(): ChangeCounts | undefined {
  const { key, revision } = useOpen(({ info }) => info)
  return useCall('changes', useIsCounted() ? [key, { of: 'history' }] : null, revision).value?.counts
}

/** Returns the counts for the nodes that changed files. */
export function useCounts(nodes: string[] | undefined): Record<string, ChangeCounts> | undefined {
  const { key, revision } = useOpen(({ info }) => info)
  const isScrubLagging = useIsScrubLagging()
  return useCall('changeCounts', useIsCounted() && nodes && !isScrubLagging ? [key, nodes] : null, revision).value
}
