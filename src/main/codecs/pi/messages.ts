// Converts a message entry to a fact, according to its role.

import type { ImageBlock, Usage } from '../../../shared/model.ts'
import { apiError } from '../../history/api-error.ts'
import { blocksIn, otherPart, plain, textIn, textParts, thinkingParts } from '../../history/content.ts'
import type { Call, Ending, FactFields, Part, Result } from '../../history/facts.ts'
import { recordedCall } from '../../history/patch.ts'
import { arr, asText, countOf, type Json, num, obj, str, timeOf } from '../../storage/shape.ts'
import type { Child } from './children.ts'
import { promptPartsOf } from './prompts.ts'

const SHELL_TOOLS: ReadonlySet<unknown> = new Set(['bash', 'powershell'])
const STATUS_LINE_LENGTH = 60
const ABORTED: Ending = { cause: 'user' }
/** Escape during a call can be recorded as a model call that failed with one of these messages. */
const ABORT_MESSAGE = /^(?:AbortError: )?(?:(?:This|The) operation|Request) was aborted\.?$/

/** Returns undefined if no tokens were counted, as when the call was refused. */
export function usageIn({ usage, provider }: Json): Usage | undefined {
  const counted = obj(usage)
  const input = countOf(counted.input) ?? 0
  const output = countOf(counted.output) ?? 0
  const cacheRead = countOf(counted.cacheRead) ?? 0
  const cacheWrite = countOf(counted.cacheWrite) ?? 0
  const cacheWriteHour = countOf(counted.cacheWrite1h)
  if (input + output + cacheRead + cacheWrite === 0) return undefined
  const spent: Usage = { input, output, cacheRead, cacheWrite }
  const recordedCost = countOf(obj(counted.cost).total)
  if (str(provider)) spent.provider = str(provider)
  if (cacheWriteHour) spent.cacheWriteHour = cacheWriteHour
  if (recordedCost) spent.recordedCost = recordedCost
  return spent
}

