// Caches what the last scan of a project found, so that the next scan reads only what has changed.
import { readFileSync } from 'node:fs'
import { crc32 } from 'node:zlib'
import { writeAtomically } from '../../vault/disk.ts'

const VERSION = 2
const CHECKSUM_BYTES = 4
const PREFIX_BYTES = 8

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

type FolderHeader = [route: string, stampBytes: number, listingBytes: number, Omit<CachedFolder, 'stamps' | 'listing'>]

// The file holds a checksum, the header's offset, all stamps, all listings, and the header as JSON. Reading it thus
// copies no stamp or listing. The stamps come first, because a Float64Array must start at a multiple of eight bytes.
export function readScanCache(path: string): ScanCache {
  const cache: ScanCache = new Map()
  try {
    const bytes = readFileSync(path)
    if (bytes.readUInt32BE() !== crc32(bytes.subarray(CHECKSUM_BYTES), VERSION)) return cache
    const headers: FolderHeader[] = JSON.parse(bytes.toString('utf8', bytes.readUInt32BE(CHECKSUM_BYTES)))
    let stampsAt = bytes.byteOffset + PREFIX_BYTES
    let listingAt = headers.reduce((at, [, stampBytes]) => at + stampBytes, stampsAt)
    for (const [route, stampBytes, listingBytes, { rules, names, hash, kinds, below }] of headers) {
      const stamps = new Float64Array(bytes.buffer, stampsAt, stampBytes / Float64Array.BYTES_PER_ELEMENT)
      const listing = new Uint8Array(bytes.buffer, listingAt, listingBytes)
      cache.set(route, { rules, names, stamps, listing, hash, kinds, below })
      stampsAt += stampBytes
      listingAt += listingBytes
    }
  } catch {
    // Without the cache, the scan reads every file.
  }
  return cache
}

export function writeScanCache(path: string, cache: ScanCache): void {
  const headers: FolderHeader[] = []
  const allStamps: Uint8Array[] = []
  const listings: Uint8Array[] = []
  for (const [route, { rules, names, stamps, listing, hash, kinds, below }] of cache) {
    headers.push([route, stamps.byteLength, listing.length, { rules, names, hash, kinds, below }])
    allStamps.push(new Uint8Array(stamps.buffer, stamps.byteOffset, stamps.byteLength))
    listings.push(listing)
  }
  const header = Buffer.from(JSON.stringify(headers))
  const bytes = Buffer.concat([Buffer.alloc(PREFIX_BYTES), ...allStamps, ...listings, header])
  bytes.writeUInt32BE(bytes.length - header.length, CHECKSUM_BYTES)
  bytes.writeUInt32BE(crc32(bytes.subarray(CHECKSUM_BYTES), VERSION))
  writeAtomically(path, bytes, false)
}
