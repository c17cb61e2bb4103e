// Converts each event of a log to a fact (see history/facts.ts).
import type { ImageBlock } from '../../../shared/model.ts'
import { apiError } from '../../history/api-error.ts'
import { plain, textParts, thinkingParts, unknownRecord } from '../../history/content.ts'
import type { Ending, Fact, FactFields, Part } from '../../history/facts.ts'
import { recordedCall } from '../../history/patch.ts'
import { resolvedIn } from '../../history/paths.ts'
import { withoutTags } from '../../history/wrappers.ts'
import { arr, asText, fieldsOf, type Json, num, obj, str } from '../../storage/shape.ts'
import { eventOf, isCopy, isInjected, type LogEvent, outputOf, wasDenied } from './records.ts'
import type { CopilotRef } from './stores.ts'
import { usageIn } from './usage.ts'

/** Every word that a fact can contain although its line does not. Search needs these to skip lines safely. */
export const OWN_WORDS =
  'Attached Command Injected context unnamed tool Empty reply prompt no output It exited with code Conversation compacted ' +
  'Compaction failed HTTP Interrupted by the user Unknown record type'

function imageOf({ data, mimeType }: Json): ImageBlock | [] {
  const isImage = typeof data === 'string' && typeof mimeType === 'string' && mimeType.startsWith('image/')
  return isImage ? { type: 'image', mediaType: mimeType, data } : []
}

function promptOf(data: Json, fromAgent: boolean): FactFields {
  const text = str(data.content) ?? ''
  if (isInjected(data)) return { kind: 'note', label: '', parts: plain('Injected context', withoutTags(text), true) }
  const attachments = arr(data.attachments).map(obj)
  const names = attachments.flatMap(
    ({ displayName, path, filePath, url, type }) =>
      [displayName, path, filePath, url, type].map(str).find(Boolean) ?? [],
  )
  return {
    kind: 'prompt',
    label: text.trim() || names.join(', ') || 'Empty prompt',
    parts: [...textParts(text), ...attachments.flatMap(imageOf), ...plain('Attached', names.join('\n'))],
    traits: { midTurn: data.delivery === 'steering', fromAgent: fromAgent || /^agent-/.test(str(data.source) ?? '') },
  }
}

function replyOf({ id, data }: LogEvent, project: string | null, cwd: string | null): FactFields {
  const calls = arr(data.toolRequests)
    .map(obj)
    .map(({ toolCallId, name, arguments: input }) => {
      const call = recordedCall(toolCallId, name, input, project)
      return { ...call, paths: call.paths?.map((path) => resolvedIn(cwd, path)) }
    })
  const text = str(data.content)
  const reasoning = str(data.reasoningText)
  // After a notification, Copilot CLI makes up a step that reads the output. The oldest versions name no model at all.
  const synthetic = data.model === undefined && !text && calls.some(({ block }) => block.name.startsWith('read_'))
  return {
    kind: 'reply',
    label: text?.trim() || reasoning || (calls.length > 0 ? '' : 'Empty reply'),
    parts: [...thinkingParts(reasoning), ...textParts(text), ...calls],
    aliases: calls.flatMap(({ block }) => block.id || []),
    callId: str(data.apiCallId) || id,
    model: str(data.model),
    traits: { synthetic },
  }
}

function resultOf(data: Json): FactFields {
  const { output, exitCode } = outputOf(data)
  if (data.isUserRequested === true) {
    const parts = plain('Output', output || '(no output)')
    if (exitCode) parts.push({ type: 'note', severity: 'warning', text: `It exited with code ${exitCode}.` })
    return { kind: 'output', label: '', parts }
  }
  const result: Part = {
    type: 'result',
    id: str(data.toolCallId) ?? '',
    output,
    isError: data.success === false,
    declined: wasDenied(data),
    isCut: obj(data.error).code === 'interrupted',
    exitCode,
    images: arr(obj(data.result).binaryResultsForLlm).map(obj).flatMap(imageOf),
  }
  return { kind: 'results', label: '', parts: [result] }
}

