// How long a hook may take. A limit on elapsed time alone would end hooks that a loaded machine has hardly let run.

const USUAL_MS = 4000
/** However loaded the machine is, a hook gets this much processor time, if its agent waits that long. */
const PROCESSOR_MS = 1000
/**
 * A snapshot must be read before the agent stops waiting, or it could hold the next call's writes. The rest of the wait
 * covers the time before the runtime's clock starts, and writing the snapshot.
 */
const SHARE_OF_WAIT = 0.8

/** The time that a process has taken since its start. */
export interface TimeUsed {
  elapsedMs: number
  processorMs: number
}

export function timeUsed(): TimeUsed {
  const { user, system } = process.cpuUsage()
  return { elapsedMs: performance.now(), processorMs: (user + system) / 1000 }
}

/**
 * When a hook stops reading, on the clock of `performance.now`. The time that its start took shows the load: after 2 s
 * for 100 ms of work, the machine is 20 times slower than usual, so the deadline is 20 s.
 */
export function deadlineOf(start: TimeUsed, agentWaitsMs: number): number {
  const slowdown = start.elapsedMs / Math.max(1, start.processorMs)
  return Math.min(Math.max(USUAL_MS, slowdown * PROCESSOR_MS), agentWaitsMs * SHARE_OF_WAIT)
}

/** Whether load alone used up the hook's time: its start was slow, and it has since worked for less than that start did. */
export function wasStarved(start: TimeUsed, now: TimeUsed): boolean {
  return deadlineOf(start, Infinity) > USUAL_MS && now.processorMs < 2 * start.processorMs
}
