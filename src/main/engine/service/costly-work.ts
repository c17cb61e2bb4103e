import { setImmediate, setTimeout } from 'node:timers/promises'

/** Work that took less than this last time goes ahead at once. */
const CHEAP_MS = 10
const STILL_MS = 150
/** Limits the wait, so that the work still runs during playback, when the cursor never stops. */
const LONGEST_WAIT_MS = 3000

/** Holds costly work back while the user scrubs or scrolls, since the engine's one thread must answer each input. */
export class CostlyWork {
  readonly #costs = new Map<string, number>()
  #inputAt = Number.NEGATIVE_INFINITY

  noteInput(): void {
    this.#inputAt = performance.now()
  }

  async run<T>(kind: string, work: () => Promise<T>): Promise<T> {
    // Let any pending cursor move be handled first.
    await setImmediate()
    const latest = performance.now() + LONGEST_WAIT_MS
    const wait = (): number => Math.min(latest, this.#inputAt + STILL_MS) - performance.now()
    while ((this.#costs.get(kind) ?? 0) > CHEAP_MS && wait() > 0) await setTimeout(wait())
    const started = performance.now()
    try {
      return await work()
    } finally {
      this.#costs.set(kind, performance.now() - started)
    }
  }
}
