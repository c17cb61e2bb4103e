// Verifies the whole vault: its objects, its kept copies and its recordings.

import { messageOf } from '../../shared/errors.ts'
import type { Problem } from '../../shared/model.ts'
import { keptRoot } from '../io/mounts.ts'
import { readRecording } from '../recorder/recordings.ts'
import { allRecordings, damageInRecordings } from '../recorder/roots.ts'
import { damageInObjects } from '../vault/check.ts'
import { manifestOf, readKeptLog } from '../vault/copies/kept-log.ts'
import type { Vault } from '../vault/vault.ts'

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
          message: `The kept copy of ${id} is incomplete. ${messageOf(error)}`,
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
