// Tells each model call's tokens from the many repeats of them. The running totals are of no use as figures: they take
// in a fork's source, and restart or fall back. But each is new just once.
import type { Usage } from '../../../shared/model.ts'
import { type Json, num, obj } from '../../storage/shape.ts'

const TOTALS = ['input', 'cached_input', 'output', 'reasoning_output', 'total']

export class Spending {
  readonly #recorded = new Set<string>()
  readonly #totals = new Set<string>()

  /** To be asked of every usage in order, inherited ones included. */
  counts({ type, payload }: Json, { input, output, cacheRead, cacheWrite }: Usage): boolean {
    const own = [input, output, cacheRead, cacheWrite].join()
    if (type === 'token_usage_record') {
      this.#recorded.add(own)
      return true
    }
    if (input + output + cacheRead + cacheWrite === 0 || this.#recorded.has(own)) return false
    const totals = obj(obj(obj(payload).info).total_token_usage)
    const { size } = this.#totals
    return this.#totals.add(TOTALS.map((name) => num(totals[`${name}_tokens`])).join()).size > size
  }
}
