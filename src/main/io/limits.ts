// Size limits for reading stores, each well above what real stores hold. A record or file that exceeds one is refused,
// and the rest of the history is still shown.
const MIB = 1024 * 1024

export const LIMITS = {
  lineBytes: 128 * MIB,
  nesting: 500,
  /** The size of a file that is read whole, or of an object after decompression. */
  fileBytes: 256 * MIB,
  /** A file that is decompressed to disk may exceed `fileBytes`, up to this multiple of its compressed size. */
  inflation: 500,
  /** How much of a log's end is read. */
  logTailBytes: 4 * MIB,
} as const

export function inMib(bytes: number): string {
  return `${Math.round(bytes / MIB)} MiB`
}
