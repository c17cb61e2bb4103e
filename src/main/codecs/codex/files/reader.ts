// Reads the file events of each record of a rollout, and continues from where it stopped when the file grows.

import type { ToolBlock } from '../../../../shared/model.ts'
import { oneDegreeLower } from '../../../files/assembly/overlaps.ts'
import type { EventBatch } from '../../../files/event-log.ts'
import { type FileEvent, RISK, USERS_TURN } from '../../../files/events.ts'
import { DAMAGED_RECORD, lazyEvents, mayWrite, originOf, UNRECORDED_CALL } from '../../../files/step-events.ts'
import type { Action, Call, Fact, Result } from '../../../history/facts.ts'
import { GrowingFile } from '../../../storage/growing-file.ts'
import { type LineSpan, recordsAt } from '../../../storage/json-lines.ts'
import { asText, type Json, num, obj, str } from '../../../storage/shape.ts'
import { callIn, PATCH_TOOL, resultIn, SCRIPT_TOOL } from '../calls.ts'
import { payloadOf } from '../content.ts'
import { itemIn } from '../items.ts'
import type { LinkedRollout } from '../lineage.ts'
import { type RolloutLine, TurnReader } from '../turns.ts'
import { callEvents, itemEvents, scriptWrites } from './calls.ts'
import { withNewFiles } from './new-files.ts'

export interface RolloutBatch extends EventBatch {
  /** Never less than that of the batch before. */
  time: number
  offset: number
  /** When the batch's command began. It may have acted at any time since. */
  since?: number
  /**
   * The id of the call that the record makes or reports on, or of what a script ran. It identifies copies, and hooks
   * name it.
   */
  call?: string
  /** The threads that the call started. */
  children?: string[]
}

/** A call for which more records may follow. */
interface OpenCall {
  block: ToolBlock
  label: string
  step: string
  line: RolloutLine
  time: number
  cwd: string | null
  /** The commands that it is known to have run, and `apply_patch` if it patched. */
  recorded: Set<string>
  result?: Result
}

type Reread = (payloads: Json[]) => FileEvent[]

const isScript = ({ name }: ToolBlock): boolean => name === SCRIPT_TOOL
const isRunning = ({ output }: Result): boolean => /^(Process|Script) running with/.test(output)
const ranToEnd = (result?: Result): boolean =>
  result !== undefined && !isRunning(result) && !result.output.includes('aborted by user')
const ofCall =
  (cwd: string | null): Reread =>
  ([call = {}, output]) =>
    callEvents(callIn(call, null).block, output && resultIn(output), cwd)
const ofItem =
  (cwd: string | null, usesPipes: boolean): Reread =>
  ([event = {}]) =>
    itemEvents(itemIn(event) ?? {}, cwd, usesPipes)

function inBackground(events: readonly FileEvent[], label: string): FileEvent[] {
  const why = `“${label}”, which ran in the background, may have changed it`
  return events.flatMap((event) =>
    event.type === 'possible-write' && event.risk >= RISK.named ? { ...oneDegreeLower(event), why } : [],
  )
}

/** Holds on to no record: after the first reading, it takes them from the file. */
function rereader(path: string, spans: LineSpan[], records: Json[] | undefined, read: Reread): () => FileEvent[] {
  return () => {
    const now = records ?? recordsAt(path, spans).map(obj)
    records = undefined
    return read(now.map(payloadOf))
  }
}

export class RolloutReader {
  readonly piece: LinkedRollout
  readonly file: GrowingFile
  readonly #batches: RolloutBatch[] = []
  readonly #reader: TurnReader
  readonly #open = new Map<string, OpenCall>()
  /** The calls whose events were taken from their own records, so that a late item would only repeat them. */
  readonly #reported = new Set<string>()
  /** The last node. Whatever happens counts as part of it, though an earlier step may have started it. */
  #node = ''
  #time = 0
  #offset = 0

  constructor(piece: LinkedRollout) {
    this.piece = piece
    this.file = new GrowingFile(piece.path)
    this.#reader = new TurnReader(piece.header.cwd, { add: (fact, line) => this.#take(fact, line) })
    this.#reader.begin(piece)
  }

