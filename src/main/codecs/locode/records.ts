// The lines of a rollout, and what kind of content a message holds.
import type { Tokens } from '../../../shared/model.ts'
import { arr, isObject, type Json, num, obj, str, timeOf } from '../../storage/shape.ts'

const INJECTED = /^\s*<(system-reminder|environment_context|user_info)>/
const MID_RUN = /^The user sent a message while you were working:\s*/

export interface Line {
  type: string
  time: number | null
  payload: Json
  /** In newer rollouts, messages and compactions name themselves and the record that they follow. */
  uuid: string | undefined
  parentUuid: string | undefined
}

export interface Message {
  role: string
  content: readonly unknown[]
}

/** Null for a value that is not a line of a rollout. */
export function lineOf(value: unknown): Line | null {
  if (!isObject(value) || typeof value.type !== 'string') return null
  const { type, timestamp, payload, uuid, parent_uuid } = value
  return { type, time: timeOf(timestamp), payload: obj(payload), uuid: str(uuid), parentUuid: str(parent_uuid) }
}

function messageIn({ role, content }: Json): Message | null {
  if (typeof role !== 'string') return null
  if (typeof content === 'string') return { role, content: [{ type: 'text', text: content }] }
  return Array.isArray(content) ? { role, content } : null
}

export function messageOfLine(line: Line | null): Message | null {
  return line?.type === 'message' ? messageIn(line.payload) : null
}

export function blocksOfType(content: readonly unknown[], type: string): Json[] {
  return content.map(obj).filter((block) => block.type === type)
}

export function textsIn(content: readonly unknown[]): string[] {
  return blocksOfType(content, 'text').flatMap((block) => str(block.text) ?? [])
}

export function resultText({ content }: Json): string {
  return str(content) ?? textsIn(arr(content)).join('\n')
}

/** The tag of context that locode put in a user message. */
export function injectedTag(text: string): string | undefined {
  return INJECTED.exec(text)?.[1]
}

export function isMidRun(text: string): boolean {
  return MID_RUN.test(text)
}

/** A user text without what locode wraps it in. */
export function asTyped(text: string): string {
  const [opening, closing] = ['<user_query>', '</user_query>']
  const inner = text.replace(MID_RUN, '').trim()
  return inner.startsWith(opening) && inner.endsWith(closing)
    ? inner.slice(opening.length, -closing.length).trim()
    : inner
}

/** What the user typed in a message, or null where they gave nothing. */
export function promptIn({ role, content }: Message): string | null {
  if (role !== 'user') return null
  const typed = textsIn(content).filter((text) => !injectedTag(text))
  if (typed.length > 0) return typed.map(asTyped).join('\n')
  return blocksOfType(content, 'image').length > 0 ? '(image)' : null
}

export function tokensIn(usage: Json, apiSchema: unknown): Tokens {
  const [input, cacheRead] = [num(usage.input_tokens) ?? 0, num(usage.cache_read_tokens) ?? 0]
  return {
    input: apiSchema === 'openai-responses' ? Math.max(0, input - cacheRead) : input,
    output: num(usage.output_tokens) ?? 0,
    cacheRead,
    cacheWrite: num(usage.cache_creation_tokens) ?? 0,
  }
}
