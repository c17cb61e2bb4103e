// Reads token counts. Versions before 1.0.102 record them only as a total when a run ends.

import { tokenTotal } from '../../../shared/format.ts'
import type { Charge, Usage } from '../../../shared/model.ts'
import { joinUsage } from '../../history/tools.ts'
import { countOf, type Json, obj, str } from '../../storage/shape.ts'
import type { LogEvent } from './records.ts'

/** `totalNanoAiu` is GitHub's own charge. */
const NANO_AIU_PER_DOLLAR = 1e11

/** `earlier` is subtracted. `inputTokens` includes the cached tokens. */
function chargeIn(model: unknown, usage: Json, earlier: Json = {}): Charge {
  const counted = (name: string): number => Math.max(0, (countOf(usage[name]) ?? 0) - (countOf(earlier[name]) ?? 0))
  const cacheRead = counted('cacheReadTokens')
  const cacheWrite = counted('cacheWriteTokens')
  const input = Math.max(0, counted('inputTokens') - cacheRead - cacheWrite)
  const fast = /^claude-.*-fast$/.test(str(model) ?? '')
  return { input, output: counted('outputTokens'), cacheRead, cacheWrite, ...(fast && { fast }) }
}

/** The usage of one call. Undefined if no tokens were counted. */
export function usageIn(usage: Json): Usage | undefined {
  const tokens = chargeIn(usage.model, usage)
  const charged = countOf(usage.totalNanoAiu ?? obj(usage.copilotUsage).totalNanoAiu)
  if (tokenTotal(tokens) === 0) return undefined
  return charged ? { ...tokens, recordedCost: charged / NANO_AIU_PER_DOLLAR } : tokens
}

function requestsIn(metrics: Json): number {
  return Object.values(metrics).reduce((sum: number, each) => sum + (countOf(obj(obj(each).requests).count) ?? 0), 0)
}

/** Works out what each run added to the totals in `session.shutdown`. It must see the events of all agents. */
export class RunTotals {
  /** A run has steps whose tokens are recorded nowhere, because it wrote no total. */
  hasUncounted = false
  #hasUsageRecords = false
  #previous: Json = {}
  readonly #steps = new Set<string>()

  /** Returns the usage that the event adds, if it ends a run whose calls have no records of their own. */
  take({ type, id, data }: LogEvent): Usage | undefined {
    this.#hasUsageRecords ||= type === 'session.usage_record'
    if (this.#hasUsageRecords) return undefined
    if (type === 'assistant.message' && data.model !== undefined) this.#steps.add(str(data.apiCallId) ?? id)
    if (type === 'session.resume') {
      this.hasUncounted ||= this.#steps.size > 0
      this.#steps.clear()
    }
    if (type !== 'session.shutdown') return undefined
    const metrics = obj(data.modelMetrics)
    // 1.0.60 gives the run's own total. From 1.0.68 on, it starts from the total of the run before.
    const earlier = requestsIn(metrics) >= requestsIn(this.#previous) + this.#steps.size ? this.#previous : {}
    this.#previous = metrics
    this.#steps.clear()
    const charges = Object.entries(metrics).map(
      ([model, each]): Charge => ({
        ...chargeIn(model, obj(obj(each).usage), obj(obj(earlier[model]).usage)),
        model,
        summed: true,
      }),
    )
    return joinUsage(charges.filter((charge) => tokenTotal(charge) > 0))
  }

  /** The last run has steps that only a total at its end will count. */
  get isPending(): boolean {
    return !this.#hasUsageRecords && this.#steps.size > 0
  }
}
