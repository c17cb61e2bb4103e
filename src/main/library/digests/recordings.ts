// The recordings that each history's list of edits must include.
import { dirname } from 'node:path'
import { Vault } from '../../vault/vault.ts'
import { vaultOfRecordings } from '../copies/extras.ts'
import type { ListedHistory } from '../listed-history.ts'
import type { DigestJob } from './digesting.ts'

/** Summaries give each history's project and times. They are read only where a vault has any recording. */
export async function recordingsByHistory(
  own: Vault,
  histories: readonly ListedHistory[],
  summarize: (histories: readonly ListedHistory[]) => Promise<void>,
): Promise<Map<ListedHistory, DigestJob['recordings']>> {
  const found = new Map<ListedHistory, DigestJob['recordings']>()
  for (const group of Map.groupBy(histories, ({ copied }) => (copied?.isForeign ? copied.root : '')).values()) {
    const vault = await vaultOfRecordings(own, group[0]?.copied)
    if (!(vault instanceof Vault)) continue
    const { RecordingFinder, stampOfRecordings } = await import('../../recorder/placement/finding.ts')
    const finder = new RecordingFinder(vault)
    if (finder.isEmpty) continue
    await summarize(group)
    for (const history of group) {
      const { source, id } = history.ref
      const { project = null, startedAt, updatedAt } = history.summarized?.summary ?? {}
      const scope = { source, project, from: startedAt ?? Infinity, to: updatedAt ?? 0 }
      const stamp = stampOfRecordings(finder.find([id], scope))
      if (stamp) found.set(history, { home: dirname(vault.folder), stamp })
    }
  }
  return found
}
