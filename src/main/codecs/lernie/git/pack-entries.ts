// isomorphic-git inflates whatever size a pack declares, so the declarations are read and checked first.
import { constants, type Inflate, inflateSync } from 'node:zlib'
import { inMib, LIMITS } from '../../../io/limits.ts'

const OFFSET_DELTA = 6
const REF_DELTA = 7
const HASH_BYTES = 20
const PACK_HEADER_BYTES = 12
const INDEX_HEADER_BYTES = 8 + 256 * 4
/** Enough compressed bytes to hold the two sizes that open a delta. */
const DELTA_HEAD_BYTES = 1024

export interface PackEntry {
  /** Where its compressed bytes start. */
  data: number
  /** Its size once inflated and, for a delta, applied. */
  size: number
  /** The offset or hash of what a delta applies to. */
  base: number | string | null
}

class Cursor {
  readonly bytes: Buffer
  at: number

  constructor(bytes: Buffer, at = 0) {
    this.bytes = bytes
    this.at = at
  }

  /** Seven bits a byte, lowest first. */
  size(firstBits = 7): number {
    let byte = this.bytes.readUInt8(this.at++)
    let value = byte % 2 ** firstBits
    for (let shift = firstBits; byte & 0x80; shift += 7) {
      byte = this.bytes.readUInt8(this.at++)
      value += (byte & 0x7f) * 2 ** shift
    }
    if (value <= LIMITS.fileBytes) return value
    throw new Error(`an object is over the limit of ${inMib(LIMITS.fileBytes)}`)
  }

  /** Seven bits a byte, highest first, each continuation adding one. */
  distance(): number {
    let value = -1
    for (let byte = 0x80; byte & 0x80; value = (value + 1) * 128 + (byte & 0x7f)) byte = this.bytes.readUInt8(this.at++)
    return value
  }

  hash(): string {
    this.at += HASH_BYTES
    return this.bytes.toString('hex', this.at - HASH_BYTES, this.at)
  }
}

/** Throws for an entry over the size limit. */
export function entryAt(pack: Buffer, offset: number): PackEntry {
  const type = (pack.readUInt8(offset) >> 4) & 7
  const cursor = new Cursor(pack, offset)
  const size = cursor.size(4)
  if (type !== OFFSET_DELTA && type !== REF_DELTA) return { data: cursor.at, size, base: null }
  const base = type === REF_DELTA ? cursor.hash() : offset - cursor.distance()
  const head = pack.subarray(cursor.at, cursor.at + DELTA_HEAD_BYTES)
  const delta = new Cursor(inflateSync(head, { finishFlush: constants.Z_SYNC_FLUSH }))
  delta.size()
  return { data: cursor.at, size: delta.size(), base }
}

/** Every entry of a pack that has no index. */
export function* entriesOf(pack: Buffer): Generator<PackEntry> {
  for (let left = pack.readUInt32BE(8), offset = PACK_HEADER_BYTES; left > 0; left--) {
    const entry = entryAt(pack, offset)
    yield entry
    const inflated = inflateSync(pack.subarray(entry.data), { info: true, maxOutputLength: LIMITS.fileBytes })
    offset = entry.data + (inflated as unknown as { engine: Inflate }).engine.bytesWritten
  }
}

/** The offset of each object, by its hash. */
export function offsetsIn(index: Buffer): Map<string, number> {
  const count = index.readUInt32BE(INDEX_HEADER_BYTES - 4)
  const hashes = new Cursor(index, INDEX_HEADER_BYTES)
  const table = INDEX_HEADER_BYTES + count * (HASH_BYTES + 4)
  const offsets = new Map<string, number>()
  for (let row = 0; row < count; row++) offsets.set(hashes.hash(), index.readUInt32BE(table + 4 * row))
  return offsets
}
