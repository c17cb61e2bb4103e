// The setting that keeps histories automatically as they change. Hooks read it too, so it is stored in the vault and
// this module has few imports.
import { join } from 'node:path'
import type { KeepSettings } from '../../../shared/keeping.ts'
import { lstatOf } from '../../io/files.ts'
import { readJson } from '../../storage/json.ts'
import { obj } from '../../storage/shape.ts'
import { writeAtomically } from '../disk.ts'
import type { Vault } from '../vault.ts'

const fileOf = ({ folder }: Vault): string => join(folder, 'keeping.json')

/**
 * Throws a `Refusal` if the file cannot be read, because treating that as "off" would silently stop keeping histories.
 */
export function keepSettingsOf(vault: Vault): KeepSettings {
  const stored = lstatOf(fileOf(vault)) ? obj(readJson(fileOf(vault))) : {}
  return { auto: stored.auto === true, offered: stored.offered === true }
}

/** Either choice also counts as an answer to the window's offer to keep histories. */
export function setAutoKeep(vault: Vault, auto: boolean): void {
  vault.create()
  writeAtomically(fileOf(vault), `${JSON.stringify({ auto, offered: true })}\n`)
}
