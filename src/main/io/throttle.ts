/**
 * Runs `work` at most once every `intervalMs`. A call in between gets the result of the last run, unless that result
 * is a promise that was rejected: a failed run is tried again at once.
 */
export function throttle<Args extends unknown[], Result>(
  intervalMs: number,
  work: (...args: Args) => Result,
): (...args: Args) => Result {
  let last: { startedAt: number; result: Result } | undefined
  return (...args) => {
    const startedAt = performance.now()
    if (last && startedAt - last.startedAt < intervalMs) return last.result
    const run = { startedAt, result: work(...args) }
    last = run
    if (run.result instanceof Promise)
      run.result.catch(() => {
        if (last === run) last = undefined
      })
    return run.result
  }
}
