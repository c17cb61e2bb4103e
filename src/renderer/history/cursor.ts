// Where the cursor goes, and what becomes of the range. `store.ts` carries it out.
import type { Cursor, Destination, HistoryInfo, Range } from '../../shared/views.ts'

/** The first that the history has is taken. */
export interface Aim {
  leaf: string | null
  moment: string | undefined
  otherwise: Destination
}

/** The step where it stopped, else its end. */
function endOf({ stop, head, rows, status }: HistoryInfo): Destination {
  const moment = (status === 'running' ? null : stop?.node) ?? head
  return moment === null ? { row: rows - 1 } : { moment }
}

/** A history that is still being read shows its start. */
export function aimOnOpening(info: HistoryInfo, moment: string | undefined): Aim {
  return info.loaded === 1
    ? { leaf: null, moment, otherwise: endOf(info) }
    : { leaf: null, moment: undefined, otherwise: { row: 0 } }
}

interface Before {
  info: HistoryInfo
  cursor: Cursor | null
  /** A growing history is followed only while the user is looking at its end. */
  isInView: boolean
  /** Where it was to go once all was read, if the user has not moved since. */
  awaited: { moment: string | undefined } | null
}

export function aimOnChange({ info: before, cursor, isInView, awaited }: Before, info: HistoryInfo): Aim {
  if (awaited) return { leaf: null, moment: awaited.moment, otherwise: endOf(info) }
  const wasAtEnd = !cursor || (isInView && (cursor.node.id === before.head || cursor.row === before.rows - 1))
  if (wasAtEnd && before.loaded === 1) return { leaf: null, moment: info.head ?? undefined, otherwise: endOf(info) }
  return { leaf: cursor?.leaf ?? null, moment: cursor?.node.id, otherwise: { row: cursor?.row ?? 0 } }
}

/** A range belongs to its branch. A node that is asked for by name must show, so a range that hides it ends. */
export function rangeAfterMove(range: Range | null, from: Cursor, to: Cursor, destination: Destination): Range | null {
  if (!range || to.leaf !== from.leaf) return null
  return 'moment' in destination && (to.position < range.from || to.position > range.to) ? null : range
}

export function rangeAfterChange(range: Range | null, before: HistoryInfo, info: HistoryInfo): Range | null {
  return info.storeChange === 'rewritten' && before.storeChange === null ? null : range
}

/** With that end at the cursor. The other stays if it can. */
export function rangeWith(end: 'from' | 'to', { leaf, position, length }: Cursor, range: Range | null): Range {
  if (end === 'from') return { leaf, from: position, to: range && range.to >= position ? range.to : length - 1 }
  return { leaf, from: range && range.from <= position ? range.from : 0, to: position }
}
