// The scopes that Changes offers. To add one, add its name and its entry here.

import type { Scope } from '../../shared/changes.ts'
import type { RunCommit } from '../../shared/commits.ts'
import type { Range } from '../../shared/views.ts'

export type Extent = 'history' | 'turn' | 'step' | 'range' | 'commit' | 'review'

/** What an extent's scope is made from. */
export interface Selection {
  node: string
  hasTurns: boolean
  range: Range | null
  /** The commit that the user picked, or else the run's last. */
  commit: RunCommit | undefined
  /** The last node that the user's last review covered. */
  reviewedUpTo: string | null
}

interface ExtentKind {
  label: string

  /** Null while the extent is not on offer. */
  scope(selection: Selection): Scope | null
}

export const EXTENTS: Record<Extent, ExtentKind> = {
  history: { label: 'History', scope: () => ({ of: 'history' }) },
  turn: {
    label: 'Turn',
    scope: ({ node, hasTurns }) => (hasTurns ? { of: 'turn', node } : null),
  },
  step: { label: 'Step', scope: ({ node }) => ({ of: 'step', node }) },
  range: { label: 'Range', scope: ({ range }) => range && { of: 'range', range } },
  commit: {
    label: 'Commit',
    scope: ({ commit }) => (commit ? { of: 'commit', hash: commit.hash, node: commit.node } : null),
  },
  review: {
    label: 'Since my last review',
    scope: ({ reviewedUpTo }) => (reviewedUpTo === null ? null : { of: 'since', node: reviewedUpTo }),
  },
}

/** The label of the button that reverts all of a scope. */
export const REVERT_LABELS: Partial<Record<Scope['of'], string>> = {
  history: 'Revert all…',
  turn: 'Revert turn…',
  step: 'Revert step…',
  range: 'Revert range…',
  commit: 'Revert commit…',
}

export function extentsOnOffer(selection: Selection): [Extent, string][] {
  return Object.entries(EXTENTS).flatMap(([extent, { label, scope }]) =>
    scope(selection) ? [[extent as Extent, label]] : [],
  )
}
