// Converts each message to a fact (see history/facts.ts).

import type { Usage } from '../../../shared/model.ts'
import { apiError } from '../../history/api-error.ts'
import { plain, textParts } from '../../history/content.ts'
import type { Ending, Fact, FactFields, Other, Part, Traits } from '../../history/facts.ts'
import { arr, asText, countOf, isObject, type Json, obj, str, timeOf } from '../../storage/shape.ts'
import { callsIn, imageOf, partsOfCalls, type SessionContext } from './calls.ts'

/** Every word that a fact can contain although its line does not. Search needs these to skip lines safely. */
export const OWN_WORDS = 'image unnamed tool Empty reply HTTP Unknown message Conversation compacted'

export type Role =
  | 'step'
  | 'prompt'
  | 'command'
  /** A message that repeats a step's results. */
  | 'results'
  | 'note'
  /**
   * A model message that no model call wrote. It is shown as a note, unless a rewrite of the list
   * shows it to be a copy.
   */
  | 'synthetic'
  | 'unknown'
  /** Injected context, or an empty note. */
  | 'hidden'
  /**
   * These three roles are assigned only when the list is rewritten. The first copy becomes the node for all of them.
   */
  | 'copy'
  | 'compaction'
  | 'loaded'

const INJECTED = /^\s*<(session_context|hook_context)>/
const WORKSPACE_FOLDERS = /^- \*\*Workspace Directories:\*\*((?:\r?\n {2}- .+)+)/m
/** Versions without `displayContent` append the content of each `@file` to the prompt. */
const REFERENCED_FILES = /^--- Content from referenced files ---/m
const COMMAND =
  /^I ran the following shell command:\s*```sh\n(.*?)\n```\s*(?:This produced the following result:\s*```\n(.*)\n```)?/s
const PLACEHOLDER = '[The previous response was interrupted'
const AFTER_SUMMARY = 'Got it. Thanks for the additional context!'

/** For facts that do not affect the status. Only the last prompt or step does, or a note that ends the run. */
const PASSIVE: Traits = { passive: true }
const ASKS: Traits = { asks: true }
const FINAL: Traits = { final: true }

function partsIn(content: unknown): Json[] {
  return (Array.isArray(content) ? content : [content ?? '']).map((part) => (isObject(part) ? part : { text: part }))
}

const isInjected = ({ text }: Json): boolean => INJECTED.test(str(text) ?? '')

export function textOf(content: unknown): string {
  const said = partsIn(content).filter((part) => !part.thought && !isInjected(part))
  return said.flatMap(({ text }) => str(text) || []).join('\n')
}

/** The folders that the injected context lists. */
export function workspaceFoldersIn({ content }: Json): string[] {
  const lists = partsIn(content).flatMap(
    (part) => (isInjected(part) && WORKSPACE_FOLDERS.exec(asText(part.text))?.[1]) || [],
  )
  return lists.flatMap((list) => list.split(/\r?\n {2}- /).slice(1))
}

export const followsSummary = ({ content }: Json): boolean => textOf(content) === AFTER_SUMMARY
export const isSummary = ({ content }: Json): boolean => textOf(content).includes('<state_snapshot>')

