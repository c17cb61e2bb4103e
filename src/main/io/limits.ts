// Each lies well above what real stores hold. Past one, that record or file is refused and the rest is shown.
const MIB = 1024 * 1024

export const LIMITS = {
  lineBytes: 128 * MIB,
  nesting: 500,
  /** One file read whole, or one object once inflated. */
  fileBytes: 256 * MIB,
  /** A file that is inflated to disk may pass `fileBytes` while it stays within this many times its own size. */
  inflation: 500,
  /** How much of a log's end is read. */
  logTailBytes: 4 * MIB,
} as const

export function inMib(bytes: number): string {
  return `${Math.round(bytes / MIB)} MiB`
}
