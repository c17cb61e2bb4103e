import { setImmediate } from 'node:timers/promises'

const TIME_SLICE_MS = 10

/**
 * When the current time slice ends. It is shared by the whole thread, or consecutive jobs would each block for a whole
 * slice.
 */
let sliceEndsAt = 0

/**
 * Returns a function to await often during long work. That function yields to the event loop when the time slice is
 * used up, and throws once `signal` has aborted.
 */
export function pacer(signal?: AbortSignal): () => Promise<void> {
  return async () => {
    signal?.throwIfAborted()
    if (performance.now() < sliceEndsAt) return
    await setImmediate()
    sliceEndsAt = performance.now() + TIME_SLICE_MS
  }
}

/** A `map` that lets the event loop run. */
export async function mapPaced<T, R>(items: Iterable<T>, convert: (item: T) => R | Promise<R>): Promise<R[]> {
  const results: R[] = []
  const pace = pacer()
  for (const item of items) {
    const result = convert(item)
    results.push(result instanceof Promise ? await result : result)
    await pace()
  }
  return results
}

/** Long work that yields wherever it may pause. */
export type Work<T> = Generator<void, T>

export async function paced<T>(work: Work<T>): Promise<T> {
  const pace = pacer()
  for (let step = work.next(); ; step = work.next()) {
    if (step.done) return step.value
    await pace()
  }
}

export function runToEnd<T>(work: Work<T>): T {
  for (let step = work.next(); ; step = work.next()) if (step.done) return step.value
}
