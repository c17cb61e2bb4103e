// Converts each line of a rollout to a fact, in isolation. `turns.ts` adds what depends on earlier lines.

import { hash } from 'node:crypto'
import { counted } from '../../../shared/format.ts'
import type { Field, Usage } from '../../../shared/model.ts'
import { apiError } from '../../history/api-error.ts'
import { blocksIn, plain, textParts, thinkingParts, unknownRecord } from '../../history/content.ts'
import { elementsIn } from '../../history/elements.ts'
import { type Ending, type Fact, GIT_BRANCH_FIELD, type Part, type Traits } from '../../history/facts.ts'
import { maskCredentials } from '../../history/urls.ts'
import { arr, asText, countOf, fieldsOf, type Json, num, obj, str, timeOf } from '../../storage/shape.ts'
import { partsOfCall, resultIn } from './calls.ts'
import { imagesOf, isBare, isBareHeader, payloadOf, textOf, textsOf } from './content.ts'
import { openEnvelope } from './envelope.ts'
import { type Goal, goalIn } from './goals.ts'
import { bareTime } from './header.ts'
import { actionIn, itemIn } from './items.ts'

/** Every word that a passage can hold and its line does not. */
export const OWN_WORDS = `Thread started, Forked from, Continued from an earlier turn, Rolled back 1234567890 turns,
  Interrupted by the user, The turn was aborted, Conversation compacted, Task, (encrypted), Answer from, Message from,
  Undid the last turn’s changes, Undo failed, image, exec_command, apply_patch, spawn_agent, Unknown record: no type, HTTP,
  Hook feedback, Goal`

