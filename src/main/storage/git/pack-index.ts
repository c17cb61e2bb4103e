// A pack's `.idx` file, version 2, searched in place.
import { bisect } from '../../../shared/bisect.ts'
import type { PagedFile } from '../../io/paged-file.ts'
import { HASH_BYTES } from './object.ts'
import type { OffsetOf } from './pack.ts'

const SIGNATURE = Buffer.from('\xfftOc\0\0\0\x02', 'latin1')
/** After the signature, the number of objects up to each first byte. Then the hashes, in order. */
const HASHES = SIGNATURE.length + 256 * 4
/** Marks an offset that is really a row of the table of 64-bit offsets. */
const LARGE = 0x80000000

/** An abbreviated hash that matches more objects than this is too short to be useful. */
const MOST_MATCHES = 16

export interface PackIndex {
  offsetOf: OffsetOf
  /** `prefix` is at least two hex digits. */
  startingWith(prefix: string): string[]
}

/** Throws for a file that is no whole index. */
export function indexIn(file: PagedFile): PackIndex {
  const head = file.read(0, HASHES)
  if (head.length < HASHES || !head.subarray(0, SIGNATURE.length).equals(SIGNATURE))
    throw new Error('it is not an index of version 2')
  const countUpTo = (byte: number): number => (byte < 0 ? 0 : head.readUInt32BE(SIGNATURE.length + 4 * byte))
  const count = countUpTo(255)
  // A checksum of each entry lies between the hashes and the offsets.
  const offsets = HASHES + count * (HASH_BYTES + 4)
  const largeOffsets = offsets + count * 4
  if (file.size < largeOffsets) throw new Error('it is truncated')

  const offsetIn = (row: number): number => {
    const offset = file.read(offsets + 4 * row, 4).readUInt32BE()
    if (offset < LARGE) return offset
    const large = file.read(largeOffsets + 8 * (offset - LARGE), 8)
    if (large.length < 8) throw new Error('its index names an offset that is not in the pack')
    return Number(large.readBigUInt64BE())
  }

  const hashIn = (row: number): string => file.read(HASHES + HASH_BYTES * row, HASH_BYTES).toString('hex')

  /** The first row whose hash is not below `prefix`. */
  const rowOf = (prefix: string): number => {
    const byte = Number.parseInt(prefix.slice(0, 2), 16)
    const first = countUpTo(byte - 1)
    return first + bisect(Math.min(count, countUpTo(byte)) - first, (row) => hashIn(first + row) >= prefix)
  }

  return {
    offsetOf(oid) {
      const row = rowOf(oid)
      return row < count && hashIn(row) === oid ? offsetIn(row) : undefined
    },
    startingWith(prefix) {
      const found: string[] = []
      for (let row = rowOf(prefix); row < count && found.length < MOST_MATCHES && hashIn(row).startsWith(prefix); row++)
        found.push(hashIn(row))
      return found
    },
  }
}
