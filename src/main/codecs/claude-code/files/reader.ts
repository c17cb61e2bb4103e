// Reads the file events of each record of a transcript, and continues from where it stopped when the file grows.

import { exists } from '../../../files/constructors.ts'
import { type FileEvent, RISK, USERS_TURN } from '../../../files/events.ts'
import { anyFileMayChange, DAMAGED_RECORD } from '../../../files/step-events.ts'
import { textIn } from '../../../history/content.ts'
import { promptLabel } from '../../../history/message-labels.ts'
import { resolvePath } from '../../../history/paths.ts'
import { GrowingFile } from '../../../storage/growing-file.ts'
import type { LineSpan } from '../../../storage/json-lines.ts'
import { type Json, obj, str, timeOf } from '../../../storage/shape.ts'
import { locationOf, type TranscriptLocation } from '../layout.ts'
import { commandOf, contentOf, identify, type Role, tagged } from '../record.ts'
import { SideFiles } from '../retention.ts'
import { labelOf, type RecordBatch } from './batch.ts'
import { possibleWritesOf } from './calls.ts'
import { type Base, Checkpoints } from './checkpoints.ts'
import { OpenCalls, type RecordContext } from './open-calls.ts'
import { mentionEvents } from './reads.ts'

export class TranscriptReader {
  readonly location: TranscriptLocation
  readonly file: GrowingFile
  readonly batches: RecordBatch[] = []
  readonly checkpoints = new Checkpoints()
  readonly sideFiles = new SideFiles()
  readonly calls: OpenCalls
  /** The id of the call that started this subagent, where its meta file says. */
  spawnedBy: string | undefined
  project: string | null = null

  /** The index of each record's batch. */
  readonly #indexes = new Map<string, number>()
  #base: Base = { folder: null, hasMoved: false }
  #cwd: string | null = null
  #replyId: string | undefined
  /** The last prompt, until the model has answered. */
  #freshPrompt: RecordBatch | undefined
  /** The index of the batch of the last prompt or file change. */
  #lastPromptOrChange = -1
  /** A record since the last prompt has a parent before `#lastPromptOrChange`, so the conversation was rewound. */
  #isRewound = false

  constructor(path: string) {
    this.location = locationOf(path)
    this.file = new GrowingFile(path)
    this.calls = new OpenCalls(path)
  }

  readOn(): Promise<void> {
    return this.file.readOn((record, { line, offset, length }) => this.#take(record, { line, offset, length }))
  }

  #take(record: Json, span: LineSpan): void {
    const blocks = contentOf(record)
    const identity = identify(record, blocks)
    if (this.project === null && typeof record.cwd === 'string') {
      this.project = record.cwd
      if (!this.#base.hasMoved) this.#base = { folder: record.cwd, hasMoved: false }
    }
    if (!identity) this.#takeBookkeeping(record, span.line)
    if (!identity || this.#indexes.has(identity.id)) return
    const { id, role } = identity

    const time = Math.max(this.batches.at(-1)?.time ?? 0, timeOf(record.timestamp) ?? 0)
    const by = { record: id, label: '', actor: this.location.id }
    const batch: RecordBatch = { by, startsStep: false, time, base: this.#base }
    const context = { record, span, batch, cwd: str(record.cwd) ?? this.#cwd, index: this.batches.length }
    if (this.file.takeNewDamage()) batch.initialEvents = [DAMAGED_RECORD]
    if (role === 'call') this.#takeCalls(blocks, context)
    else if (role === 'result') this.#takeResults(blocks, context)
    else if (role === 'folded') batch.events = this.#takeAttachment(context)
    else this.#takeMessage(role, textIn(blocks), context)
    this.#cwd = context.cwd
    this.#indexes.set(id, this.batches.push(batch) - 1)
  }

  #takeBookkeeping(record: Json, line: number): void {
    const folder = record.type === 'relocated' ? str(record.relocatedCwd) : undefined
    if (folder && folder !== this.#base.folder) this.#base = { folder, hasMoved: true }
    this.checkpoints.add(record)
    this.sideFiles.noteCheckpoint(record, line)
  }

  #takeCalls(blocks: readonly Json[], context: RecordContext): void {
    const replyId = str(obj(context.record.message).id)
    context.batch.startsStep = replyId === undefined || replyId !== this.#replyId
    this.#replyId = replyId
    this.#freshPrompt = undefined
    for (const block of blocks) if (block.type === 'tool_use') this.calls.begin(block, context)
  }

  #takeResults(blocks: readonly Json[], context: RecordContext): void {
    this.#replyId = undefined
    const events = blocks.flatMap((block) =>
      block.type === 'tool_result' ? this.calls.answer(block, context, this.#cwd) : [],
    )
    if (events.some(({ type }) => type === 'change')) this.#lastPromptOrChange = context.index
    if (events.length > 0) context.batch.events = events
  }

  #takeAttachment({ record, batch, cwd, span }: RecordContext): FileEvent[] | undefined {
    const { type, filename, toolUseID } = obj(record.attachment)
    if (type === 'read_truncation_notice') this.calls.cutReads.add(str(toolUseID) ?? '')
    if (typeof filename !== 'string' || (type !== 'file' && type !== 'edited_text_file')) return undefined
    const path = resolvePath(cwd, filename)
    batch.by.label = labelOf(`${type === 'file' ? '@' : 'A notice of changes in '}${path.split('/').at(-1)}`)
    if (type === 'file') return mentionEvents(path, record, this.file.path, span)
    const prompt = this.#freshPrompt
    if (!prompt) return [{ type: 'modified-externally', path, isReadAgain: true }]
    // The change came before the prompt, whose checkpoint already includes it.
    prompt.initialEvents = [...(prompt.initialEvents ?? []), { type: 'modified-externally', path }]
    return [exists(path)]
  }

  #takeMessage(role: Role, text: string, context: RecordContext): void {
    const { record, batch, cwd } = context
    const parent = record.parentUuid === null ? -1 : this.#indexes.get(str(record.parentUuid) ?? '')
    const canRewind = role === 'prompt' || role === 'meta' || text.startsWith('<command-')
    this.#isRewound ||=
      canRewind && record.isSidechain !== true && parent !== undefined && parent < this.#lastPromptOrChange
    if (role === 'prompt' || role === 'command') this.#takePrompt(role === 'command' ? commandOf(text) : text, context)
    const command = role === 'command' ? tagged(text, 'bash-input') : undefined
    if (command !== undefined) {
      batch.by.isUsers = true
      batch.events = possibleWritesOf({ name: 'Bash', input: { command }, cwd })
    }
    if (role === 'notification') batch.endsCall = tagged(text, 'tool-use-id')
  }

  #takePrompt(text: string, { record, batch, index }: RecordContext): void {
    batch.by.label = labelOf(promptLabel(text))
    batch.startsStep = true
    batch.isPrompt = true
    this.#replyId = undefined
    this.calls.hasInlineAgents ||= record.isSidechain === true && !this.location.isAgent
    if (this.location.isAgent || record.isSidechain === true) return
    // Rewinding the files along with the conversation leaves no record.
    const rewind = { ...anyFileMayChange(RISK.named, 'the files may have been rewound'), onlyKnownFiles: true }
    batch.initialEvents = [...(batch.initialEvents ?? []), USERS_TURN, ...(this.#isRewound ? [rewind] : [])]
    this.#freshPrompt = batch
    this.#lastPromptOrChange = index
    this.#isRewound = false
  }
}
