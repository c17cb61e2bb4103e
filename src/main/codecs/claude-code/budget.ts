// No record says that `--max-budget-usd` ended a run, but the budget and the cost at exit are both there.
import type { Ending, Fact } from '../../history/facts.ts'
import { type Json, num, obj } from '../../storage/shape.ts'

export class Budget {
  /** Set while the last run is one that went over. */
  ending: Ending | undefined
  #dollars: number | undefined
  /** A cost covers the whole session, and a budget only its own run. */
  #costBefore = 0

  observe(record: Json, fact: Fact | null): void {
    if (fact?.kind === 'prompt' || (fact?.kind === 'reply' && !fact.traits?.synthetic)) this.ending = undefined
    else if (fact?.kind === 'note' && obj(record.attachment).type === 'budget_usd')
      this.#dollars = num(obj(record.attachment).total)
    const cost = !fact && record.type === 'cost-state' ? num(record.totalCostUSD) : undefined
    if (cost === undefined) return
    if (this.#dollars !== undefined && cost - this.#costBefore >= this.#dollars)
      this.ending = { cause: 'budget', message: `--max-budget-usd ${this.#dollars}` }
    this.#costBefore = cost
    this.#dollars = undefined
  }
}
