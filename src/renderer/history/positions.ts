// Where the user left each history, so that opening it again returns there.
import type { Cursor, HistoryInfo, Range } from '../../shared/views.ts'
import { call } from '../bridge.ts'
import { endOf, rangeAfterMove } from './cursor.ts'

export interface Position {
  cursor: Cursor
  range: Range | null
}

const positionByHistory = new Map<string, Position>()

/** A history that is left where it opens by default has no position, so that it opens at its new end if it grows. */
export function rememberPosition(info: HistoryInfo, cursor: Cursor | null, range: Range | null): void {
  const end = endOf(info)
  const isAtEnd = 'moment' in end ? cursor?.node.id === end.moment : cursor?.row === info.rows - 1
  if (!cursor || (isAtEnd && !range)) positionByHistory.delete(info.key)
  else positionByHistory.set(info.key, { cursor, range })
}

/**
 * Returns the remembered position, moved to `moment` if one is given. Returns null if there is none, or if the history
 * no longer has that step.
 */
export async function recallPosition(info: HistoryInfo, moment: string | undefined): Promise<Position | null> {
  const left = positionByHistory.get(info.key)
  if (!left || info.loaded !== 1) return null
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
