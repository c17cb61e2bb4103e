// Garbage collection of the whole vault, whose objects are shared by recordings and kept copies.

import { Refusal } from '../../shared/errors.ts'
import { expire } from '../recorder/expiry.ts'
import { isCollectionDue, lastCollectionFile } from '../recorder/hook.ts'
import { recordedObjects } from '../recorder/roots.ts'
import { collect } from '../vault/collect.ts'
import { keptObjects, readKeptLog, rewriteLog } from '../vault/copies/kept-log.ts'
import { writeAtomically } from '../vault/disk.ts'
import type { Vault } from '../vault/vault.ts'

const PACK_SLACK = 0.2

/** Deletes the recordings that exceed the limits, then every object that nothing refers to. */
export async function collectGarbage(vault: Vault, slack = PACK_SLACK): Promise<void> {
  if (!vault.exists) return
  vault.requireKnownFormat()
  await expire(vault)
  await vault.withExclusiveLock(() => {
    const kept = readKeptLog(vault)
    if (kept.lines > kept.copies.length + 1) rewriteLog(vault, kept)
  })
  await collect(vault, [recordedObjects(vault), keptObjects(vault)], slack)
  writeAtomically(lastCollectionFile(vault.folder), '', false)
}

/** If the vault is damaged, the collection stops silently. `verify` reports the damage. */
export async function collectGarbageIfDue(vault: Vault): Promise<void> {
  if (!isCollectionDue(vault.folder)) return
  await collectGarbage(vault).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error
  })
}
