// Reads a session's log into batches of file events, for the session and each of its subagents.
import type { Spawn } from '../../../files/assembly/order.ts'
import { callKey } from '../../../files/call-key.ts'
import type { EventBatch } from '../../../files/event-log.ts'
import { RISK, USERS_TURN } from '../../../files/events.ts'
import {
  anyFileMayChange,
  DAMAGED_RECORD,
  FORKED,
  lazyEvents,
  mayWrite,
  originOf,
  UNRECORDED_CALL,
} from '../../../files/step-events.ts'
import { callLabel, patchAwareBlock } from '../../../history/patch.ts'
import { pathKey, resolvedIn } from '../../../history/paths.ts'
import { GrowingFile } from '../../../storage/growing-file.ts'
import { type LineSpan, recordsAt } from '../../../storage/json-lines.ts'
import { arr, type Json, obj, str } from '../../../storage/shape.ts'
import { eventOf, folderIn, isCopy, isInjected, type LogEvent, outputOf, wasDenied } from '../records.ts'
import type { CopilotRef } from '../stores.ts'
import type { NamingCall } from './backups.ts'
import { EDIT_TOOLS, editedFiles, eventsOfCall, LEAVES_FILES, type ToolCall } from './calls.ts'

/** Copilot CLI makes no backup for these programs. */
const READER = /^(cat|head|tail|grep|rg|wc|ls) /
const SUBSHELL = /(^|[;&|\n])\s*\(/

export interface Agent {
  id: string
  parent?: string
  batches: EventBatch[]
  spawns: Spawn[]
  /** The model call of its last step. */
  modelCall?: unknown
}

export interface OpenCall {
  id: string
  agent: Agent
  /** The call's record, and its place among that record's requests. The user's own command has none. */
  span: LineSpan
  request?: number
  /** The index of its step's batch. */
  step: number
  cwd: string | null
  time: number
  /** The paths that Copilot CLI found in a command. */
  possiblePaths: string[]
  spawn?: Spawn
}

export class LogReader {
  readonly file: GrowingFile
  readonly agents = new Map<string, Agent>()
  readonly open = new Map<string, OpenCall>()
  /** The session's prompts and the calls of all agents, in order. */
  readonly sequence: (NamingCall | { prompt: string; startsTurn: boolean })[] = []
  readonly rewinds: EventBatch[] = []
  readonly #ref: CopilotRef
  /** The commands that went on in the background, by the id of their shell. */
  readonly #shells = new Map<unknown, OpenCall & { isDetached: boolean }>()
  #cwd: string | null
  #wasCopy = false

  constructor(ref: CopilotRef) {
    this.#ref = ref
    this.#cwd = ref.project
    this.file = new GrowingFile(ref.path)
    this.#agent(undefined)
  }

  async readOn(): Promise<this> {
    await this.file.readOn((record, span) => this.#take(eventOf(record), span))
    this.#noteDamage(null)
    return this
  }

  #agent(id: string | undefined): Agent {
    const { session } = this.#ref
    const agent = this.agents.get(id ?? session) ?? {
      id: id ?? session,
      parent: id && session,
      batches: [],
      spawns: [],
    }
    this.agents.set(agent.id, agent)
    return agent
  }

  /** Adds a batch that belongs to no node. */
  #note(agent: Agent, time: number | null, more: Partial<EventBatch>): void {
    agent.batches.push({ by: originOf(agent.id, '', ''), startsStep: false, time: time ?? undefined, ...more })
  }

  #noteDamage(time: number | null): void {
    if (this.file.takeNewDamage()) this.#note(this.#agent(undefined), time, { initialEvents: [DAMAGED_RECORD] })
  }

  #take(event: LogEvent, span: LineSpan): void {
    const { type, id, time, data } = event
    const agent = this.#agent(event.agent)
    const start = (label: string, more?: Partial<EventBatch>): number =>
      agent.batches.push({ by: originOf(agent.id, id, label), startsStep: true, time: time ?? undefined, ...more }) - 1
    const isCopied = isCopy(event, this.#ref.forkedAt)
    if (this.#wasCopy && !isCopied) this.#note(agent, time, { initialEvents: [FORKED] })
    this.#wasCopy = isCopied
    this.#cwd = folderIn(event) ?? this.#cwd
    this.#noteDamage(time)
    const call = this.open.get(str(data.toolCallId) ?? '')
    const begin = (toolCallId: unknown, step: number, request?: number): void => {
      const id = str(toolCallId) ?? ''
      this.open.set(id, { id, agent, span, request, step, cwd: this.#cwd, time: time ?? 0, possiblePaths: [] })
    }

    if (type === 'user.message') {
      const startsTurn = data.delivery !== 'steering' && !isInjected(data)
      if (startsTurn) this.#abandonCalls(agent, time)
      if (!event.agent) this.sequence.push({ prompt: id, startsTurn })
      if (!isInjected(data))
        start(str(data.content) ?? '', {
          isPrompt: true,
          initialEvents: startsTurn && !event.agent ? [USERS_TURN] : [],
        })
    } else if (type === 'assistant.message') {
      const requests = arr(data.toolRequests).map(obj)
      const isSameStep =
        data.apiCallId !== undefined && data.apiCallId === agent.modelCall && data.chunkIndex !== undefined
      agent.modelCall = data.apiCallId
      const [first] = requests
      const step = start(first ? this.#labelOf(str(first.name) ?? '', first.arguments) : (str(data.content) ?? ''), {
        startsStep: !isSameStep,
      })
      for (const [request, { toolCallId }] of requests.entries()) begin(toolCallId, step, request)
    } else if (type === 'tool.user_requested') {
      begin(data.toolCallId, start(`! ${str(obj(data.arguments).command)}`))
    } else if (type === 'tool.execution_start' && call) {
      call.possiblePaths = arr(obj(data.shellToolInfo).possiblePaths).flatMap((path) => str(path) ?? [])
    } else if (type === 'subagent.started' && call && call.agent !== agent) {
      agent.parent = call.agent.id
      call.spawn = {
        child: agent.id,
        label: str(data.agentDisplayName) ?? 'task',
        from: call.step,
        riskIfMissing: RISK.none,
      }
      call.agent.spawns.push(call.spawn)
    } else if (type === 'tool.execution_complete') {
      if (call) this.#finish(call, event, span)
      else if (data.success !== false) this.#note(agent, time, { initialEvents: [UNRECORDED_CALL] })
      this.#endShell(outputOf(data).shell, time)
    } else if (type === 'session.info' && data.infoType === 'rewind') {
      // A rewind that restores files misses what scripts wrote in the turns that it removes.
      const risk = /unchanged/.test(str(data.message) ?? '') ? RISK.named : RISK.possible
      const at = start('the rewind', {
        initialEvents: [anyFileMayChange(risk, 'a turn that was rewound may have changed it')],
      })
      this.rewinds.push(agent.batches[at] as EventBatch)
    } else if (type === 'system.notification') {
      this.#endShell(obj(data.kind).shellId, time)
    } else if (type === 'session.shutdown') {
      for (const [shell, { isDetached }] of this.#shells) if (!isDetached) this.#endShell(shell, time)
    }
  }

  #labelOf(name: string, input: unknown): string {
    return callLabel(patchAwareBlock('', name, input), this.#ref.project)
  }

  /** An older version leaves a killed call without a result when it resumes. */
  #abandonCalls(agent: Agent, time: number | null): void {
    for (const call of this.open.values())
      if (call.agent === agent) this.#close(call, this.batchOf(call, time ?? call.time))
  }

  #endShell(shell: unknown, time: number | null): void {
    const call = this.#shells.get(shell)
    this.#shells.delete(shell)
    if (call) this.#note(call.agent, time, { endsCall: call.id })
  }

  #finish(call: OpenCall, { time, data }: LogEvent, span: LineSpan): void {
    const { output, exitCode } = outputOf(data)
    const naming = this.batchOf(call, time ?? call.time, span)
    const { batch } = naming
    const shell =
      exitCode === undefined && batch.by.isCommand
        ? /shellId: ([^\s>]+)[^\n]*>$/.exec(output.slice(-500))?.[1]
        : undefined
    if (shell && batch.run) {
      batch.run.isBackground = true
      this.#shells.set(shell, { ...call, isDetached: output.includes('detached') })
    }
    if (call.spawn && !/^Agent started in background/.test(output)) call.spawn.to = call.agent.batches.length
    this.#close(call, naming)
  }

  #close(call: OpenCall, naming: NamingCall): void {
    this.open.delete(call.id)
    call.agent.batches.push(naming.batch)
    this.sequence.push(naming)
  }

  /** The batch of a call that ended at `end`, to follow its agent's batches so far. `resultAt` is its result's line. */
  batchOf(open: OpenCall, end: number, resultAt?: LineSpan): NamingCall {
    const { id, agent, step, cwd } = open
    const read = readCall.bind(null, this.file.path, open, resultAt)
    const call = read()
    const { name, input, result } = call
    const { project, forkedAt } = this.#ref
    // The calls that a fork copied from another folder concern only that folder.
    const isElsewhere = forkedAt !== null && open.time < forkedAt && cwd !== project
    const events = isElsewhere ? [] : lazyEvents(() => eventsOfCall(read()), eventsOfCall(call))
    const isUsers = open.request === undefined
    const command = str(obj(input).command) ?? ''
    const opening = (agent.batches[step] as EventBatch).by
    const isEdit = EDIT_TOOLS.has(name)
    const by = { ...(isUsers ? opening : originOf(agent.id, opening.record, this.#labelOf(name, input))), isUsers }
    const batch: EventBatch = {
      by: { ...by, isCommand: !isEdit && !LEAVES_FILES.test(name) },
      startsStep: false,
      events,
      moments: [id],
      call: id,
      keyed: { key: callKey(name, input), from: open.time, to: end },
      run: { overlaps: agent.batches.length - step - 1, isHookedAtStep: true },
      time: Number.isFinite(end) ? end : open.time,
    }
    const onlyReads = READER.test(command) && !mayWrite(events)
    const named = isEdit ? editedFiles(call) : onlyReads ? [] : open.possiblePaths.map((path) => resolvedIn(cwd, path))
    const wasRefused = result !== undefined && wasDenied(result)
    return { batch, named: named.map(pathKey), isEdit: isEdit && !wasRefused, hasSubshell: SUBSHELL.test(command) }
  }
}

function readCall(path: string, { span, request, cwd }: OpenCall, resultAt: LineSpan | undefined): ToolCall {
  const [asked = {}, result] = recordsAt(path, resultAt ? [span, resultAt] : [span]).map(
    (record): Json => obj(obj(record).data),
  )
  const own = request === undefined ? asked : obj(arr(asked.toolRequests)[request])
  return { name: str(own.name ?? own.toolName) ?? '', input: own.arguments, cwd, result }
}
