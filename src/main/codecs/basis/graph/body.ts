// Builds a node's body: the blocks and fields that are read on demand.
import { messageOf } from '../../../../shared/errors.ts'
import type { Block, Field, NodeBody, ToolBlock } from '../../../../shared/model.ts'
import { pairResults, withResult } from '../../../history/calls.ts'
import type { Result } from '../../../history/facts.ts'
import { arr, asText, fieldsOf, isObject, type Json, obj, str } from '../../../storage/shape.ts'
import { messageIn, type TranscriptEntry } from '../entries.ts'
import { basisToolBlock } from '../tools.ts'
import type { Draft } from './draft.ts'
import type { Round, ToolTrace } from './rounds.ts'

/** Titles for the entry types whose text was written by the harness and is not Markdown. */
const INJECTED = new Map([
  ['canonical_context', 'Context'],
  ['memory_recall', 'Recalled memory'],
  ['compaction_summary', 'Summary'],
  ['delegation_request', 'Delegation'],
  ['delegation_result', 'Delegation result'],
])

export function notesOf(round: Round | undefined): Block[] {
  const retries = (round?.errors ?? []).map(
    (text, index): Block => ({ type: 'note', severity: 'warning', code: `attempt ${index + 1} failed`, text }),
  )
  return [...retries, ...(round?.notes ?? [])]
}

function imageBlock(source: Json): Block | undefined {
  const { media_type: mediaType, data } = obj(source.Bytes)
  const url = str(obj(source.Url).url)
  if (url !== undefined) return { type: 'plain', title: 'Image URL (not downloaded)', text: url }
  if (typeof mediaType !== 'string' || !Array.isArray(data)) return undefined
  const bytes = Buffer.from(data.map((byte) => (typeof byte === 'number' ? byte : 0)))
  return { type: 'image', mediaType, data: bytes.toString('base64') }
}

/** Returns undefined for a block that is not understood. */
function contentBlocks(
  type: string,
  payload: Json,
  entry: TranscriptEntry,
  isFolded: boolean,
): Block[] | Block | undefined {
  const text = str(payload.text)
  const title = INJECTED.get(entry.type)
  if (type === 'Text' && text !== undefined) {
    return !text ? [] : title ? { type: 'plain', title, text, folded: isFolded } : { type: 'text', text }
  }
  if (type === 'Thinking') {
    const thinking = str(payload.thinking)
    return thinking ? { type: 'thinking', text: thinking } : []
  }
  if (type === 'ToolUse') return basisToolBlock(str(payload.id) ?? '', str(payload.name) ?? 'tool', payload.input)
  return type === 'Image' ? imageBlock(obj(payload.source)) : undefined
}

function resultOf({ tool_use_id, content, is_error }: Json): Result {
  return { type: 'result', id: str(tool_use_id) ?? '', output: asText(content), isError: is_error === true }
}

function withResults(content: readonly Block[], results: readonly Result[]): Block[] {
  const calls = content.filter((block) => block.type === 'tool')
  const answers = new Map<Block, Result | undefined>(
    pairResults(calls, results).map((result, at) => [calls[at] as Block, result]),
  )
  const paired = new Set(answers.values())
  return [
    ...content.map((block) => {
      const result = answers.get(block)
      return result && block.type === 'tool' ? withResult(block, result) : block
    }),
    ...results
      .filter((result) => !paired.has(result))
      .map((result) => withResult(basisToolBlock(result.id, 'tool', null), result)),
  ]
}

function addEntry(blocks: Block[], results: Result[], entry: TranscriptEntry, isFolded: boolean): void {
  const value = entry.load()
  const content = arr(messageIn(value).content)
  for (const block of content) {
    const [type = 'block', payload] = Object.entries(obj(block))[0] ?? []
    if (type === 'ToolResult' && isObject(payload)) {
      results.push(resultOf(payload))
      continue
    }
    const known = isObject(payload) ? contentBlocks(type, payload, entry, isFolded) : undefined
    blocks.push(...[known ?? ({ type: 'plain', title: type, text: asText(payload ?? block) } as const)].flat())
  }
  const isEvent = entry.type !== 'user_turn' && entry.type !== 'assistant_turn'
  if (isEvent && content.length === 0) blocks.push({ type: 'plain', title: entry.type, text: asText(value) })
  else if (value.details) blocks.push({ type: 'plain', title: 'Details', text: asText(value.details), folded: true })
}

/** Completes a call from a task's events, which hold both stdout and stderr. The recorded result holds only one. */
function withTrace(tool: ToolBlock, trace: ToolTrace | undefined): Block[] {
  if (!trace) return [tool]
  const { output = null, isError = false, stdout = '', stderr = '' } = trace
  if (tool.output === null) Object.assign(tool, { output, isError })
  if (!stdout && !stderr) return [tool]
  tool.stderr = stderr
  if (stderr && tool.output?.trim() === stderr.trim()) tool.output = stdout
  return tool.output?.includes(stdout.trim()) || !stdout
    ? [tool]
    : [tool, { type: 'plain', title: 'stdout', text: stdout }]
}

function roundFields({ model, stopReason, tokens }: Round): Field[] {
  return fieldsOf({
    Model: model,
    'Stop reason': stopReason,
    'Input tokens': tokens?.input,
    'Output tokens': tokens?.output,
    'Cache read': tokens?.cacheRead || undefined,
    'Cache write': tokens?.cacheWrite || undefined,
  })
}

export function bodyOf({ entries, round, children, blocks: added, fields }: Draft): NodeBody {
  const content: Block[] = []
  const results: Result[] = []
  for (const [index, entry] of entries.entries()) {
    try {
      addEntry(content, results, entry, index > 0 || entry.type === 'memory_recall')
    } catch (error) {
      content.push({ type: 'note', severity: 'error', text: messageOf(error) })
    }
  }
  const callIds = new Set(entries.flatMap(({ calls }) => calls.map(({ id }) => id)))
  const blocks = withResults(content, results).flatMap((block) => {
    if (block.type !== 'tool' || !callIds.has(block.id)) return [block]
    const child = children.find(({ call }) => call === block.id)?.id
    return withTrace(child ? { ...block, child } : block, round?.tools.get(block.id))
  })
  return { blocks: [...notesOf(round), ...blocks, ...added], fields: [...fields, ...(round ? roundFields(round) : [])] }
}
