// One pass over a rollout that notes what each record tells of files. It goes on from where it stopped.
import type { ToolBlock } from '../../../../shared/model.ts'
import type { Action, Call, Fact, Result } from '../../../history/facts.ts'
import type { Testimony } from '../../../history/files/chronicle.ts'
import { type Evidence, RISK } from '../../../history/files/evidence.ts'
import { lingering } from '../../../history/files/lingering.ts'
import { DAMAGED_RECORD, everywhere, keptEvidence, USERS_TURN, witnessOf } from '../../../history/files/scenes.ts'
import { GrowingFile } from '../../../storage/growing-file.ts'
import { type LineSpan, recordsAt } from '../../../storage/json-lines.ts'
import { type Json, num, obj, str } from '../../../storage/shape.ts'
import { callIn, PATCH_TOOL, resultIn, SCRIPT_TOOL } from '../calls.ts'
import { payloadOf } from '../content.ts'
import { itemIn } from '../items.ts'
import type { Piece } from '../lineage.ts'
import { type Line, TurnReader } from '../turns.ts'
import { callEvidence, itemEvidence, scriptSuspicions } from './calls.ts'

export interface Note extends Testimony {
  /** Never less than that of the note before. */
  time: number
  offset: number
  /** When its command began, which may have acted at any time since. */
  since?: number
  /** The call that it makes or reports on, or what a script ran. A copy is known by it, and hooks name it. */
  call?: string
  /** The threads that it started. */
  children?: string[]
}

/** A call of which more may come. */
interface OpenCall {
  block: ToolBlock
  label: string
  step: string
  line: Line
  time: number
  cwd: string | null
  /** The commands that it is known to have run, and `apply_patch` if it patched. */
  recorded: Set<string>
  result?: Result
}

type Reread = (payloads: Json[]) => Evidence[]

const isScript = ({ name }: ToolBlock): boolean => name === SCRIPT_TOOL
const isRunning = ({ output }: Result): boolean => /^(Process|Script) running with/.test(output)
const ranToEnd = (result?: Result): boolean =>
  result !== undefined && !isRunning(result) && !result.output.includes('aborted by user')
const ofCall =
  (cwd: string | null): Reread =>
  ([call = {}, output]) =>
    callEvidence(callIn(call, null).block, output && resultIn(output), cwd)
const ofItem =
  (cwd: string | null): Reread =>
  ([event = {}]) =>
    itemEvidence(itemIn(event) ?? {}, cwd)

/** Holds on to no record: after the first reading, it takes them from the file. */
function rereader(path: string, spans: LineSpan[], records: Json[] | undefined, read: Reread): () => Evidence[] {
  return () => {
    const now = records ?? recordsAt(path, spans).map(obj)
    records = undefined
    return read(now.map(payloadOf))
  }
}

export class RolloutNotes {
  readonly piece: Piece
  readonly file: GrowingFile
  readonly #notes: Note[] = []
  readonly #reader: TurnReader
  readonly #open = new Map<string, OpenCall>()
  /** The calls whose own records have been told, so that a late item of theirs would only repeat them. */
  readonly #told = new Set<string>()
  /** The last node. Whatever happens counts as part of it, though an earlier step may have set it going. */
  #node = ''
  #time = 0
  #offset = 0
  #badLines = 0

  constructor(piece: Piece) {
    this.piece = piece
    this.file = new GrowingFile(piece.path)
    this.#reader = new TurnReader(piece.header.cwd, { add: (fact, line) => this.#take(fact, line) })
    this.#reader.begin(piece)
  }

  readOn(): Promise<void> {
    return this.file.readOn((record, span, ordinal) => this.#reader.take({ record, span, ordinal }))
  }

  notes(): Note[] {
    return [...this.#notes, ...this.#unfinished(), ...this.#damage()]
  }

  #note(label: string, more: Partial<Note> = {}, record = this.#node): Note {
    const by = witnessOf(this.piece.thread, record, label)
    return { by, startsStep: false, time: this.#time, offset: this.#offset, ...more }
  }

  #evidenceIn(lines: readonly Line[], read: Reread): Evidence[] {
    const spans = lines.map(({ span: { line, offset, length } }) => ({ line, offset, length }))
    const evidence = rereader(
      this.piece.path,
      spans,
      lines.map(({ record }) => record),
      read,
    )
    return keptEvidence(evidence)
  }

  #damage(): Note[] {
    return this.file.problems.length > this.#badLines ? [this.#note('', { evidence: [DAMAGED_RECORD] })] : []
  }