/** Normalises a path argument as pi's tools do. */
export function pathIn({ path }: Json): string | undefined {
  return (
    str(path)
      ?.replace(/^@/, '')
      .replace(/[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g, ' ') || undefined
  )
}

/** The calls of a reply that was cut short never ran, and their arguments may be unfinished. */
export function didRun({ stopReason }: Json): boolean {
  return stopReason !== 'error' && stopReason !== 'aborted'
}

function imageOf({ type, data, mimeType }: Json): ImageBlock | undefined {
  if (type !== 'image' || typeof data !== 'string') return undefined
  return { type: 'image', mediaType: str(mimeType) ?? 'image/png', data }
}

function partOf(block: Json): Part[] {
  if (block.type === 'text') return textParts(str(block.text))
  if (block.type === 'thinking') return thinkingParts(str(block.thinking))
  return [imageOf(block) ?? otherPart(block)]
}

function callIn({ id, name, arguments: input }: Json, project: string | null): Call {
  const call = recordedCall(id, name, input, project)
  const path = name === 'edit' || name === 'write' ? pathIn(obj(input)) : undefined
  return path ? { ...call, paths: [path] } : call
}

export function promptOf({ content }: Json): FactFields {
  const blocks = blocksIn(content)
  const parts = blocks.flatMap((block) =>
    block.type === 'text' ? promptPartsOf(str(block.text) ?? '') : partOf(block),
  )
  return { kind: 'prompt', label: parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n'), parts }
}

export function replyOf(message: Json, id: string, project: string | null): FactFields {
  const blocks = blocksIn(message.content)
  const stopReason = str(message.stopReason)
  const error = str(message.errorMessage) ?? ''
  const parts = blocks.flatMap((block) => {
    if (block.type !== 'toolCall') return partOf(block)
    if (didRun(message)) return callIn(block, project)
    return plain(`A call to ${asText(block.name)} that did not run`, asText(block.arguments))
  })
  const hasFailed = stopReason === 'error' && !ABORT_MESSAGE.test(error)
  const ending = hasFailed ? apiError(error) : didRun(message) ? undefined : ABORTED
  if (hasFailed) parts.push({ type: 'note', severity: 'error', code: ending?.code, text: error })
  const endingLabel = hasFailed ? `Failed: ${ending?.message}` : ending && 'Interrupted by the user'
  return {
    kind: 'reply',
    label:
      textIn(blocks).trim() || endingLabel || parts.find((part) => part.type === 'thinking')?.text || 'Empty reply',
    parts,
    aliases: blocks.flatMap((block) => (block.type === 'toolCall' && str(block.id)) || []),
    // A fork's copy keeps both the id and the timestamp. The provider's id can be absent, or the same for every call.
    callId: `${id}@${asText(message.timestamp)}`,
    model: str(message.model),
    usage: usageIn(message),
    startedAt: timeOf(message.timestamp) ?? undefined,
    stopReason,
    ending,
  }
}

/** The example subagent extension keeps its children's messages here, and nowhere else. */
export function subagentsIn({ details }: Json): Json[] {
  return arr(obj(details).results)
    .map(obj)
    .filter(({ messages }) => Array.isArray(messages))
}

function transcriptOf({ agent, model, messages }: Json): Part[] {
  const lineOf = (block: Json): string =>
    block.type === 'toolCall' ? callIn(block, null).label : (str(block.text) ?? '')
  const turns = arr(messages)
    .map(obj)
    .map(({ role, content }) => `${asText(role)}: ${blocksIn(content).map(lineOf).filter(Boolean).join('\n')}`)
  return plain(['Subagent', str(agent), str(model)].filter(Boolean).join(' · '), turns.join('\n\n'), true)
}

/** A result's usage is the sum of its children's. A child with a session in the store counts its own calls there. */
function usageBesides(message: Json, children: readonly Child[]): Usage | undefined {
  if (!children.some(({ ref }) => ref)) return usageIn(message)
  const others = children.filter(({ ref }) => !ref).map(({ result }) => obj(result.usage))
  const sumOf = (name: string): number => others.reduce((sum, usage) => sum + (countOf(usage[name]) ?? 0), 0)
  const counts = Object.fromEntries(['input', 'output', 'cacheRead', 'cacheWrite'].map((name) => [name, sumOf(name)]))
  return usageIn(message) && usageIn({ usage: { ...counts, cost: { total: sumOf('cost') } } })
}

/** `calledAt` is when the reply that made the call ended. */
export function resultsOf(message: Json, calledAt: number | null, children: readonly Child[] = []): FactFields {
  const blocks = blocksIn(message.content)
  const output = textIn(blocks)
  const isError = message.isError === true
  const duration = num(message.durationMs)
  const status = isError && SHELL_TOOLS.has(message.toolName) ? output.slice(-STATUS_LINE_LENGTH) : ''
  const exitCode = /(?:^|\n)Command exited with code (-?\d+)$/.exec(status)?.[1]
  const result: Result = {
    type: 'result',
    id: str(message.toolCallId) ?? '',
    output,
    isError,
    isCut: /(^|\n)Command aborted$/.test(status) || (isError && output === 'Operation aborted'),
    exitCode: exitCode === undefined ? undefined : Number(exitCode),
    images: blocks.flatMap((block) => imageOf(block) ?? []),
    children: children.flatMap(({ ref }) => (ref?.parent ? ref.id : [])),
    // The results of a step are written together, once its slowest call has ended.
    span: calledAt === null || duration === undefined ? undefined : { start: calledAt, end: calledAt + duration },
  }
  const nested = plain('Calls that the tool made itself', asText(obj(message.nestedCalls).calls), true)
  const parts = [result, ...subagentsIn(message).flatMap(transcriptOf), ...nested]
  return { kind: 'results', label: '', parts, usage: usageBesides(message, children) }
}

export function commandOf({ command, output, exitCode, cancelled }: Json): FactFields {
  const typed = str(command) ?? ''
  const code = num(exitCode)
  const parts = plain(`! ${typed}`, str(output) || '(no output)')
  if (code) parts.push({ type: 'note', severity: 'warning', code: typed, text: `It exited with code ${code}.` })
  if (cancelled === true) parts.push({ type: 'note', severity: 'info', text: 'It was cancelled.' })
  return { kind: 'command', label: `! ${typed}`, parts }
}

/** What an extension added to the conversation. */
export function customOf({ customType, content, display }: Json): FactFields {
  const blocks = blocksIn(content)
  const name = str(customType) ?? 'Extension'
  if (!display) return { kind: 'note', label: '', parts: plain(name, textIn(blocks), true) }
  return { kind: 'event', label: `${name}: ${textIn(blocks)}`, parts: blocks.flatMap(partOf) }
}
