// What hooks leave to a process of its own.
import type { Host } from '../../io/host.ts'
import { expire } from '../../recorder/expiry.ts'
import { type Chore, tidiedFile } from '../../recorder/hook.ts'
import { Recorder } from '../../recorder/recorder.ts'
import { recordedObjects } from '../../recorder/roots.ts'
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

export function doChore(host: Host, home: string, [name, root = '']: Chore): Promise<void> {
  return name === 'prepare' ? new Recorder(host, home).prepare(root) : tidy(new Vault(home))
}
