// Slows a worker thread's background job while the user scrubs or scrolls, which needs every core of a small machine.

const CHECK_EVERY_MS = 10
/** A pause is as long as the job has run so far. A short job is hardly delayed, and a long one waits for a whole scroll. */
const PAUSE_MS = { least: 150, most: 600 }

/** Counts the user's inputs that move the cursor or the view. All threads see the same count. */
export type InputCounter = Int32Array<SharedArrayBuffer>

export const newInputCounter = (): InputCounter => new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT))

export function countInput(inputs: InputCounter): void {
  Atomics.add(inputs, 0, 1)
}

/**
 * Blocks this thread for a moment after each input, so it is only for a worker thread. `work` must let the event loop run
 * often. It still advances between the pauses, because the cursor never stops during playback.
 */
export async function pausingOnInput<T>(inputs: InputCounter, work: () => Promise<T>): Promise<T> {
  const started = performance.now()
  let seen = Atomics.load(inputs, 0)
  const timer = setInterval(() => {
    const count = Atomics.load(inputs, 0)
    if (count === seen) return
    seen = count
    Atomics.wait(inputs, 0, count, Math.min(PAUSE_MS.most, Math.max(PAUSE_MS.least, performance.now() - started)))
    // The next check would be overdue by now, and leave `work` no time.
    timer.refresh()
  }, CHECK_EVERY_MS)
  try {
    return await work()
  } finally {
    clearInterval(timer)
  }
}
