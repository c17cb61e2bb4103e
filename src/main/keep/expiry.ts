import { DAY_MS } from '../../shared/format.ts'
import { codecOf } from '../codecs/index.ts'
import type { HistoryRef } from '../history/history.ts'

/** When the agent, with its default settings, will delete a history or only its file snapshots. */
export function expiryOf(ref: HistoryRef, updatedAt: number): { time: number; onlyFiles: boolean } | null {
  const retention = codecOf(ref).retentionOf?.(ref)
  if (!retention) return null
  const { days, since = updatedAt, onlyFiles = false } = retention
  return { time: since + days * DAY_MS, onlyFiles }
}
