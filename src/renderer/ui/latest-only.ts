export type Job = () => Promise<unknown>

/** Runs one job at a time. Of those that arrive meanwhile only the newest runs, so a fast drag builds no queue. */
export function latestOnly(): (job: Job) => void {
  let waiting: Job | null = null
  let isBusy = false
  return async (job) => {
    waiting = job
    if (isBusy) return
    isBusy = true
    try {
      while (waiting) {
        const next: Job = waiting
        waiting = null
        await next()
      }
    } finally {
      isBusy = false
    }
  }
}
