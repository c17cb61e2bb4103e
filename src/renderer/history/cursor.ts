// Pure functions that decide where the cursor goes and what happens to the range. `store.ts` applies the results.
import type { Cursor, Destination, HistoryInfo, Range } from '../../shared/views.ts'

/** Where to put the cursor: at `moment` if the history has that node, and at `otherwise` if not. */
export interface CursorTarget {
  leaf: string | null
  moment: string | undefined
  otherwise: Destination
}

/** Returns the step where the history stopped, or else its last step. */
export function endOf({ stop, head, rows, status }: HistoryInfo): Destination {
  const moment = (status === 'running' ? null : stop?.node) ?? head
  return moment === null ? { row: rows - 1 } : { moment }
}

/** A history that is still being read shows its start. */
export function targetOnOpening(info: HistoryInfo, moment: string | undefined): CursorTarget {
  return info.loaded === 1
    ? { leaf: null, moment, otherwise: endOf(info) }
    : { leaf: null, moment: undefined, otherwise: { row: 0 } }
}

interface StateBeforeChange {
  info: HistoryInfo
  cursor: Cursor | null
  /** A growing history is followed only while the user is looking at its end. */
  isInView: boolean
  /** Where the cursor should go once the history has loaded. Null if the user has moved it since opening. */
  pendingTarget: { moment: string | undefined } | null
}

export function targetOnChange(
  { info: before, cursor, isInView, pendingTarget }: StateBeforeChange,
  info: HistoryInfo,
): CursorTarget {
  if (pendingTarget) return { leaf: null, moment: pendingTarget.moment, otherwise: endOf(info) }
  const wasAtEnd = !cursor || (isInView && (cursor.node.id === before.head || cursor.row === before.rows - 1))
  if (wasAtEnd && before.loaded === 1) return { leaf: null, moment: info.head ?? undefined, otherwise: endOf(info) }
  return { leaf: cursor?.leaf ?? null, moment: cursor?.node.id, otherwise: { row: cursor?.row ?? 0 } }
}

/**
 * The range is cleared when the cursor moves to another branch, or when a node that is requested by id is outside it.
 */
export function rangeAfterMove(range: Range | null, from: Cursor, to: Cursor, destination: Destination): Range | null {
  if (!range || to.leaf !== from.leaf) return null
  return 'moment' in destination && (to.position < range.from || to.position > range.to) ? null : range
}

export function rangeAfterChange(range: Range | null, before: HistoryInfo, info: HistoryInfo): Range | null {
  return info.storeChange === 'rewritten' && before.storeChange === null ? null : range
}

/** Returns the range with the given end moved to the cursor. The other end is kept if the range stays valid. */
export function rangeWith(end: 'from' | 'to', { leaf, position, length }: Cursor, range: Range | null): Range {
  if (end === 'from') return { leaf, from: position, to: range && range.to >= position ? range.to : length - 1 }
  return { leaf, from: range && range.from <= position ? range.from : 0, to: position }
}