  #take(fact: Fact, line: Line): void {
    const [[part], payload] = [fact.parts, payloadOf(line.record)]
    this.#notes.push(...this.#damage())
    this.#badLines = this.file.problems.length
    // A turn that begins has not seen the end of the last one's work, if that was killed.
    if (payload.type === 'task_started' || (fact.kind === 'prompt' && !fact.traits?.mark)) this.#closeCalls()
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
    this.#notes.push(this.#note(fact.label, { startsStep: true, finds: isUsers ? [USERS_TURN] : undefined }))
  }

  #takeCall({ block, label }: Call, line: Line): void {
    const [step, time, { cwd }] = [this.#node, this.#time, this.#reader]
    this.#told.delete(block.id)
    this.#open.set(block.id, { block, label, step, line, time, cwd, recorded: new Set() })
    this.#notes.push(this.#note('', { call: block.id }))
  }

  #takeAction({ id, label, block, children, isNested }: Action, line: Line): void {
    const [call, payload] = [this.#open.get(id), payloadOf(line.record)]
    if (!isNested && this.#told.has(id)) return
    call?.recorded.add(block.command ?? block.name)
    const since = block.name === PATCH_TOOL ? undefined : (num(payload.started_at_ms) ?? call?.time)
    const evidence = this.#evidenceIn([line], ofItem(call?.cwd ?? this.#reader.cwd))
    this.#notes.push(this.#note(label, { evidence, since, children, call: block.id }))
  }

  #takeResult(result: Result, line: Line): void {
    const { id, children } = result
    const call = this.#open.get(id)
    if (!call) {
      this.#notes.push(
        this.#note('', { evidence: [everywhere(RISK.named, 'a call that is not recorded may have changed it')] }),
      )
      return
    }
    const { block, label, step, time, cwd, recorded } = call
    const note = this.#note(label, { call: id, children }, step)
    this.#notes.push(note)
    call.result = { ...result, output: result.output.slice(0, 80), images: undefined }
    // Where commands are recorded, that is when they end, which can be after the script that began them.
    if (isScript(block) ? line.record.ordinal !== undefined : isRunning(result)) return
    this.#open.delete(id)
    if (isScript(block)) Object.assign(note, { since: time, evidence: this.#suspicionsOf(call) })
    else if (recorded.size === 0) {
      this.#told.add(id)
      note.evidence = this.#evidenceIn([call.line, line], ofCall(cwd))
      if (!block.edits) note.since = time
    }
  }

  /** It put back the whole working tree. */
  #takeUndo({ label }: Fact): void {
    const paths = new Set(
      this.#notes.flatMap(({ evidence = [] }) =>
        evidence.flatMap(({ type, path }) => (type === 'suspicion' ? [] : path)),
      ),
    )
    this.#notes.push(this.#note(label, { evidence: [...paths].map((path) => ({ type: 'change', path })) }))
  }

  #suspicionsOf({ block, result, recorded, cwd }: OpenCall): Evidence[] {
    if (!isScript(block)) return recorded.size > 0 ? [] : callEvidence(block, undefined, cwd)
    return scriptSuspicions(str(block.input) ?? '', recorded, ranToEnd(result), cwd)
  }

  #unfinished(): Note[] {
    return [...this.#open.values()].flatMap((call) => {
      const { block, result, label, time } = call
      const suspicions = this.#suspicionsOf(call)
      // A script that returned either never came to such a command, or left it running.
      const isReturned = isScript(block) && ranToEnd(result)
      const evidence = !isReturned ? suspicions : result?.isError ? [] : lingering(suspicions, label)
      return evidence.length > 0 ? this.#note(label, { evidence, since: time, call: block.id }) : []
    })
  }

  #closeCalls(): void {
    this.#notes.push(...this.#unfinished())
    this.#open.clear()
  }
}
