// The tool calls of one transcript, each from its record to its result.

import type { Spawn } from '../../../files/assembly/order.ts'
import { type FileEvent, RISK } from '../../../files/events.ts'
import { UNRECORDED_CALL } from '../../../files/step-events.ts'
import { toolLabel } from '../../../history/tools.ts'
import type { LineSpan } from '../../../storage/json-lines.ts'
import { type Json, obj, str } from '../../../storage/shape.ts'
import { wasDeclined } from '../parts.ts'
import { labelOf, type RecordBatch } from './batch.ts'
import { eventsOfCall, isCommand, pathOf, possibleWritesOf, type ToolCall } from './calls.ts'
import { runsInBackground } from './commands.ts'
import { EDITING_TOOLS } from './edits.ts'
import { type Exchange, exchangeOf, reloader } from './exchange.ts'

/** A record, with its batch and that batch's index. */
export interface RecordContext {
  record: Json
  span: LineSpan
  cwd: string | null
  batch: RecordBatch
  index: number
}

interface OpenCall extends ToolCall {
  batch: RecordBatch
  span: LineSpan
  label: string
}

const isIn = (set: ReadonlySet<string>, id: string) => (): boolean => set.has(id)

export class OpenCalls {
  readonly spawns = new Map<string, Spawn>()
  /** The reads that a later record says were cut short. */
  readonly cutReads = new Set<string>()
  /** The subagents' records are in this transcript itself. */
  hasInlineAgents = false
  readonly #file: string
  readonly #open = new Map<string, OpenCall>()

  constructor(file: string) {
    this.#file = file
  }

  begin(block: Json, { cwd, span, batch, index }: RecordContext): void {
    const id = str(block.id)
    const name = str(block.name) ?? 'Tool'
    const input = obj(block.input)
    if (id === undefined) return
    const label = labelOf(toolLabel(name, input, cwd))
    batch.by.label ||= label
    this.#open.set(id, { name, input, cwd, batch, span, label })
    if (name === 'Agent' || name === 'Task')
      this.spawns.set(id, { child: undefined, label, from: index, riskIfMissing: RISK.none })
  }

  /** `lastCwd` is that of the record before: an earlier call of the same reply can have moved the shell. */
  answer(block: Json, { record, span, cwd, batch, index }: RecordContext, lastCwd: string | null): FileEvent[] {
    const id = str(block.tool_use_id) ?? ''
    const open = this.#open.get(id)
    this.#open.delete(id)
    if (!open) return block.is_error ? [] : [UNRECORDED_CALL]

    const call = { ...open, cwd: lastCwd ?? open.cwd }
    const exchange = exchangeOf(call.input, record, block)
    const path = EDITING_TOOLS.has(call.name) ? pathOf(call) : undefined
    batch.call = id
    batch.by.isCommand = isCommand(call)
    batch.by.label ||= open.label
    if (path) batch.edit ??= { path, callRecord: open.batch.by.record, hasFailed: exchange.isError }
    batch.run = { overlaps: 0, isBackground: call.name === 'Bash' && runsInBackground(exchange) }
    this.#closeSpawn(this.spawns.get(id), exchange, index)
    const reload = reloader(this.#file, id, open.span, span)
    const isDeclined = wasDeclined(exchange.output, record)
    return eventsOfCall(call, { exchange, reload, cwd, isDeclined, isCut: isIn(this.cutReads, id) })
  }

  /** What the calls that were cut off, or still run, may have done, with the id of each record's first such call. */
  unanswered(): Map<RecordBatch, { call: string; events: FileEvent[] }> {
    const byBatch = new Map<RecordBatch, { call: string; events: FileEvent[] }>()
    for (const [id, open] of this.#open) {
      const { call = id, events = [] } = byBatch.get(open.batch) ?? {}
      byBatch.set(open.batch, { call, events: [...events, ...possibleWritesOf(open)] })
    }
    return byBatch
  }

  #closeSpawn(spawn: Spawn | undefined, { input, detail, output, isError }: Exchange, index: number): void {
    if (!spawn) return
    const isLaunch = detail.status === undefined ? /^Async agent launched/.test(output) : detail.status !== 'completed'
    if (!isLaunch) spawn.to = index
    spawn.child = str(detail.agentId)
    const onlyReads = input.subagent_type === 'Explore' || input.subagent_type === 'Plan'
    const isInline = index - spawn.from > 1 && this.hasInlineAgents
    spawn.riskIfMissing = isInline ? RISK.none : isError || onlyReads ? RISK.possible : RISK.named
  }
}
