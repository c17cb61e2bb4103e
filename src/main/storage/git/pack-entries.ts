// The entries of a pack: a short header each, then a zlib stream whose length is written nowhere.
import { constants, type Inflate, inflateSync } from 'node:zlib'
import { codeOf } from '../../../shared/errors.ts'
import type { PagedFile } from '../../io/paged-file.ts'
import { Cursor } from './cursor.ts'
import { HASH_BYTES } from './object.ts'

const TYPES: Readonly<Record<number, string>> = { 1: 'commit', 2: 'tree', 3: 'blob', 4: 'tag' }
const OFFSET_DELTA = 6
const REF_DELTA = 7
const LONGEST_HEADER_BYTES = 32

interface Stored {
  offset: number
  /** Where its zlib stream starts. */
  data: number
  /** Its size once inflated. */
  size: number
}

/** A whole object, or a delta on the object with the offset or hash `base`. */
export type PackEntry = Stored & ({ type: string } | { base: number | string })

/** Throws for an entry that is malformed or over the size limit. */
export function entryAt(file: PagedFile, offset: number): PackEntry {
  const cursor = new Cursor(file.read(offset, LONGEST_HEADER_BYTES))
  const first = cursor.byte()
  const [code, size] = [(first >> 4) & 7, cursor.size(first, 4)]
  const type = TYPES[code]
  if (type) return { offset, data: offset + cursor.at, size, type }
  if (code !== OFFSET_DELTA && code !== REF_DELTA) throw new Error('an entry of the pack has no known type')
  const base = code === REF_DELTA ? cursor.take(HASH_BYTES).toString('hex') : offset - cursor.distance()
  if (typeof base === 'number' && base < 0) throw new Error('a delta’s base lies before the pack')
  return { offset, data: offset + cursor.at, size, base }
}

/** Null where `stream` ends too soon. */
function inflated(stream: Buffer, size: number): { buffer: Buffer; engine: Inflate } | null {
  // Room for one byte more lets zlib finish in one piece, with nothing to join.
  const room = Math.max(size + 1, constants.Z_MIN_CHUNK)
  try {
    const result: unknown = inflateSync(stream, { info: true, chunkSize: room, maxOutputLength: size + 1 })
    return result as { buffer: Buffer; engine: Inflate }
  } catch (error) {
    if (codeOf(error) === 'Z_BUF_ERROR') return null
    throw codeOf(error) === 'ERR_BUFFER_TOO_LARGE' ? new Error('it inflates to more than it declares') : error
  }
}

/** The entry's bytes, and the offset of the next entry. */
export function inflateEntry(file: PagedFile, { data, size }: PackEntry): { bytes: Buffer; end: number } {
  // zlib adds less than the first margin to bytes that do not compress. Another writer may add more.
  const result =
    inflated(file.read(data, size + (size >> 8) + 64), size) ?? inflated(file.read(data, 2 * size + 4096), size)
  if (result?.buffer.length !== size) throw new Error('an entry of the pack is truncated')
  return { bytes: result.buffer, end: data + result.engine.bytesWritten }
}
