// Search in a source whose records are database rows. Ranges then count rows instead of bytes.
import type { Rows } from '../../codecs/codec.ts'
import type { Passage } from '../../history/history.ts'
import type { Bookmark } from '../../io/files.ts'
import type { ByteRange } from './search-index.ts'

const ROWS_AT_ONCE = 32
/** The estimated cost of scanning one row, and the upper limit on the estimate for a range of rows. */
const ROW_BYTES = 4096
const MOST_BYTES = 1024 * 1024

export const costOfRows = ({ start, end }: ByteRange): number => Math.min(MOST_BYTES, (end - start) * ROW_BYTES)

export const rowBookmark = (rows: Rows, offset: number): Bookmark => ({
  offset,
  fingerprint: rows.nameAt(offset - 1) ?? '',
})

/** Whether the rows up to `indexedTo` are still the ones that were indexed. */
export const areRowsUnchanged = (rows: Rows, indexedTo: Bookmark): boolean =>
  rowBookmark(rows, indexedTo.offset).fingerprint === indexedTo.fingerprint

/** Yields each passage with the index of its row. */
export function* passagesInRows(rows: Rows, { start, end }: ByteRange): Generator<Passage & { rowIndex: number }> {
  for (let from = start; from < Math.min(end, rows.length); from += ROWS_AT_ONCE) {
    for (const [at, passage] of rows.passages(from, Math.min(end, from + ROWS_AT_ONCE)).entries())
      if (passage) yield { ...passage, rowIndex: from + at }
  }
}
