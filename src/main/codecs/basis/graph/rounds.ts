// A round is one model call, its failed attempts and the tools it asked for. Entries record none of its
// times, tokens or stderr: those come from a database's audit events and from a CLI task's events.
import type { NoteBlock, RawRecord, Tokens } from '../../../../shared/model.ts'
import { asText, isObject, type Json, num, str } from '../../common/shape.ts'
import type { AuditEvent } from '../records.ts'
import type { Task } from '../store/tasks.ts'

export interface ToolTrace {
  name: string
  input?: unknown
  start?: number
  end?: number
  output?: string
  isError?: boolean
  stdout?: string
  stderr?: string
}

export interface Round {
  id?: string
  start?: number
  end?: number
  /** The model replied in full. */
  answered: boolean
  text: string
  model?: string
  stopReason?: string
  tokens?: Tokens
  /** The error of each attempt that failed. */
  errors: string[]
  notes: NoteBlock[]
  tools: Map<string, ToolTrace>
  raw: (() => RawRecord)[]
}

export interface Journal {
  rounds: Round[]
  usage: Tokens[]
  /** Some of `usage` was spent by subagents or on compaction. */
  hasSideUsage: boolean
  /** The prompt of each run, with the error that ended it. */
  prompts: { text: string; error?: string }[]
  version?: string
}

function newRound(rounds: Round[]): Round {
  const round = { answered: false, text: '', errors: [], notes: [], tools: new Map(), raw: [] }
  rounds.push(round)
  return round
}

function traceOf(round: Round, event: Json): ToolTrace {
  const id = str(event.tool_call_id) ?? ''
  const trace = round.tools.get(id) ?? { name: str(event.tool_name) ?? 'tool' }
  round.tools.set(id, trace)
  return trace
}

/** Every provider but Anthropic counts cache reads within its input. */
function tokensOf(usage: Json, provider: string | undefined): Tokens {
  const cacheRead = num(usage.cache_read_input_tokens ?? usage.cache_read_tokens) ?? 0
  const input = num(usage.input_tokens) ?? 0
  return {
    input: provider === 'anthropic' ? input : Math.max(0, input - cacheRead),
    output: num(usage.output_tokens) ?? 0,
    cacheRead,
    cacheWrite: num(usage.cache_creation_input_tokens ?? usage.cache_creation_tokens) ?? 0,
  }
}

function applyAudit(round: Round, { type, time, payload }: AuditEvent, provider: string | undefined): void {
  const failed = type.startsWith('model_') && payload.success === false
  if (failed) round.errors.push(asText(payload.error ?? 'The model call failed.'))
  if (type === 'model_response_finished') {
    Object.assign(round, { end: time, answered: !failed, stopReason: str(payload.stop_reason) })
    if (isObject(payload.usage)) round.tokens = tokensOf(payload.usage, provider)
  } else if (type === 'tool_execution_started') {
    traceOf(round, payload).start = time
  } else if (type === 'tool_execution_finished') {
    const result = { end: time, output: str(payload.output_preview) ?? '', isError: payload.is_error === true }
    Object.assign(traceOf(round, payload), result)
  }
}

export function auditRounds(audit: readonly AuditEvent[], provider: string | undefined): Round[] {
  const rounds: Round[] = []
  for (const event of audit) {
    let round = rounds.at(-1)
    const starts = event.type === 'model_request_started' && !(Number(event.payload.attempt) > 1 && !round?.answered)
    // A second response means that the start of its request was lost.
    const responds =
      event.type === 'model_response_finished' && (!round || round.end !== undefined) && !round?.errors[0]
    if (starts || responds) {
      round = Object.assign(newRound(rounds), { id: event.id, start: event.time, model: str(event.payload.model) })
    }
    if (!round) continue
    applyAudit(round, event, provider)
    round.raw.push(() => event.raw)
  }
  return rounds
}

