// What the last scan of a project saw, so that the next reads only what has changed. A cache.
import { readFileSync } from 'node:fs'
import { deserialize, serialize } from 'node:v8'
import { crc32 } from 'node:zlib'
import { writeWhole } from '../../vault/disk.ts'

const VERSION = 1
const CHECKSUM_BYTES = 4

export interface KnownFolder {
  /** The key of the ignore rules that were in force. */
  rules: string
  /** Its entries' names, sorted and joined by `/`. */
  names: string
  /** The folder's own, then each entry's. */
  stamps: Float64Array
  /** The object that lists it. */
  listing: Uint8Array
  hash: string
  /** For each name, a letter: `d` is a folder that is entered, a capital says why one is not, and `f` is all else. */
  kinds: string
  /** What the listing says of its folders. */
  below: string
}

/** By the folder's route from the root. */
export type Memory = Map<string, KnownFolder>

export function recall(path: string): Memory {
  try {
    const bytes = readFileSync(path)
    const content = bytes.subarray(CHECKSUM_BYTES)
    if (bytes.readUInt32BE() === crc32(content, VERSION)) return deserialize(content)
  } catch {
    // Without it, every file is read.
  }
  return new Map()
}

export function remember(path: string, memory: Memory): void {
  const checksum = Buffer.alloc(CHECKSUM_BYTES)
  const content = serialize(memory)
  checksum.writeUInt32BE(crc32(content, VERSION))
  writeWhole(path, Buffer.concat([checksum, content]), false)
}
