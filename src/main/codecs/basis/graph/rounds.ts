// A round is one model call, its failed attempts and the tools it asked for. Entries record none of its
// times, tokens or stderr: those come from a database's audit events and from a CLI task's events.

import type { NoteBlock, RawRecord, Tokens } from '../../../../shared/model.ts'
import { asText, countOf, isObject, type Json, num, str } from '../../../storage/shape.ts'
import type { AuditEvent } from '../records.ts'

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
  /** True if the model's reply is complete. */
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

export function newRound(): Round {
  return { answered: false, text: '', errors: [], notes: [], tools: new Map(), raw: [] }
}

export function traceOf(round: Round, event: Json): ToolTrace {
  const id = str(event.tool_call_id) ?? ''
  const trace = round.tools.get(id) ?? { name: str(event.tool_name) ?? 'tool' }
  round.tools.set(id, trace)
  return trace
}

/** Every provider but Anthropic counts cache reads within its input. */
export function tokensOf(usage: Json, provider: string | undefined): Tokens {
  const cacheRead = countOf(usage.cache_read_input_tokens ?? usage.cache_read_tokens) ?? 0
  const input = countOf(usage.input_tokens) ?? 0
  return {
    input: provider === 'anthropic' ? input : Math.max(0, input - cacheRead),
    output: countOf(usage.output_tokens) ?? 0,
    cacheRead,
    cacheWrite: countOf(usage.cache_creation_input_tokens ?? usage.cache_creation_tokens) ?? 0,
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
    const starts =
      event.type === 'model_request_started' && !((num(event.payload.attempt) ?? 1) > 1 && !round?.answered)
    // A second response means that the start of its request was lost.
    const responds =
      event.type === 'model_response_finished' && (!round || round.end !== undefined) && !round?.errors[0]
    if (starts || responds) {
      round = { ...newRound(), id: event.id, start: event.time, model: str(event.payload.model) }
      rounds.push(round)
    }
    if (!round) continue
    applyAudit(round, event, provider)
    round.raw.push(() => event.raw)
  }
  return rounds
}
