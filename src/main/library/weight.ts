import { codecOf } from '../codecs/index.ts'
import type { HistoryRef } from '../history/history.ts'
import { namesIn, statOf } from '../io/files.ts'

/** Reading a step's folder, or a message in a database, takes about as long as reading this much of a transcript. */
const BYTES_PER_ENTRY = 32 << 10

/** Estimates the cost of reading a history, in bytes of transcript. */
export function readCostOf(ref: HistoryRef): number {
  try {
    const rows = codecOf(ref).rows?.(ref)
    if (rows) return rows.length * BYTES_PER_ENTRY
  } catch {
    // Opening the history will report the error.
  }
  const stats = statOf(ref.path)
  return stats?.isDirectory() ? namesIn(ref.path).length * BYTES_PER_ENTRY : (stats?.size ?? 0)
}
