// Garbage collection of the whole vault, whose objects are shared by recordings and kept copies.

import { Refusal } from '../../shared/errors.ts'
import { expiredRecordings, isKeptIn, removeRecordings } from '../recorder/expiry.ts'
import { isCollectionDue, lastCollectionFile } from '../recorder/hook.ts'
import { type Recording, readRecordingIfThere } from '../recorder/recordings.ts'
import { recordedObjects } from '../recorder/roots.ts'
import { recordingSummaries } from '../recorder/summaries.ts'
import { collect } from '../vault/collect.ts'
import { keptObjects, readKeptLog, rewriteLog } from '../vault/copies/kept-log.ts'
import { keptSizes } from '../vault/copies/kept-sizes.ts'
import { hasRoom, writeAtomically } from '../vault/disk.ts'
import type { Vault } from '../vault/vault.ts'

const PACK_SLACK = 0.2

/** Deletes the recordings that exceed the limits, except those that a kept history uses. */
async function expire(vault: Vault): Promise<void> {
  const expired = await expiredRecordings(vault)
  if (expired.length === 0) return
  const { inheritedAmong } = await import('./inherited.ts')
  for (let isDone = false; !isDone; ) {
    const inherited = await inheritedAmong(vault, expired)
    isDone = await vault.withExclusiveLock(() => {
      if (!inherited.isCurrent()) return false
      // Meanwhile, a recording may have gained an entry, or its history may have been kept.
      const isKept = isKeptIn(vault)
      const isUnused = (log: Recording): boolean =>
        !isKept(log) &&
        inherited.usedUntil(log) === undefined &&
        readRecordingIfThere(log.path).entries.length === log.entries.length
      removeRecordings(
        vault,
        expired.filter(isUnused).map(({ path }) => path),
      )
      return true
    })
  }
}

/** The caller must hold the collector's lock. Returns the packs that hold garbage, but are too damaged to be rewritten. */
export async function collectWhileLocked(vault: Vault, slack: number): Promise<string[]> {
  await expire(vault)
  await vault.withExclusiveLock(() => {
    const kept = readKeptLog(vault)
    if (kept.lines > kept.copies.length + 1 && hasRoom(vault.folder, 0)) rewriteLog(vault, kept)
  })
  const damaged = await collect(vault, [recordedObjects(vault), keptObjects(vault)], slack)
  await recordingSummaries(vault, true)
  await keptSizes(vault, true)
  writeAtomically(lastCollectionFile(vault.folder), '', false)
  return damaged
}

/** Deletes the recordings that exceed the limits, then every object that nothing refers to, and merges small packs. */
export async function collectGarbage(vault: Vault, slack = PACK_SLACK): Promise<void> {
  if (vault.exists) await vault.withCollectorLock(() => collectWhileLocked(vault, slack))
}

/** If the vault is damaged, the collection stops silently. `verify` reports the damage. */
export async function collectGarbageIfDue(vault: Vault): Promise<void> {
  if (!isCollectionDue(vault.folder) || vault.isBeingCollected) return
  await collectGarbage(vault).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error
  })
}
