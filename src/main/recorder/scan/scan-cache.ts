// Caches what the last scan of a project found, so that the next scan reads only what has changed.
import { readFileSync } from 'node:fs'
import { deserialize, serialize } from 'node:v8'
import { crc32 } from 'node:zlib'
import { writeAtomically } from '../../vault/disk.ts'

const VERSION = 2
const CHECKSUM_BYTES = 4

/** How git sees an entry. A `tracked` one matches an ignore rule, but is in the index. */
export const KIND = {
  file: 'f',
  trackedFile: 't',
  ignoredFile: 'i',
  folder: 'F',
  trackedFolder: 'T',
  ignoredFolder: 'I',
  git: 'g',
} as const

export interface CachedFolder {
  /** The key of the ignore rules that were in force. */
  rules: string
  /** Its entries' names, sorted and joined by `/`. */
  names: string
  /** The folder's own stamp, followed by that of each entry. */
  stamps: Float64Array
  /** The folder's encoded listing, as it is stored in the vault. */
  listing: Uint8Array
  hash: string
  /** One letter of `KIND` for each name. */
  kinds: string
  /** The subfolders' hashes, or the reasons why they were left out, as they appear in `listing`. */
  below: string
}

/** Keyed by the folder's path relative to the project's root. */
export type ScanCache = Map<string, CachedFolder>

export function readScanCache(path: string): ScanCache {
  try {
    const bytes = readFileSync(path)
    const content = bytes.subarray(CHECKSUM_BYTES)
    if (bytes.readUInt32BE() === crc32(content, VERSION)) return deserialize(content)
  } catch {
    // Without the cache, the scan reads every file.
  }
  return new Map()
}

export function writeScanCache(path: string, cache: ScanCache): void {
  const checksum = Buffer.alloc(CHECKSUM_BYTES)
  const content = serialize(cache)
  checksum.writeUInt32BE(crc32(content, VERSION))
  writeAtomically(path, Buffer.concat([checksum, content]), false)
}