const ASKS: Traits = { asks: true }
const SILENT: Traits = { asks: false }
const GOAL: Traits = { asks: false, mark: 'goal' }
const HOOK_FEEDBACK = /^\s*<hook_prompt[\s>]/
const INJECTED = /^\s*(<[a-z_ -]+(>|=")|# AGENTS\.md instructions)/
const BARE_INJECTED = /^\s*<(user_instructions|environment_context)>/
const SUMMARY_PREFACE = /^Another language model started to solve this problem.*\n/
const IGNORED_ITEMS = /^(additional_tools|configuration_update|ghost_snapshot|compaction\w*|context_compaction)$/
/** Some gateways give every call the same short id, so a shorter id is not taken to be unique. */
const SHORTEST_UNIQUE_ID = 12

type FactFields = Pick<Fact, 'kind' | 'label' | 'parts'> & Partial<Fact>

function headerFact(meta: Json): FactFields {
  const { branch, commit_hash, repository_url } = obj(meta.git)
  const source = (meta.parent_thread_id ?? obj(meta.source).subagent) ? '' : str(meta.forked_from_id)
  const cwd = str(meta.cwd)
  const start = meta.history_base ? 'Continued from an earlier turn' : `Thread started${cwd ? `: ${cwd}` : ''}`
  const fields = (): Field[] =>
    fieldsOf({
      Thread: meta.id,
      Folder: cwd,
      Agent: meta.agent_nickname,
      Client: meta.originator,
      'Codex version': meta.cli_version,
      Provider: meta.model_provider,
      [GIT_BRANCH_FIELD]: branch,
      'Git commit': commit_hash,
      'Git remote': maskCredentials(str(repository_url) ?? ''),
    })
  return { kind: 'event', label: source ? `Forked from ${source}` : start, parts: [], fields }
}

function promptFact(text: string, images: Part[] = [], hasImages = images.length > 0): FactFields {
  const { context, request, attachments } = openEnvelope(text)
  const label = request.trim() ? request : attachments.join(', ') || (hasImages ? '(image)' : '')
  return {
    kind: 'prompt',
    label,
    parts: [...plain('Context from the editor', context, true), ...textParts(request), ...images],
  }
}

/** The event names a prompt's images, but does not hold them. */
function namesImages({ content, images, local_images }: Json): boolean {
  return (
    [...arr(images), ...arr(local_images)].length > 0 ||
    blocksIn(content).some(({ type }) => /image/i.test(asText(type)))
  )
}

/** A goal asks for no reply by itself: it can be set and left paused. */
function goalFact({ objective, from }: Goal): FactFields {
  const parts = textParts(objective)
  return from === 'turn'
    ? { kind: 'event', label: `Goal: ${objective}`, parts }
    : { kind: 'prompt', label: objective, parts, traits: GOAL }
}

/** Except in the bare layout, a prompt has its own event, and this duplicate message adds only the images. */
function userMessageFact(record: Json, content: unknown): FactFields | null {
  const texts = textsOf(content)
  const images = imagesOf(content)
  if (isBare(record) && !BARE_INJECTED.test(texts[0] ?? '')) return promptFact(texts.join('\n'), images)
  if (images.length > 0) return { kind: 'note', label: '', parts: images }
  if (HOOK_FEEDBACK.test(texts[0] ?? '')) {
    const feedback = texts
      .flatMap(elementsIn)
      .map((element) => element.content.trim())
      .join('\n\n')
    return { kind: 'event', label: `Hook feedback: ${feedback}`, parts: textParts(feedback) }
  }
  if (!INJECTED.test(texts[0] ?? '') || texts[0]?.startsWith('<user_shell_command>')) return null
  return { kind: 'note', label: '', parts: texts.flatMap((text) => plain('Added context', text, true)) }
}

function agentMessageFact({ author, recipient, content }: Json): FactFields {
  const text = textOf(content)
  const [envelope = '', type] = /^Message Type: (\w+)\n(?:.*\n)*?Payload:\n?/.exec(text) ?? []
  const message = text.slice(envelope.length)
  const label = `${type === 'FINAL_ANSWER' ? 'Answer' : 'Message'} from ${str(author) ?? ''}`
  if (type !== 'NEW_TASK')
    return { kind: 'event', label: `${label}: ${message || '(encrypted)'}`, parts: textParts(message) }
  return {
    kind: 'prompt',
    label: message || `Task ${str(recipient) ?? ''} (encrypted)`,
    parts: message ? textParts(message) : plain('Task', text),
  }
}

function responseFact(record: Json, item: Json, project: string | null): FactFields | null {
  const type = str(item.type) ?? ''
  if (type === 'message') {
    if (item.role === 'user') return userMessageFact(record, item.content)
    if (item.role !== 'assistant' || obj(record.metadata).compaction_output === true) return null
    const text = textOf(item.content)
    return { kind: 'reply', label: text, parts: textParts(text) }
  }
  if (type === 'reasoning') {
    const text = [...textsOf(item.summary), ...textsOf(item.content)].join('\n\n')
    return { kind: 'reply', label: '', parts: thinkingParts(text) }
  }
  if (type.endsWith('_call')) return { kind: 'reply', label: '', parts: partsOfCall(item, project) }
  if (type.endsWith('_output')) return { kind: 'results', label: '', parts: [resultIn(item)] }
  if (type === 'agent_message') return agentMessageFact(item)
  return IGNORED_ITEMS.test(type) ? null : unknownRecord(item)
}

function usageFact(usage: Json, model?: string): FactFields {
  const count = (name: string): number => Math.max(0, countOf(usage[`${name}_tokens`]) ?? 0)
  const cacheRead = count('cached_input')
  const cacheWrite = count('cache_write_input')
  const spent: Usage = {
    input: Math.max(0, count('input') - cacheRead - cacheWrite),
    output: count('output'),
    cacheRead,
    cacheWrite,
  }
  const fields = (): Field[] =>
    fieldsOf({
      'Input tokens': spent.input,
      'Output tokens': spent.output,
      'Reasoning tokens': count('reasoning_output'),
      'Cache read': cacheRead,
      'Cache write': cacheWrite,
    })
  return { kind: 'usage', label: '', parts: [], usage: spent, model, fields }
}

function errorFact({ message, codex_error_info }: Json): FactFields {
  const text = asText(message ?? '')
  const code = str(codex_error_info) === 'other' ? undefined : str(codex_error_info)
  const ending: Ending = apiError(text.replace(/^unexpected status (\d{3})[^:]*:/, '$1:'))
  return { kind: 'event', label: text, parts: [{ type: 'note', severity: 'error', code, text }], ending, traits: ASKS }
}

function itemFact(item: Json, project: string | null): FactFields | null {
  if (item.type === 'UserMessage') return promptFact(textOf(item.content), [], namesImages(item))
  const action = actionIn(item, project)
  if (!action) return null
  if (item.source === 'user_shell') return { kind: 'event', label: `! ${action.block.command ?? ''}`, parts: [action] }
  return { kind: 'results', label: action.label, parts: [action], traits: SILENT }
}

function eventFact(event: Json, project: string | null): FactFields | null {
  switch (event.type) {
    case 'token_count':
      return usageFact(obj(obj(event.info).last_token_usage))
    case 'error':
      return errorFact(event)
    case 'task_complete':
      return event.error ? errorFact(obj(event.error)) : null
    case 'turn_aborted': {
      const reason = str(event.reason) ?? 'interrupted'
      const isByUser = reason === 'interrupted'
      const ending: Ending = isByUser ? { cause: 'user' } : { cause: 'cancel', code: reason }
      const label = isByUser ? 'Interrupted by the user' : `The turn was aborted: ${reason}`
      return { kind: 'event', label, parts: [], ending, traits: ASKS }
    }
    case 'thread_rolled_back':
      return { kind: 'event', label: `Rolled back ${counted(num(event.num_turns) ?? 0, 'turn')}`, parts: [] }
    case 'undo_completed':
      return {
        kind: 'event',
        label: event.success ? 'Undid the last turn’s changes' : 'Undo failed',
        parts: textParts(str(event.message) ?? ''),
      }
  }
  const item = itemIn(event)
  return item && itemFact(item, project)
}

function factFieldsOf(record: Json, project: string | null): FactFields | null {
  const payload = payloadOf(record)
  const goal = goalIn(record)
  if (goal) return goalFact(goal)
  if (isBareHeader(record)) return { ...headerFact({ ...record, cwd: project }), time: bareTime(record) }
  if (isBare(record)) return 'record_type' in record ? null : responseFact(record, payload, project)
  switch (record.type) {
    case 'response_item':
      return responseFact(record, payload, project)
    case 'event_msg':
      return eventFact(payload, project)
    case 'token_usage_record':
      return usageFact(obj(payload.usage), str(payload.model))
    case 'session_meta':
      return headerFact(payload)
    case 'compacted': {
      const summary = (str(payload.message) ?? '').replace(SUMMARY_PREFACE, '')
      return { kind: 'compaction', label: 'Conversation compacted', parts: textParts(summary) }
    }
    default:
      return str(record.type) ? null : unknownRecord(record)
  }
}

/** Null for a line that only repeats another, or is bookkeeping. */
export function factOf(record: Json, project: string | null): Fact | null {
  const factFields = factFieldsOf(record, project)
  return factFields && ({ id: '', key: null, time: timeOf(record.timestamp), ...factFields } as Fact)
}

/** The id of the call that a fact makes or answers. */
export function callIdOf({ parts: [part] }: Fact): string | undefined {
  return part?.type === 'call'
    ? part.block.id
    : part?.type === 'result' || part?.type === 'action'
      ? part.id
      : undefined
}

/** Derives an id from a record's content alone, so that a search hit can point to it without knowing its line. */
export function aliasOf(record: Json, fact: Fact): string {
  // Only the first of a goal's many records becomes a node.
  const goal = goalIn(record)
  if (goal) return hash('sha1', goal.objective).slice(0, 12)
  const call = callIdOf(fact) ?? ''
  if (call.length >= SHORTEST_UNIQUE_ID) return call
  const [part] = fact.parts
  const text = (part && 'text' in part ? part.text : '').slice(0, 400)
  const identity = JSON.stringify([record.timestamp, record.ordinal, payloadOf(record).id, fact.kind, call, text])
  return hash('sha1', identity).slice(0, 12)
}
