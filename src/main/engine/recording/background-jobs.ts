// Runs the jobs that hooks start in a background process.

import { messageOf, Refusal } from '../../../shared/errors.ts'
import type { Problem } from '../../../shared/model.ts'
import { keptRoot } from '../../io/mounts.ts'
import type { LibraryOptions } from '../../library/library.ts'
import { expire } from '../../recorder/expiry.ts'
import { type BackgroundJob, isCollectionDue, lastCollectionFile } from '../../recorder/hook.ts'
import { Recorder } from '../../recorder/recorder.ts'
import { readRecording } from '../../recorder/recordings.ts'
import { allRecordings, damageInRecordings, recordedObjects } from '../../recorder/roots.ts'
import { damageInObjects } from '../../vault/check.ts'
import { collect } from '../../vault/collect.ts'
import { keptObjects, manifestOf, readKeptLog, rewriteLog } from '../../vault/copies/kept-log.ts'
import { writeAtomically } from '../../vault/disk.ts'
import { Vault } from '../../vault/vault.ts'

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

function damageInCopies(vault: Vault, check: (hash: string) => unknown): Problem[] {
  const { copies, problems } = readKeptLog(vault)
  const damage = copies.flatMap(({ copy, members: [[id]] }): Problem[] => {
    try {
      for (const { chunks } of manifestOf(vault, copy).files) for (const [hash] of chunks) check(hash)
      return []
    } catch (error) {
      return [
        {
          file: keptRoot(vault.folder, copy),
          line: null,
          message: `The kept copy of ${id} is not whole. ${messageOf(error)}`,
        },
      ]
    }
  })
  return [...problems, ...damage]
}

export async function damageInVault(vault: Vault): Promise<Problem[]> {
  try {
    vault.requireKnownFormat()
  } catch (error) {
    return [{ file: vault.folder, line: null, message: messageOf(error) }]
  }
  const stored = await damageInObjects(vault)
  // Every object has just been verified. If a pack is damaged, objects are read again to report each one that is lost.
  const check = (hash: string): unknown => (stored.length === 0 && vault.objects.has(hash)) || vault.objects.read(hash)
  return [
    ...stored,
    ...damageInCopies(vault, check),
    ...(await damageInRecordings(vault, allRecordings(vault).map(readRecording), check)),
  ]
}

export async function runBackgroundJob(options: LibraryOptions, job: BackgroundJob): Promise<void> {
  if (job[0] === 'prepare') return new Recorder(options.host, options.home).prepare(job[1])
  if (job[0] === 'keep') return (await import('../../keep/after-turn.ts')).keepAfterTurn(options, job[1], job[2])
  return collectGarbage(new Vault(options.home))
}
