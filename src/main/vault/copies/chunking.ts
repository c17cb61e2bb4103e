// Stores a file as chunks. If the file was only appended to since an earlier copy, only the new bytes are stored.

import { sha256 } from '../../io/files.ts'
import { pacer } from '../../io/pacing.ts'
import { CHUNK_BYTES, type Chunk } from './manifest.ts'

/** Stores an object and returns its hash. */
export type Put = (bytes: Buffer) => string | Promise<string>

export interface Content {
  size: number
  /** Returns a new buffer, which is shorter than `length` if the content ends first. */
  slice(offset: number, length: number): Buffer
}

export const contentOf = (bytes: Buffer): Content => ({
  size: bytes.length,
  slice: (offset, length) => bytes.subarray(offset, offset + length),
})

/** With `repair`, the chunks shared with `earlier` are stored again, in case the stored ones are damaged. */
export async function storeChunks(
  content: Content,
  earlier: readonly Chunk[],
  put: Put,
  repair: boolean,
): Promise<Chunk[]> {
  const chunks: Chunk[] = []
  const pace: ReturnType<typeof pacer> = pacer()
  let offset = 0
  for (const [hash, length] of earlier) {
    const bytes = content.slice(offset, length)
    if (sha256(bytes) !== hash) break
    chunks.push([repair ? await put(bytes) : hash, length])
    offset += length
    await pace()
  }
  while (offset < content.size) {
    const bytes = content.slice(offset, Math.min(CHUNK_BYTES, content.size - offset))
    if (bytes.length === 0) break
    chunks.push([await put(bytes), bytes.length])
    offset += bytes.length
    await pace()
  }
  return chunks
}

export const startsWith = (chunks: readonly Chunk[], start: readonly Chunk[]): boolean =>
  start.every(([hash], position) => chunks[position]?.[0] === hash)
