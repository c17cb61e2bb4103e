// One pass over a transcript that notes what each record tells of files. It goes on from where it stopped.
import { textIn } from '../../../history/content.ts'
import { type Evidence, RISK } from '../../../history/files/evidence.ts'
import { DAMAGED_RECORD, everywhere, USERS_TURN } from '../../../history/files/scenes.ts'
import { resolvePath } from '../../../history/paths.ts'
import { GrowingFile } from '../../../storage/growing-file.ts'
import type { LineSpan } from '../../../storage/json-lines.ts'
import { type Json, obj, str, timeOf } from '../../../storage/shape.ts'
import { type Surroundings, surroundingsOf } from '../layout.ts'
import { commandOf, contentOf, identify, type Role, tagged } from '../record.ts'
import { SideFiles } from '../retention.ts'
import { suspicionsOf } from './calls.ts'
import { type Base, Checkpoints } from './checkpoints.ts'
import { labelOf, type Note } from './note.ts'
import { type Noting, OpenCalls } from './open-calls.ts'
import { mentionEvidence } from './reads.ts'

const fitsAnything = (): boolean => true

export class TranscriptNotes {
  readonly around: Surroundings
  readonly file: GrowingFile
  readonly notes: Note[] = []
  readonly checkpoints = new Checkpoints()
  readonly sideFiles = new SideFiles()
  readonly calls: OpenCalls
  project: string | null = null

  /** The place of each record's note. */
  readonly #places = new Map<string, number>()
  #base: Base = { folder: null, hasMoved: false }
  #cwd: string | null = null
  #replyId: string | undefined
  #badLines = 0
  /** The last prompt, until the model has answered. */
  #freshPrompt: Note | undefined
  /** The place of the last prompt or change. */
  #lastLandmark = -1
  /** A record since the last prompt goes on from before that place. */
  #isRewound = false

  constructor(path: string) {
    this.around = surroundingsOf(path)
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
    if (!identity || this.#places.has(identity.id)) return
    const { id, role } = identity

    const time = Math.max(this.notes.at(-1)?.time ?? 0, timeOf(record.timestamp) ?? 0)
    const by = { record: id, label: '', actor: this.around.id }
    const note: Note = { by, startsStep: false, time, base: this.#base }
    const noting = { record, span, note, cwd: str(record.cwd) ?? this.#cwd, place: this.notes.length }
    if (this.file.problems.length > this.#badLines) note.finds = [DAMAGED_RECORD]
    this.#badLines = this.file.problems.length
    if (role === 'call') this.#takeCalls(blocks, noting)
    else if (role === 'result') this.#takeResults(blocks, noting)
    else if (role === 'folded') note.evidence = this.#takeAttachment(noting)
    else this.#takeMessage(role, textIn(blocks), noting)
    this.#cwd = noting.cwd
    this.#places.set(id, this.notes.push(note) - 1)
  }

  #takeBookkeeping(record: Json, line: number): void {
    const folder = record.type === 'relocated' ? str(record.relocatedCwd) : undefined
    if (folder && folder !== this.#base.folder) this.#base = { folder, hasMoved: true }
    this.checkpoints.note(record)
    this.sideFiles.noteCheckpoint(record, line)
  }

  #takeCalls(blocks: readonly Json[], noting: Noting): void {
    const replyId = str(obj(noting.record.message).id)
    noting.note.startsStep = replyId === undefined || replyId !== this.#replyId
    this.#replyId = replyId
    this.#freshPrompt = undefined
    for (const block of blocks) if (block.type === 'tool_use') this.calls.begin(block, noting)
  }

  #takeResults(blocks: readonly Json[], noting: Noting): void {
    this.#replyId = undefined
    const evidence = blocks.flatMap((block) =>
      block.type === 'tool_result' ? this.calls.answer(block, noting, this.#cwd) : [],
    )
    if (evidence.some(({ type }) => type === 'change')) this.#lastLandmark = noting.place
    if (evidence.length > 0) noting.note.evidence = evidence
  }

  #takeAttachment({ record, note, cwd, span }: Noting): Evidence[] | undefined {
    const { type, filename, toolUseID } = obj(record.attachment)
    if (type === 'read_truncation_notice') this.calls.cutReads.add(str(toolUseID) ?? '')
    if (typeof filename !== 'string' || (type !== 'file' && type !== 'edited_text_file')) return undefined
    const path = resolvePath(cwd, filename)
    note.by.label = labelOf(`${type === 'file' ? '@' : 'A notice of changes in '}${path.split('/').at(-1)}`)
    if (type === 'file') return mentionEvidence(path, record, this.file.path, span)
    const prompt = this.#freshPrompt
    if (!prompt) return [{ type: 'alarm', path, rereads: true }]
    // The change came before the prompt, whose checkpoint has taken it in.
    prompt.finds = [...(prompt.finds ?? []), { type: 'alarm', path }]
    return [{ type: 'glimpse', path, fits: fitsAnything }]
  }

  #takeMessage(role: Role, text: string, noting: Noting): void {
    const { record, note, cwd } = noting
    const parent = record.parentUuid === null ? -1 : this.#places.get(str(record.parentUuid) ?? '')
    const canRewind = role === 'prompt' || role === 'meta' || text.startsWith('<command-')
    this.#isRewound ||= canRewind && record.isSidechain !== true && parent !== undefined && parent < this.#lastLandmark
    if (role === 'prompt' || role === 'command') this.#takePrompt(role === 'command' ? commandOf(text) : text, noting)
    const command = role === 'command' ? tagged(text, 'bash-input') : undefined
    if (command !== undefined) note.evidence = suspicionsOf({ name: 'Bash', input: { command }, cwd })
    if (role === 'notification') note.evidence = this.calls.finish(tagged(text, 'tool-use-id') ?? '')
  }

  #takePrompt(text: string, { record, note, place }: Noting): void {
    note.by.label = labelOf(text)
    note.startsStep = true
    note.isPrompt = true
    this.#replyId = undefined
    this.calls.hasInlineAgents ||= record.isSidechain === true && !this.around.isAgent
    if (this.around.isAgent || record.isSidechain === true) return
    // Rewinding the files along with the conversation leaves no record.
    const rewind = { ...everywhere(RISK.named, 'the files may have been rewound'), onlyMet: true }
    note.finds = [...(note.finds ?? []), USERS_TURN, ...(this.#isRewound ? [rewind] : [])]
    this.#freshPrompt = note
    this.#lastLandmark = place
    this.#isRewound = false
  }
}
