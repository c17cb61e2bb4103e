// Estimates the disk space that files would use in the vault. Runs on a worker thread.

import { basename, dirname } from 'node:path'
import { zstdCompressSync } from 'node:zlib'
import { filesAt, firstBytes, lstatOf } from '../io/files.ts'
import { CHUNK_BYTES } from '../vault/copies/manifest.ts'

const SAMPLES = 24

const sizeOf = (path: string): number => lstatOf(path)?.size ?? 0
const filesBelow = (path: string): string[] => filesAt(dirname(path), basename(path))

/**
 * Estimates the compressed size of `transcripts` from samples, and adds the other files in `stores` at their full size.
 */
export async function bytesToKeep(stores: readonly string[], transcripts: readonly string[]): Promise<number> {
  const sizes = transcripts.map(sizeOf)
  const total = sizes.reduce((sum, size) => sum + size, 0)
  let passed = 0
  let samples = 0
  let compressed = 0
  for (const [index, path] of transcripts.entries()) {
    passed += sizes[index] as number
    // Each sample represents an equal share of the bytes, so a large file has more weight.
    const shares = Math.round((SAMPLES * passed) / total) - samples
    const sample = shares > 0 ? firstBytes(path, CHUNK_BYTES) : null
    if (!sample?.length) continue
    samples += shares
    compressed += ((shares * total) / SAMPLES) * (zstdCompressSync(sample).length / sample.length)
  }
  const others = new Set(stores.flatMap(filesBelow)).difference(new Set(transcripts))
  return Math.round(compressed + [...others].reduce((sum, file) => sum + sizeOf(file), 0))
}
