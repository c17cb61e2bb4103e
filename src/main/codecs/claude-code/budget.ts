// Detects that `--max-budget-usd` ended a run. No record says so, but the budget and the cost at
// exit are both recorded.
import type { Ending, Fact } from '../../history/facts.ts'
import { type Json, num, obj } from '../../storage/shape.ts'

export class Budget {
  /** Set if the last run exceeded its budget. */
  ending: Ending | undefined
  #dollars: number | undefined
  /** The recorded cost covers the whole session, but a budget covers only one run, so earlier runs are subtracted. */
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
