// How much of the vault each kept history takes, with its children and its earlier copies.
import { identityHash, identityOf } from '../identity.ts'
import { type Counter, measure } from '../sizes.ts'
import type { Vault } from '../vault.ts'
import { type Copy, manifestOf, readKeptLog } from './kept-log.ts'

const CACHE = 'copies-1'
/** Enough digits of a copy's hash to notice that it was replaced. */
const STAMP_DIGITS = 12

export interface KeptSize {
  source: string
  id: string
  bytes: number
}

/** Without `afresh`, the size of a history that was kept again since the last garbage collection is an estimate. */
export async function keptSizes(vault: Vault, afresh = false): Promise<KeptSize[]> {
  const byHistory = Map.groupBy(readKeptLog(vault).copies, ({ source, members: [[id]] }) => identityOf(source, id))
  const histories = [...byHistory.values()].map((copies) => {
    const { source, members } = copies[0] as Copy
    return { source, id: members[0][0], copies }
  })
  const owners = histories.map(({ source, id, copies }) => {
    function walk({ count }: Counter): void {
      for (const { copy } of copies) {
        count(copy)
        for (const { chunks } of manifestOf(vault, copy).files) for (const [hash] of chunks) count(hash)
      }
    }
    const stamp = copies.map(({ copy }) => copy.slice(0, STAMP_DIGITS)).join()
    return { key: identityHash(source, id), stamp, read: () => ({ facts: null, walk }) }
  })
  const measured = await measure(vault, CACHE, owners, afresh)
  return histories.map(({ source, id }, position) => ({ source, id, bytes: measured[position]?.bytes ?? 0 }))
}
