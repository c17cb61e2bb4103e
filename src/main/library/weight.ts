import { codecOf } from '../codecs/index.ts'
import type { HistoryRef } from '../history/history.ts'
import { namesIn, statOf } from '../io/files.ts'

/** To read a step's folder, or a message in a database, takes about as long as this much of a transcript. */
const BYTES_PER_ENTRY = 32 << 10

/** Roughly what it takes to read a history, in bytes of transcript. */
export function weightOf(ref: HistoryRef): number {
  try {
    const rows = codecOf(ref).rows?.(ref)
    if (rows) return rows.length * BYTES_PER_ENTRY
  } catch {
    // Opening it names the cause.
  }
  const stats = statOf(ref.path)
  return stats?.isDirectory() ? namesIn(ref.path).length * BYTES_PER_ENTRY : (stats?.size ?? 0)
}
