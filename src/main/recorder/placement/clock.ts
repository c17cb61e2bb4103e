// Finds where the system clock was set back, after which times no longer give the order of events.
import type { TimeRange } from './busy.ts'

/** Hooks that run at once can append their entries this far out of the order of their times. */
const TOLERANCE_MS = 5000

/** `times` are in the true order of their events. Returns the ranges that the clock may have passed through twice. */
export function repeatedTimes(times: readonly number[], toleranceMs = TOLERANCE_MS): TimeRange[] {
  const ranges: TimeRange[] = []
  let previous = -Infinity
  for (const time of times) {
    if (time < previous - toleranceMs) ranges.push([time, previous])
    previous = time
  }
  return ranges
}
