// A pack's `.idx` file, version 2, searched in place.
import type { PagedFile } from '../../io/paged-file.ts'
import { HASH_BYTES } from './object.ts'
import type { OffsetOf } from './pack.ts'

const SIGNATURE = Buffer.from('\xfftOc\0\0\0\x02', 'latin1')
/** After the signature, the number of objects up to each first byte. Then the hashes, in order. */
const HASHES = SIGNATURE.length + 256 * 4
/** Marks an offset that is really a row of the table of 64-bit offsets. */
const LARGE = 0x80000000

/** Throws for a file that is no whole index. */
export function indexIn(file: PagedFile): OffsetOf {
  const head = file.read(0, HASHES)
  if (head.length < HASHES || !head.subarray(0, SIGNATURE.length).equals(SIGNATURE))
    throw new Error('it is not an index of version 2')
  const countUpTo = (byte: number): number => (byte < 0 ? 0 : head.readUInt32BE(SIGNATURE.length + 4 * byte))
  const count = countUpTo(255)
  // A checksum of each entry lies between the hashes and the offsets.
  const offsets = HASHES + count * (HASH_BYTES + 4)
  const largeOffsets = offsets + count * 4
  if (file.size < largeOffsets) throw new Error('it is cut short')

  const offsetIn = (row: number): number => {
    const offset = file.read(offsets + 4 * row, 4).readUInt32BE()
    if (offset < LARGE) return offset
    const large = file.read(largeOffsets + 8 * (offset - LARGE), 8)
    if (large.length < 8) throw new Error('its index names an offset that it does not hold')
    return Number(large.readBigUInt64BE())
  }

  return (oid) => {
    const hash = Buffer.from(oid, 'hex')
    let low = countUpTo(hash.readUInt8() - 1)
    let high = Math.min(count, countUpTo(hash.readUInt8()))
    while (low < high) {
      const row = Math.floor((low + high) / 2)
      const order = hash.compare(file.read(HASHES + HASH_BYTES * row, HASH_BYTES))
      if (order === 0) return offsetIn(row)
      if (order < 0) high = row
      else low = row + 1
    }
    return undefined
  }
}