export function roleOf(message: Json): Role {
  const { type, content, model, tokens, toolCalls } = message
  if (type === 'gemini' && (model || tokens || toolCalls)) return 'step'
  const parts = partsIn(content)
  const text = textOf(content)
  if (type === 'gemini') return text.startsWith(PLACEHOLDER) ? 'note' : 'synthetic'
  if (type === 'info' || type === 'warning' || type === 'error') return text ? 'note' : 'hidden'
  if (type !== 'user') return 'unknown'
  if (parts.some(({ functionResponse }) => functionResponse)) return 'results'
  if (parts.every(isInjected)) return 'hidden'
  if (/^\[?System:/.test(text)) return 'note'
  return COMMAND.test(text) ? 'command' : 'prompt'
}

/** `input` includes the cached tokens, and `output` leaves out the thoughts. */
function usageIn(tokens: Json): Usage {
  const { input, output, cached, thoughts, tool } = tokens
  const count = (value: unknown): number => countOf(value) ?? 0
  return {
    input: Math.max(0, count(input) - count(cached)) + count(tool),
    output: count(output) + count(thoughts),
    cacheRead: count(cached),
    cacheWrite: 0,
  }
}

function stepOf(message: Json, context: SessionContext): FactFields {
  const text = textOf(message.content)
  const calls = callsIn(message)
  const { tokens } = message
  const thoughts = arr(message.thoughts)
    .map(obj)
    .map(({ subject, description }) => [str(subject) && `**${subject}**`, str(description)].filter(Boolean).join('\n'))
  const parts: Part[] = [
    ...(thoughts.some(Boolean) ? [{ type: 'thinking', text: thoughts.join('\n\n') } as const] : []),
    ...textParts(text),
    ...partsOfCalls(message, context),
  ]
  const completesTask = calls.some(({ name, status }) => name === 'complete_task' && status === 'success')
  return {
    kind: 'reply',
    label: text.trim() || thoughts[0]?.replaceAll('**', '') || 'Empty reply',
    parts,
    aliases: calls.flatMap(({ id }) => str(id) || []),
    callId: str(message.id),
    model: str(message.model),
    usage: isObject(tokens) ? usageIn(tokens) : undefined,
    contextTokens: countOf(obj(tokens).input),
    // Older versions write a step's calls only once they have ended.
    traits: completesTask ? FINAL : text.trim() ? undefined : ASKS,
  }
}

function promptOf({ content, displayContent }: Json): FactFields {
  const sent = textOf(content)
  const parts = partsIn(content)
  const typed = textOf(displayContent) || (sent.split(REFERENCED_FILES)[0] ?? '').trimEnd()
  return {
    kind: 'prompt',
    label: typed,
    parts: [
      ...(typed ? [{ type: 'text', text: typed } as const] : []),
      ...parts.flatMap((part) => imageOf(part) ?? []),
      ...plain('As it was sent', sent.trimEnd() === typed.trimEnd() ? '' : sent, true),
    ],
  }
}

/** The user's own `!` command. Its text escapes backslashes and backticks. */
export function commandIn({ content }: Json): { command: string; output: string } {
  const [command = '', output = ''] = (COMMAND.exec(textOf(content)) ?? [])
    .slice(1)
    .map((text) => text?.replace(/\\([\\`])/g, '$1'))
  return { command, output }
}

export function endingIn({ type, content }: Json): Ending | undefined {
  const text = textOf(content)
  if (type === 'error' && text.startsWith('[API Error')) return apiError(text.replace(/^\[API Error:? *|\]$/g, ''))
  return type !== 'user' && text === 'Request cancelled.' ? { cause: 'user' } : undefined
}

function noteOf(message: Json): FactFields {
  const { type } = message
  const text = textOf(message.content)
  const ending = endingIn(message)
  const severity = type === 'error' || type === 'warning' ? type : 'info'
  const parts: Part[] = text ? [{ type: 'note', severity, code: ending?.code, text }] : []
  return { kind: 'note', label: '', parts, ending, traits: ending ? ASKS : PASSIVE }
}

function factFieldsOf(message: Json, role: Role, context: SessionContext): FactFields {
  const passive = (kind: Other['kind'], label: string, parts: Part[]): FactFields => ({
    kind,
    label,
    parts,
    traits: PASSIVE,
  })
  const copied = (): Part[] => plain(`Copy of a ${asText(message.type)} message`, textOf(message.content), true)
  switch (role) {
    case 'step':
      return stepOf(message, context)
    case 'prompt':
      return promptOf(message)
    case 'command': {
      const { command, output } = commandIn(message)
      return passive('command', `! ${command}`, plain(`! ${command}`, output || '(no output)'))
    }
    case 'note':
    case 'synthetic':
      return noteOf(message)
    case 'compaction':
      return passive('compaction', 'Conversation compacted', plain('Summary', textOf(message.content)))
    case 'loaded':
      return passive('event', 'An earlier conversation was loaded', copied())
    case 'copy':
      return passive('note', '', followsSummary(message) ? [] : copied())
    case 'unknown':
      return passive('event', `Unknown message: ${asText(message.type)}`, plain('Message', asText(message)))
    default:
      return passive('note', '', [])
  }
}

export function factOf(message: Json, role: Role, context: SessionContext): Fact {
  const fact = { ...factFieldsOf(message, role, context), id: str(message.id) ?? '', time: timeOf(message.timestamp) }
  const isCopy = context.importedAt !== null && fact.time !== null && fact.time < context.importedAt
  return isCopy ? { ...fact, traits: { ...fact.traits, inherited: true } } : fact
}
