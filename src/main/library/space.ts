// How much room files take, or would take in the vault. It runs on a worker thread.

import { basename, dirname } from 'node:path'
import { zstdCompressSync } from 'node:zlib'
import { filesAt, firstBytes, lstatOf } from '../io/files.ts'
import { CHUNK_BYTES } from '../vault/copies/manifest.ts'

const SAMPLES = 24

const sizeOf = (path: string): number => lstatOf(path)?.size ?? 0
const filesBelow = (path: string): string[] => filesAt(dirname(path), basename(path))

/** Of each file or folder. */
export async function bytesAt(paths: readonly string[]): Promise<number[]> {
  return paths.map((path) => filesBelow(path).reduce((sum, file) => sum + sizeOf(file), 0))
}

/** What is left of the `transcripts` once compressed, by a sample, and the rest of `stores` as it is. */
export async function bytesToKeep(stores: readonly string[], transcripts: readonly string[]): Promise<number> {
  const sizes = transcripts.map(sizeOf)
  const total = sizes.reduce((sum, size) => sum + size, 0)
  let passed = 0
  let samples = 0
  let compressed = 0
  for (const [index, path] of transcripts.entries()) {
    passed += sizes[index] as number
    // Each sample stands for an equal share of the bytes, so a large file weighs more.
    const shares = Math.round((SAMPLES * passed) / total) - samples
    const sample = shares > 0 ? firstBytes(path, CHUNK_BYTES) : null
    if (!sample?.length) continue
    samples += shares
    compressed += ((shares * total) / SAMPLES) * (zstdCompressSync(sample).length / sample.length)
  }
  const others = new Set(stores.flatMap(filesBelow)).difference(new Set(transcripts))
  return Math.round(compressed + [...others].reduce((sum, file) => sum + sizeOf(file), 0))
}
