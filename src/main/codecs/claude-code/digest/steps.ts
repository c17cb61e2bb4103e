// The model calls of a transcript, each of which may be written as several records.
import { bothDiffer } from '../../../history/builder/folding.ts'
import { type Spending, spentOf } from '../../../history/digest/digest.ts'
import { contextSize } from '../../../history/tools.ts'
import { type Json, obj, str, timeOf } from '../../../storage/shape.ts'
import { identify } from '../record.ts'
import { billsIn, spendingOf } from '../usage.ts'

/** Matches the API's own message ids, which are unique. A gateway may use the same id for all calls. */
const API_ID = /^msg_(?:[a-z]+_)?01[A-Za-z0-9]{22}$/
/** Enough for the records of one call to find each other across an append. */
const STEPS_REMEMBERED = 4

export interface Step {
  id: string
  node: string
  /** As in `Spent`. */
  call: string
  request: string | undefined
  context: number
  stopReason: string | undefined
  output: number
  /** The indexes of the step's rows in `Spending.calls`. */
  rows: number[]
  /** A result or a prompt has come since its last record. */
  isAnswered: boolean
}

export class Steps {
  readonly #spending: Spending
  readonly #byId: Map<string, Step>
  #last: Step | undefined

  constructor(spending: Spending, recent: readonly Step[] = []) {
    this.#spending = spending
    this.#byId = new Map(recent.map((step) => [step.id, step]))
    this.#last = recent.at(-1)
  }

  recent(): Step[] {
    return [...this.#byId.values()].slice(-STEPS_REMEMBERED)
  }

  noteResult(): void {
    if (this.#last) this.#last.isAnswered = true
  }

  /** Gives the step that the record is a part of, if it is a model's reply. */
  take(record: Json): Step | undefined {
    if (record.type === 'user') this.noteResult()
    if (record.type === 'cost-state') this.#spending.bills = billsIn(record)
    const message = obj(record.message)
    if (record.type !== 'assistant' || message.model === '<synthetic>') return undefined

    const node = str(record.uuid) ?? identify(record)?.id ?? ''
    const id = str(message.id) ?? node
    const request = str(record.requestRef) ?? str(record.requestId)
    const { usage } = spendingOf(message)
    const context = contextSize(usage)
    const stopReason = str(message.stop_reason)
    const time = timeOf(record.timestamp)
    let step = this.#byId.get(id)
    const isOtherCall =
      step?.isAnswered && (bothDiffer(step.context, context) || bothDiffer(step.stopReason, stopReason))
    if (!step || isOtherCall || bothDiffer(step.request, request)) {
      // The copies that 1.0.x makes on resuming have new times, and no request.
      const call = API_ID.test(id) ? `${id.slice(4)} ${context}` : `${id} ${time}`
      if (request === undefined && API_ID.test(id)) this.#spending.mayBeRetimed = true
      step = { id, node, call, request, context, stopReason, output: 0, rows: [], isAnswered: false }
      this.#byId.delete(id)
      this.#byId.set(id, step)
    }
    this.#last = Object.assign(step, { stopReason, isAnswered: false })
    if (usage.output < step.output) return step

    // Older versions write partial counts first.
    step.output = usage.output
    const { calls } = this.#spending
    for (const [part, row] of spentOf(this.#spending, step.call, time, str(message.model), usage).entries()) {
      step.rows[part] ??= calls.length
      calls[step.rows[part]] = row
    }
    return step
  }
}
