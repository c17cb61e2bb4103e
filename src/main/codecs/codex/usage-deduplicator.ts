// Counts each model call's tokens once, although Codex repeats them many times. The running totals cannot be used as
// figures: they include a fork's source, and can reset or decrease. But a new total does identify a new call.
import type { Usage } from '../../../shared/model.ts'
import { countOf, type Json, obj } from '../../storage/shape.ts'

const TOTALS = ['input', 'cached_input', 'output', 'reasoning_output', 'total']

export class UsageDeduplicator {
  readonly #recorded = new Set<string>()
  readonly #totals = new Set<string>()

  /** Whether this usage is new. Must be called for every usage in order, inherited ones included. */
  isNew({ type, payload }: Json, { input, output, cacheRead, cacheWrite }: Usage): boolean {
    const own = [input, output, cacheRead, cacheWrite].join()
    if (type === 'token_usage_record') {
      this.#recorded.add(own)
      return true
    }
    if (input + output + cacheRead + cacheWrite === 0 || this.#recorded.has(own)) return false
    const totals = obj(obj(obj(payload).info).total_token_usage)
    const { size } = this.#totals
    return this.#totals.add(TOTALS.map((name) => countOf(totals[`${name}_tokens`])).join()).size > size
  }
}
