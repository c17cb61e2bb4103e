// Caches of what is costly to work out from the vault. Any of them may be deleted at any time.
import fs from 'node:fs'
import { join } from 'node:path'
import { crc32 } from 'node:zlib'
import { codeOf } from '../../shared/errors.ts'
import { writeAtomically } from './disk.ts'
import type { Vault } from './vault.ts'

const CHECKSUM_BYTES = 4

const folderOf = ({ folder }: Vault): string => join(folder, 'caches')

/** `name` must change whenever the shape of the value does. Returns undefined if the cache is missing or damaged. */
export function readCache<T>(vault: Vault, name: string): T | undefined {
  try {
    const bytes = fs.readFileSync(join(folderOf(vault), name))
    const json = bytes.subarray(CHECKSUM_BYTES)
    return bytes.readUInt32BE() === crc32(json) ? JSON.parse(json.toString()) : undefined
  } catch {
    return undefined
  }
}

/** Does nothing on a disk that is full or read-only. */
export function writeCache(vault: Vault, name: string, value: object): void {
  if (!vault.exists) return
  const json = Buffer.from(JSON.stringify(value))
  const checksum = Buffer.alloc(CHECKSUM_BYTES)
  checksum.writeUInt32BE(crc32(json))
  try {
    writeAtomically(join(folderOf(vault), name), Buffer.concat([checksum, json]), false)
  } catch (error) {
    if (!codeOf(error)) throw error
  }
}

export function clearCaches(vault: Vault): void {
  fs.rmSync(folderOf(vault), { recursive: true, force: true })
}
