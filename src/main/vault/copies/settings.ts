// Whether histories are kept as they change. The hooks read this too, so it lies in the vault and loads little.
import { join } from 'node:path'
import type { KeepSettings } from '../../../shared/keeping.ts'
import { lstatOf } from '../../io/files.ts'
import { readJson } from '../../storage/json.ts'
import { obj } from '../../storage/shape.ts'
import { writeWhole } from '../disk.ts'
import type { Vault } from '../vault.ts'

const fileOf = ({ folder }: Vault): string => join(folder, 'keeping.json')

/** Throws a `Refusal` for a file that cannot be read: to take it for "off" would stop the keeping unseen. */
export function keepSettingsOf(vault: Vault): KeepSettings {
  const stored = lstatOf(fileOf(vault)) ? obj(readJson(fileOf(vault))) : {}
  return { auto: stored.auto === true, offered: stored.offered === true }
}

/** To choose either way answers the offer. */
export function setAutoKeep(vault: Vault, auto: boolean): void {
  vault.create()
  writeWhole(fileOf(vault), `${JSON.stringify({ auto, offered: true })}\n`)
}