function applyToolEvent(round: Round, event: Json): void {
  const trace = traceOf(round, event)
  const [, stream, line] = /^(stdout|stderr): ?(.*)$/s.exec(str(event.progress) ?? '') ?? []
  if (stream === 'stdout' || stream === 'stderr') trace[stream] = `${trace[stream] ?? ''}${line}\n`
  if (event.type === 'tool_queued') trace.input = event.input
  if (event.type === 'tool_completed') {
    Object.assign(trace, { output: str(event.summary) ?? '', isError: event.is_error === true })
  }
}

const STARTS_A_REPLY = /^(assistant_|retry$)/
/** Too many to show raw, and their text is shown anyway. */
const FRAGMENT = /_delta$|^tool_progress$/

/** Subagents and compactions report their usage here too, under a blank agent id and with no message before it. */
function isOwnUsage(event: Json, round: Round, agent: string): boolean {
  const toolIsRunning = round.tools.values().some(({ output }) => output === undefined)
  return round.tokens ? event.agent_id === agent && !toolIsRunning : round.answered || event.agent_id === agent
}

export function journalOf(tasks: readonly Task[], agent: string, provider: string | undefined): Journal {
  const journal: Journal = { rounds: [], usage: [], hasSideUsage: false, prompts: [] }
  let round: Round | undefined
  for (const { event, raw } of tasks.flatMap(({ events }) => events)) {
    const type = str(event.type) ?? ''
    if (type === 'run_started') journal.version = str(event.basis)
    if (type === 'user_message') journal.prompts.push({ text: str(event.text) ?? '' })
    if (type === 'run_started' || type === 'user_message') round = undefined
    if (!round || (round.answered && STARTS_A_REPLY.test(type))) round = newRound(journal.rounds)

    if (type === 'usage' && (!event.agent_id || event.agent_id === agent)) {
      const tokens = tokensOf(event, provider)
      journal.usage.push(tokens)
      if (isOwnUsage(event, round, agent)) {
        if (round.tokens) round = newRound(journal.rounds)
        Object.assign(round, { tokens, answered: true })
      } else {
        journal.hasSideUsage = true
      }
    } else if (type === 'assistant_message') {
      Object.assign(round, { text: str(event.text) ?? '', answered: true })
    } else if (type === 'assistant_delta') {
      round.text += str(event.text) ?? ''
    } else if (type === 'retry') {
      round.errors.push(asText(event.error))
      round.text = ''
    } else if (type === 'notice') {
      round.notes.push({
        type: 'note',
        severity: event.severity === 'info' ? 'info' : 'warning',
        text: asText(event.message),
      })
    } else if (type === 'run_finished') {
      Object.assign(journal.prompts.at(-1) ?? {}, { error: str(event.message) })
    } else if (type.startsWith('tool_')) {
      applyToolEvent(round, event)
    }
    if (!FRAGMENT.test(type)) round.raw.push(raw)
  }
  return journal
}

/** Adds what only a task's events hold (text, tool input, streams) to the audited rounds. */
export function enrich(audited: readonly Round[], journal: Journal): void {
  const ours = audited.filter(({ answered }) => answered)
  const theirs = journal.rounds.filter(({ answered }) => answered)
  const firstTool = (round: Round): string | undefined => round.tools.keys().next().value
  const byTool = Map.groupBy(theirs, firstTool)
  for (const [index, round] of ours.entries()) {
    const tool = firstTool(round)
    const inStep = ours.length === theirs.length ? theirs[index] : undefined
    const told = tool === undefined ? inStep : byTool.get(tool)?.shift()
    if (!told) continue
    Object.assign(round, { text: told.text, notes: told.notes, raw: [...round.raw, ...told.raw] })
    for (const [id, trace] of told.tools) round.tools.set(id, { ...trace, ...round.tools.get(id) })
  }
  const [last, lastTold] = [audited.at(-1), journal.rounds.at(-1)]
  if (last && lastTold && !last.answered && !lastTold.answered) last.text = lastTold.text
}
