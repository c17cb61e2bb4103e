// Where the user is in a history, so that opening it again, or going back to it, returns there.
import type { Cursor, HistoryInfo, Range } from '../../shared/views.ts'
import { call } from '../bridge.ts'
import { type Layout, useLayout } from '../shell/layout.ts'
import { restoreScroll, type ScrollPositions, useScrollPositions } from '../ui/scroll-memory.ts'
import { endOf, rangeAfterMove } from './cursor.ts'
import { saveViewState } from './view-state.ts'

export interface Selection {
  cursor: Cursor | null
  range: Range | null
}

export interface Position extends Selection {
  /** The history is to open at its end, wherever that is by then. */
  followsEnd: boolean
  layout: Omit<Layout, 'dialog'>
  scroll: ScrollPositions
  restoreViewState(): void
}

export function positionOf({ info, cursor, range }: Selection & { info: HistoryInfo }): Position {
  const end = endOf(info)
  const isAtEnd = 'moment' in end ? cursor?.node.id === end.moment : cursor?.row === info.rows - 1
  const { dialog: _dialog, ...layout } = useLayout.getState()
  const scroll = useScrollPositions.getState()
  return { cursor, range, followsEnd: isAtEnd && !range, layout, scroll, restoreViewState: saveViewState() }
}

/** Shows the views as they were at `left`. They are scrolled as before only if the cursor is on the same step. */
export function restoreViews(left: Position, cursor: Cursor | null): void {
  useLayout.setState(left.layout)
  restoreScroll(cursor?.node.id === left.cursor?.node.id ? left.scroll : {})
}

/**
 * Returns the cursor and range of `left`, with the cursor moved to `moment` if one is given. Returns null if the history
 * should open as if for the first time, or no longer has that step.
 */
export async function recallSelection(
  info: HistoryInfo,
  moment: string | undefined,
  left: Position | undefined,
): Promise<Selection | null> {
  if (!left?.cursor || left.followsEnd || info.loaded !== 1) return null
  const seek = (leaf: string | null, node: string): Promise<Cursor | null> =>
    call('seek', info.key, leaf, { moment: node }).catch(() => null)
  // A range counts positions on its branch, so it is dropped if that branch was cut or rewritten meanwhile.
  const leaf = await seek(null, left.cursor.leaf)
  const from = await seek(leaf && left.cursor.leaf, left.cursor.node.id)
  if (!from) return null
  const range = leaf?.position === left.cursor.length - 1 ? left.range : null
  if (moment === undefined || moment === from.node.id) return { cursor: from, range }
  const cursor = await seek(null, moment)
  return cursor && { cursor, range: rangeAfterMove(range, from, cursor, { moment }) }
}
