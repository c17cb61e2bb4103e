import { DAY_MS } from '../../shared/format.ts'
import { codecOf } from '../codecs/index.ts'
import type { HistoryRef } from '../history/history.ts'

/** When its tool will delete a history, or only the states of its files, with the default settings. */
export function expiryOf(ref: HistoryRef, updatedAt: number): { time: number; onlyFiles: boolean } | null {
  const retention = codecOf(ref).retentionOf?.(ref)
  if (!retention) return null
  const { days, since = updatedAt, onlyFiles = false } = retention
  return { time: since + days * DAY_MS, onlyFiles }
}
