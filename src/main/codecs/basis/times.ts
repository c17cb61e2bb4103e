// Converts the two forms in which basis records a time to Unix milliseconds.
import { timeOf } from '../../storage/shape.ts'

/** Ids hold Unix nanoseconds in hex. The fraction of a millisecond is kept, since it orders records. */
export function timeOfId(id: string): number | null {
  const hex = /^[a-z]+-([0-9a-f]{15,16})-/.exec(id)?.[1]
  return hex === undefined ? null : Number.parseInt(hex, 16) / 1e6
}

export function timeOfSeconds(value: unknown): number | null {
  return typeof value === 'object' || value === undefined ? null : timeOf(Number(value) * 1000)
}