  readOn(): Promise<void> {
    return this.file.readOn((record, span, ordinal) => this.#reader.take({ record, span, ordinal }))
  }

  batches(): RolloutBatch[] {
    return [...this.#batches, ...this.#unfinished(), ...(this.file.hasNewDamage ? [this.#damage()] : [])]
  }

  #batch(label: string, more: Partial<RolloutBatch> = {}, record = this.#node): RolloutBatch {
    const by = originOf(this.piece.thread, record, label)
    if (more.since !== undefined && mayWrite(more.events)) by.isCommand = true
    return { by, startsStep: false, time: this.#time, offset: this.#offset, ...more }
  }

  #eventsIn(lines: readonly RolloutLine[], read: Reread): FileEvent[] {
    const spans = lines.map(({ span: { line, offset, length } }) => ({ line, offset, length }))
    const events = rereader(
      this.piece.path,
      spans,
      lines.map(({ record }) => record),
      read,
    )
    return lazyEvents(events)
  }

  #withNewFiles(events: FileEvent[], { block, time }: OpenCall): FileEvent[] {
    return withNewFiles(events, () => ({ input: asText(block.input), start: time, end: this.#time }))
  }

  #damage(): RolloutBatch {
    return this.#batch('', { events: [DAMAGED_RECORD] })
  }

  #take(fact: Fact, line: RolloutLine): void {
    const [part] = fact.parts
    const payload = payloadOf(line.record)
    if (this.file.takeNewDamage()) this.#batches.push(this.#damage())
    // If the previous turn was killed, its calls are still open when the next turn begins.
    if (payload.type === 'task_started' || (fact.kind === 'prompt' && !fact.traits?.midTurn)) this.#closeCalls()
    this.#time = Math.max(this.#time, num(payload.completed_at_ms) ?? fact.time ?? 0)
    this.#offset = line.span.offset
    if (fact.id) this.#begin(fact)
    if (part?.type === 'call') this.#takeCall(part, line)
    else if (part?.type === 'action') this.#takeAction(part, line)
    else if (part?.type === 'result') this.#takeResult(part, line)
    else if (payload.type === 'undo_completed' && payload.success) this.#takeUndo(fact)
  }

  #begin(fact: Fact): void {
    const isUsers = fact.kind === 'prompt' && !this.piece.header.parent
    this.#node = fact.id
    const initialEvents = isUsers ? [USERS_TURN] : undefined
    this.#batches.push(this.#batch(fact.label, { startsStep: true, isPrompt: fact.kind === 'prompt', initialEvents }))
  }

  #takeCall({ block, label }: Call, line: RolloutLine): void {
    const step = this.#node
    const time = this.#time
    const { cwd } = this.#reader
    this.#reported.delete(block.id)
    this.#open.set(block.id, { block, label, step, line, time, cwd, recorded: new Set() })
    this.#batches.push(this.#batch('', { call: block.id }))
  }

  #takeAction({ id, label, block, children, isNested }: Action, line: RolloutLine): void {
    const call = this.#open.get(id)
    const payload = payloadOf(line.record)
    if (!isNested && this.#reported.has(id)) return
    call?.recorded.add(block.command ?? block.name)
    const since = block.name === PATCH_TOOL ? undefined : (num(payload.started_at_ms) ?? call?.time)
    // Before it had a `tty` option, and items, Codex gave every `exec_command` a terminal.
    const usesPipes =
      payload.type === 'item_completed' && call !== undefined && !/\btty\b/.test(JSON.stringify(call.block.input))
    const events = this.#eventsIn([line], ofItem(call?.cwd ?? this.#reader.cwd, usesPipes))
    const batch = this.#batch(label, {
      events: call ? this.#withNewFiles(events, call) : events,
      since,
      children,
      call: block.id,
    })
    batch.by.isUsers = obj(payload.item).source === 'user_shell'
    this.#batches.push(batch)
  }

  #takeResult(result: Result, line: RolloutLine): void {
    const { id, children } = result
    const call = this.#open.get(id)
    if (!call) {
      this.#batches.push(this.#batch('', { events: [UNRECORDED_CALL] }))
      return
    }
    const { block, label, step, time, cwd, recorded } = call
    const batch = this.#batch(label, { call: id, children }, step)
    this.#batches.push(batch)
    call.result = { ...result, output: result.output.slice(0, 80), images: undefined }
    // Where commands are recorded, that is when they end, which can be after the script that began them.
    if (isScript(block) ? line.record.ordinal !== undefined : isRunning(result)) return
    this.#open.delete(id)
    if (isScript(block)) Object.assign(batch, { since: time, events: this.#possibleWritesOf(call) })
    else if (recorded.size === 0) {
      this.#reported.add(id)
      batch.events = this.#withNewFiles(this.#eventsIn([call.line, line], ofCall(cwd)), call)
      if (!block.edits) batch.since = time
    }
    if (batch.since !== undefined && mayWrite(batch.events)) batch.by.isCommand = true
  }

  /** An undo restores the whole working tree, so every file with an event counts as changed. */
  #takeUndo({ label }: Fact): void {
    const paths = new Set(
      this.#batches.flatMap(({ events = [] }) =>
        events.flatMap(({ type, path }) => (type === 'possible-write' ? [] : path)),
      ),
    )
    this.#batches.push(this.#batch(label, { events: [...paths].map((path) => ({ type: 'change', path })) }))
  }

  #possibleWritesOf({ block, result, recorded, cwd }: OpenCall): FileEvent[] {
    if (!isScript(block)) return recorded.size > 0 ? [] : callEvents(block, undefined, cwd)
    return scriptWrites(str(block.input) ?? '', recorded, ranToEnd(result), cwd)
  }

  #unfinished(): RolloutBatch[] {
    return [...this.#open.values()].flatMap((call) => {
      const { block, result, label, time } = call
      const writes = this.#possibleWritesOf(call)
      // A script that returned either never reached such a command, or left it running.
      const isReturned = isScript(block) && ranToEnd(result)
      const events = !isReturned ? writes : result?.isError ? [] : inBackground(writes, label)
      return events.length > 0 ? this.#batch(label, { events, since: time, call: block.id }) : []
    })
  }

  #closeCalls(): void {
    this.#batches.push(...this.#unfinished())
    this.#open.clear()
  }
}
