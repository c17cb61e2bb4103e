// The care of the vault as a whole, and what hooks leave to a process of its own.

import { messageOf } from '../../../shared/errors.ts'
import type { Problem } from '../../../shared/model.ts'
import type { Host } from '../../io/host.ts'
import { expire } from '../../recorder/expiry.ts'
import { type Chore, tidiedFile } from '../../recorder/hook.ts'
import { readLog } from '../../recorder/log.ts'
import { Recorder } from '../../recorder/recorder.ts'
import { allLogs, damageInLogs, recordedObjects } from '../../recorder/roots.ts'
import { damageIn } from '../../vault/check.ts'
import { collect } from '../../vault/collect.ts'
import { writeWhole } from '../../vault/disk.ts'
import { Vault } from '../../vault/vault.ts'

const PACK_SLACK = 0.2

/** Removes the recordings that are past their limits, and all that nothing names any more. */
export async function tidy(vault: Vault, slack = PACK_SLACK): Promise<void> {
  if (!vault.exists) return
  vault.requireKnownFormat()
  await expire(vault)
  await collect(vault, [recordedObjects(vault)], slack)
  writeWhole(tidiedFile(vault.folder), '', false)
}

export async function damageInVault(vault: Vault): Promise<Problem[]> {
  try {
    vault.requireKnownFormat()
  } catch (error) {
    return [{ file: vault.folder, line: null, message: messageOf(error) }]
  }
  const stored = await damageIn(vault)
  // Every object has just been read. A damaged pack is named, and here so is each object that it costs.
  const check = (hash: string): unknown => (stored.length === 0 && vault.objects.has(hash)) || vault.objects.read(hash)
  return [...stored, ...(await damageInLogs(vault, allLogs(vault).map(readLog), check))]
}

export function doChore(host: Host, home: string, [name, root = '']: Chore): Promise<void> {
  return name === 'prepare' ? new Recorder(host, home).prepare(root) : tidy(new Vault(home))
}