function compactionOf(data: Json): FactFields {
  const used = obj(data.compactionTokensUsed)
  const spent = { model: str(used.model), usage: usageIn(used) }
  if (data.success === false) {
    const parts: Part[] = [{ type: 'note', severity: 'warning', text: asText(data.error) }]
    return { kind: 'event', label: 'Compaction failed', parts, ...spent }
  }
  return {
    kind: 'compaction',
    label: 'Conversation compacted',
    parts: textParts(withoutTags((str(data.summaryContent) ?? '').replace(/<\/?(overview|history)>/g, ''))),
    fields: () => fieldsOf({ 'Tokens before': data.preCompactionTokens }),
    ...spent,
  }
}

function failureOf(text: string, status?: number): FactFields {
  const ending: Ending = { ...apiError(text), ...(status && { code: `HTTP ${status}` }) }
  const parts: Part[] = [{ type: 'note', severity: 'error', code: ending.code, text }]
  return { kind: 'event', label: `Failed: ${ending.message}`, parts, ending, traits: { asks: true } }
}

const INTERRUPTION: FactFields = {
  kind: 'event',
  label: 'Interrupted by the user',
  parts: [],
  ending: { cause: 'user' },
  traits: { asks: true },
}

function factFieldsOf(event: LogEvent, { project, subagent }: CopilotRef, cwd: string | null): FactFields | null {
  const { type, data } = event
  const message = str(data.message) ?? ''
  switch (type) {
    case 'user.message':
      return promptOf(data, subagent !== undefined)
    case 'assistant.message':
      return replyOf(event, project, cwd)
    case 'tool.execution_complete':
      return resultOf(data)
    case 'tool.user_requested': {
      const label = `! ${str(obj(data.arguments).command) ?? asText(data.toolName)}`
      return { kind: 'command', label, parts: plain('Command', label) }
    }
    case 'session.compaction_complete':
      return compactionOf(data)
    case 'session.error':
      return failureOf(message, num(data.statusCode))
    case 'subagent.failed':
      return failureOf(asText(data.error))
    case 'subagent.completed':
      return data.cancelled === true ? INTERRUPTION : null
    case 'abort':
      return data.reason === 'autopilot_credit_limit'
        ? { kind: 'note', label: '', parts: [], ending: { cause: 'budget' }, traits: { asks: true } }
        : INTERRUPTION
    case 'session.task_complete':
      return data.success === false ? null : { kind: 'note', label: '', parts: [], traits: { final: true } }
    case 'system.notification': {
      const text = withoutTags(str(data.content) ?? '')
      return { kind: 'event', label: text, parts: textParts(text) }
    }
    case 'session.info':
    case 'session.warning': {
      const parts: Part[] = [{ type: 'note', severity: type === 'session.info' ? 'info' : 'warning', text: message }]
      const isLandmark = data.infoType === 'rewind' || data.infoType === 'fork'
      return isLandmark ? { kind: 'event', label: message, parts } : { kind: 'note', label: '', parts }
    }
    case 'session.model_change':
      return { kind: 'note', label: '', parts: [], model: str(data.newModel) }
    default:
      return null
  }
}

export const isOwn = ({ agent }: LogEvent, { id, subagent }: CopilotRef): boolean => agent === (subagent && id)

/** Null for a record of another agent, and for one that only the raw view shows. `cwd` is the working folder. */
export function factOf(ref: CopilotRef, record: Json, cwd = ref.project): Fact | null {
  const event = eventOf(record)
  const { type, id, time, data } = event
  const { subagent } = ref
  const isTask = subagent?.hasPrompt === false && type === 'tool.execution_start' && data.toolCallId === subagent.call
  if (isTask) return { ...promptOf({ content: obj(data.arguments).prompt }, true), id, time }
  const fields: FactFields | null | false =
    isOwn(event, ref) && (type ? factFieldsOf(event, ref, cwd) : unknownRecord(record))
  if (!fields) return null
  return { ...fields, id, time, ...(isCopy(event, ref.forkedAt) && { traits: { ...fields.traits, inherited: true } }) }
}
