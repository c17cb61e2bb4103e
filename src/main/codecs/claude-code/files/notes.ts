// One pass over a transcript that notes what each record tells of files. It goes on from where it stopped.
import { textIn } from '../../../history/content.ts'
import type { Testimony } from '../../../history/files/chronicle.ts'
import { type Evidence, RISK, type Risk } from '../../../history/files/evidence.ts'
import { resolvePath } from '../../../history/files/paths.ts'
import { oneLine } from '../../../history/labels.ts'
import { toolLabel } from '../../../history/tools.ts'
import { GrowingFile } from '../../../storage/growing-file.ts'
import { type LineSpan, recordsAt } from '../../../storage/json-lines.ts'
import { type Json, obj, str, timeOf } from '../../../storage/shape.ts'
import { type Surroundings, surroundingsOf } from '../layout.ts'
import { wasDeclined } from '../parts.ts'
import { commandOf, contentOf, identify, type Role, tagged } from '../record.ts'
import { SideFiles } from '../retention.ts'
import { evidenceOf, pathOf, suspicionsOf, type ToolCall } from './calls.ts'
import { type Base, Checkpoints } from './checkpoints.ts'
import { runsInBackground } from './commands.ts'
import { EDITING_TOOLS } from './edits.ts'
import { type Exchange, exchangeOf, type Reload, reloader } from './exchange.ts'
import { readEvidence } from './reads.ts'

const LABEL_LENGTH = 60

export interface Note extends Testimony {
  /** Never less than that of the note before. */
  time: number
  base: Base
  isPrompt?: boolean
  /** The call whose result it is. */
  call?: string
  edit?: { path: string; callRecord: string; hasFailed: boolean }
}

/** A call that starts a subagent, and the places of its two notes. */
export interface Spawn {
  from: number
  /** Only where the call waited for the agent. */
  to?: number
  agent?: string
  /** What to assume if the agent's transcript is missing. */
  risk: Risk
}

interface OpenCall extends ToolCall {
  note: Note
  span: LineSpan
  label: string
}

const everywhere = (risk: Risk, why?: string): Evidence => ({ type: 'suspicion', path: '', risk, why })
const spanOf = ({ line, offset, length }: LineSpan): LineSpan => ({ line, offset, length })
const isIn = (set: ReadonlySet<string>, id: string) => (): boolean => set.has(id)

/** A file that the user mentioned is recorded as a Read's result would be. */
function mentionIn(record: Json): Exchange {
  const { content, truncated } = obj(record.attachment)
  const detail = truncated ? { type: 'cut' } : obj(content)
  return { input: {}, detail, output: '', isError: false, version: str(record.version) }
}

const mentionAt =
  (file: string, span: LineSpan): Reload =>
  () =>
    mentionIn(obj(recordsAt(file, [span])[0]))

export class TranscriptNotes {
  readonly around: Surroundings
  readonly file: GrowingFile
  readonly notes: Note[] = []
  readonly checkpoints = new Checkpoints()
  readonly sideFiles = new SideFiles()
  readonly spawns = new Map<string, Spawn>()
  /** The calls without a result, by id. */
  readonly #open = new Map<string, OpenCall>()
  /** What each command that runs in the background may do, by its call's id. */
  readonly #background = new Map<string, Evidence[]>()
  readonly #cutReads = new Set<string>()
  /** The place of each record's note. */
  readonly #places = new Map<string, number>()
  #base: Base = { folder: null, hasMoved: false }
  #cwd: string | null = null
  /** The place of the last prompt or change. */
  #lastLandmark = -1
  #replyId: string | undefined
  #badLines = 0
  #hasInlineAgents = false
  /** A record since the last prompt goes on from before it. */
  #isRewound = false
  project: string | null = null

  constructor(path: string) {
    this.around = surroundingsOf(path)
    this.file = new GrowingFile(path)
  }

