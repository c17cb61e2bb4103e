import { namesIn, statOf } from '../io/files.ts'

/** To read a step's folder takes about as long as this much of a transcript. */
const BYTES_PER_ENTRY = 32 << 10

/** Roughly what it takes to read the history at a path, in bytes of transcript. */
export function weightOf(path: string): number {
  const stats = statOf(path)
  return stats?.isDirectory() ? namesIn(path).length * BYTES_PER_ENTRY : (stats?.size ?? 0)
}
