// `response.json`: the adapter's events as JSON Lines, one segment for each attempt at the model call.

import type { Tokens } from '../../../shared/model.ts'
import { type JsonLine, linesIn } from '../../storage/json-lines.ts'
import { asText, countOf, isObject, type Json, num, obj, str } from '../../storage/shape.ts'

const COUNTERS = [
  'input_tokens',
  'input_total_tokens',
  'output_tokens',
  'cache_read_tokens',
  'cache_write_tokens',
] as const

export interface Content {
  /** `text`, `thinking`, `tool_use`, or one that is newer. */
  kind: string
  details: Json
  /** Its deltas, joined: for a tool call, the input as JSON. */
  text: string
}

export interface CallError {
  /** "HTTP 429", "transport", "auth". */
  code: string
  message: string
}

export interface Attempt {
  content: Map<unknown, Content>
  errors: CallError[]
  usage: Partial<Record<(typeof COUNTERS)[number], number>>
  unknown: Json[]
  model?: string
  finish?: Json
  ended: boolean
}

export interface Response {
  attempts: Attempt[]
  outcome: 'complete' | 'failed' | 'no-terminal'
  badLines: JsonLine[]
  /** True if the file ends in an incomplete line. */
  torn: boolean
}

/** Splits a serialised enum, such as `{"text": {}}` or `"auth"`, into the variant's name and its data. */
function variantOf(value: unknown): [string, unknown] {
  return typeof value === 'string' ? [value, null] : (Object.entries(obj(value))[0] ?? ['unknown', null])
}

function errorOf(event: Json): CallError | null {
  const message = str(event.message)
  if (event.kind === undefined || message === undefined) return null
  const [name, details] = variantOf(event.kind)
  const status = num(obj(details).status)
  return { code: status ? `HTTP ${status}` : name, message }
}

function addDelta(attempt: Attempt, event: Json): void {
  const [name, delta] = variantOf(event.delta)
  if (name === 'signature_delta' || name === 'encrypted_reasoning_delta') return
  // If the `content_start` event was lost, the delta's name still gives the kind of content.
  const content = attempt.content.get(event.index) ?? { kind: name.replace(/_delta$/, ''), details: {}, text: '' }
  content.text += asText(delta)
  attempt.content.set(event.index, content)
}

function addEvent(attempt: Attempt, event: Json): void {
  const error = event.type === 'error' && errorOf(event)
  if (error) {
    attempt.errors.push(error)
  } else if (event.type === 'content_delta') {
    addDelta(attempt, event)
  } else if (event.type === 'content_start') {
    const [kind, details] = variantOf(event.kind)
    attempt.content.set(event.index, {
      kind,
      details: obj(details),
      text: attempt.content.get(event.index)?.text ?? '',
    })
  } else if (event.type === 'usage') {
    for (const counter of COUNTERS) attempt.usage[counter] = countOf(event[counter]) ?? attempt.usage[counter]
  } else if (event.type === 'message_start') {
    attempt.model = str(event.model)
  } else if (event.type === 'finish') {
    attempt.finish = event
  } else if (event.type === 'end') {
    attempt.ended = true
  } else if (event.type !== 'content_stop') {
    attempt.unknown.push(event)
  }
}

/** `succeeded` means that lernie considered the call complete, so a last line without a newline is not a torn write. */
export function parseResponse(bytes: Buffer, succeeded: boolean): Response {
  const response: Response = { attempts: [], outcome: 'no-terminal', badLines: [], torn: false }
  let attempt: Attempt | undefined
  for (const line of linesIn(bytes)) {
    const event = isObject(line.value) ? line.value : null
    if (!line.terminated && !succeeded) {
      response.torn = true
      if (!event || event.type === 'end') break
    }
    if (!attempt || attempt.ended) {
      attempt = { content: new Map(), errors: [], usage: {}, unknown: [], ended: false }
      response.attempts.push(attempt)
    }
    if (event) addEvent(attempt, event)
    else response.badLines.push(line)
    if (!line.terminated && !attempt.ended) break
    response.outcome = !attempt.ended ? 'no-terminal' : attempt.errors.length > 0 ? 'failed' : 'complete'
  }
  return response
}

/** Null for an attempt that reported no usage. */
export function tokensOf({ usage }: Attempt): Tokens | null {
  if (COUNTERS.every((counter) => usage[counter] === undefined)) return null
  const { input_tokens: input = 0, output_tokens: output = 0, cache_read_tokens: cacheRead = 0 } = usage
  const cacheWrite = usage.cache_write_tokens
  // Newer adapters report the prompt's total size. Otherwise, a provider that reports no cache writes gives
  // that total as the input.
  const whole = usage.input_total_tokens ?? (cacheWrite === undefined ? input : input + cacheRead + cacheWrite)
  const uncached = Math.max(0, whole - cacheRead - (cacheWrite ?? 0))
  return { input: uncached, output, cacheRead, cacheWrite: cacheWrite ?? 0 }
}

export function contentOf(attempt: Attempt | undefined, kind: string): Content[] {
  return [...(attempt?.content.values() ?? [])].filter((content) => content.kind === kind)
}

export function replyOf(attempt: Attempt | undefined): string {
  return contentOf(attempt, 'text')
    .map(({ text }) => text)
    .join('\n\n')
}