  readOn(): Promise<void> {
    return this.file.readOn((record, span) => this.#take(record, span))
  }

  /** What the calls that were cut off, or still run, may have done. */
  unanswered(): Map<Note, Evidence[]> {
    const byNote = new Map<Note, Evidence[]>()
    for (const call of this.#open.values())
      byNote.set(call.note, [...(byNote.get(call.note) ?? []), ...suspicionsOf(call)])
    return byNote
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
    const note: Note = {
      by: { record: id, label: '', actor: this.around.id },
      startsStep: false,
      time,
      base: this.#base,
    }
    const cwd = str(record.cwd) ?? this.#cwd
    if (this.file.problems.length > this.#badLines)
      note.finds = [everywhere(RISK.named, 'a damaged record may have changed it')]
    this.#badLines = this.file.problems.length
    if (role === 'call') this.#takeCalls(record, blocks, note, cwd, span)
    else if (role === 'result') this.#takeResults(record, blocks, note, cwd, span)
    else this.#takeOther(record, role, textIn(blocks), note, cwd, span)
    this.#cwd = cwd
    this.#places.set(id, this.notes.push(note) - 1)
  }

  #takeBookkeeping(record: Json, line: number): void {
    const folder = record.type === 'relocated' ? str(record.relocatedCwd) : undefined
    if (folder && folder !== this.#base.folder) this.#base = { folder, hasMoved: true }
    this.checkpoints.note(record)
    this.sideFiles.noteCheckpoint(record, line)
  }

  #takeCalls(record: Json, blocks: readonly Json[], note: Note, cwd: string | null, span: LineSpan): void {
    const replyId = str(obj(record.message).id)
    note.startsStep = replyId === undefined || replyId !== this.#replyId
    this.#replyId = replyId
    for (const block of blocks) {
      const [id, name, input] = [str(block.id), str(block.name) ?? 'Tool', obj(block.input)]
      if (block.type !== 'tool_use' || id === undefined) continue
      const label = oneLine(toolLabel(name, input, cwd), LABEL_LENGTH)
      note.by.label ||= label
      this.#open.set(id, { name, input, cwd, note, span: spanOf(span), label })
      if (name === 'Agent' || name === 'Task') this.spawns.set(id, { from: this.notes.length, risk: RISK.none })
    }
  }

  #takeResults(record: Json, blocks: readonly Json[], note: Note, cwd: string | null, span: LineSpan): void {
    this.#replyId = undefined
    const evidence: Evidence[] = []
    for (const block of blocks.filter(({ type }) => type === 'tool_result')) {
      const id = str(block.tool_use_id) ?? ''
      const open = this.#open.get(id)
      this.#open.delete(id)
      if (!open) {
        if (!block.is_error) evidence.push(everywhere(RISK.named, 'a call that is not recorded may have changed it'))
        continue
      }
      // An earlier call of the same reply can have moved the shell since this one was written.
      const call = { ...open, cwd: this.#cwd ?? open.cwd }
      const exchange = exchangeOf(call.input, record, block)
      const reload = reloader(this.file.path, id, open.span, spanOf(span))
      const answer = {
        exchange,
        reload,
        cwd,
        isDeclined: wasDeclined(exchange.output, record),
        isCut: isIn(this.#cutReads, id),
      }
      evidence.push(...evidenceOf(call, answer))
      note.call = id
      note.by.isCommand = call.name === 'Bash'
      note.by.label ||= open.label
      const path = EDITING_TOOLS.has(call.name) ? pathOf(call) : undefined
      if (path) note.edit ??= { path, callRecord: open.note.by.record, hasFailed: exchange.isError }
      if (call.name === 'Bash' && runsInBackground(exchange)) this.#background.set(id, suspicionsOf(call))
      this.#closeSpawn(this.spawns.get(id), exchange)
    }
    if (evidence.some(({ type }) => type === 'change')) this.#lastLandmark = this.notes.length
    if (evidence.length > 0) note.evidence = evidence
  }

  #closeSpawn(spawn: Spawn | undefined, { input, detail, output, isError }: Exchange): void {
    if (!spawn) return
    const isLaunch = detail.status === undefined ? /^Async agent launched/.test(output) : detail.status !== 'completed'
    if (!isLaunch) spawn.to = this.notes.length
    spawn.agent = str(detail.agentId)
    const onlyReads = input.subagent_type === 'Explore' || input.subagent_type === 'Plan'
    // An inline agent's records lie between the call and its result.
    const isInline = this.notes.length - spawn.from > 1 && this.#hasInlineAgents
    spawn.risk = isInline ? RISK.none : isError || onlyReads ? RISK.possible : RISK.named
  }

  #takeOther(record: Json, role: Role, text: string, note: Note, cwd: string | null, span: LineSpan): void {
    const attachment = obj(record.attachment)
    const named = str(attachment.filename)
    const path = named && resolvePath(cwd, named)
    const parent = record.parentUuid === null ? -1 : this.#places.get(str(record.parentUuid) ?? '')
    const canRewind =
      (role === 'prompt' || role === 'meta' || text.startsWith('<command-')) && record.isSidechain !== true
    this.#isRewound ||= canRewind && parent !== undefined && parent < this.#lastLandmark
    if (role === 'prompt' || role === 'command')
      this.#takePrompt(record, role === 'command' ? commandOf(text) : text, note)
    const command = role === 'command' ? tagged(text, 'bash-input') : undefined
    if (command !== undefined) note.evidence = suspicionsOf({ name: 'Bash', input: { command }, cwd })
    else if (role === 'notification') {
      note.by.label = oneLine(tagged(text, 'summary') ?? 'A background task', LABEL_LENGTH)
      note.evidence = this.#background.get(tagged(text, 'tool-use-id') ?? '')
    } else if (attachment.type === 'read_truncation_notice') this.#cutReads.add(str(attachment.toolUseID) ?? '')
    else if (path && (attachment.type === 'edited_text_file' || attachment.type === 'file')) {
      const isMention = attachment.type === 'file'
      note.by.label = oneLine(
        `${isMention ? '@' : 'A notice of changes in '}${named.split(/[\\/]/).at(-1)}`,
        LABEL_LENGTH,
      )
      note.evidence = isMention
        ? readEvidence(
            path,
            mentionIn(record),
            mentionAt(this.file.path, spanOf(span)),
            isIn(this.#cutReads, note.by.record),
          )
        : [{ type: 'alarm', path, rereads: true }]
    }
  }

  #takePrompt(record: Json, text: string, note: Note): void {
    note.by.label = oneLine(text, LABEL_LENGTH)
    note.startsStep = true
    note.isPrompt = true
    this.#replyId = undefined
    if (this.around.isAgent) return
    if (record.isSidechain === true) {
      this.#hasInlineAgents = true
      return
    }
    // Rewinding the files along with the conversation leaves no record.
    const suspicion = this.#isRewound
      ? everywhere(RISK.named, `the files may have been rewound before “${note.by.label}”`)
      : everywhere(RISK.possible, `it may have been changed by hand before “${note.by.label}”`)
    note.finds = [...(note.finds ?? []), suspicion]
    this.#lastLandmark = this.notes.length
    this.#isRewound = false
  }
}
