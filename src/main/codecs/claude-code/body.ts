// Turns records into the blocks that are shown and searched.
import type { Block, ImageBlock, NodeBody, Tokens, ToolBlock } from '../../../shared/model.ts'
import { toolBlock } from '../../history/tools.ts'
import { asText, fieldsOf, type Json, obj, str } from '../../storage/shape.ts'
import type { Surroundings } from './layout.ts'
import {
  apiErrorOf,
  commandOf,
  contentOf,
  identify,
  partsOf,
  type Role,
  spillOf,
  stderrOf,
  stdoutOf,
  textOf,
} from './record.ts'
import { readSpill } from './side-files.ts'

function imageOf(part: Json): ImageBlock[] {
  const source = obj(part.source)
  const data = part.type === 'image' ? str(source.data) : undefined
  return data ? [{ type: 'image', mediaType: str(source.media_type) ?? 'image/png', data }] : []
}

function otherPart(part: Json): Block {
  const isBulky = typeof obj(part.source).data === 'string' || part.type === 'redacted_thinking'
  return { type: 'plain', title: str(part.type) ?? 'Unknown block', text: isBulky ? '' : asText(part), folded: true }
}

/** A result stands as a call with no name, until `bodyOf` joins it to its call. */
function resultBlock(part: Json, detail: Json, around: Surroundings): ToolBlock {
  const parts = partsOf(part.content)
  const others = parts.filter(({ type }) => type !== 'text' && type !== 'image').map(asText)
  const recorded = [textOf(parts), ...others].filter(Boolean).join('\n')
  const spill = spillOf(recorded)
  const block = toolBlock(str(part.tool_use_id) ?? '', 'Result', null)
  block.output = (spill && readSpill(around, spill)) || recorded
  block.isError = part.is_error === true
  const exitCode = block.isError ? /^Exit code (\d+)/.exec(recorded)?.[1] : undefined
  if (exitCode) block.exitCode = Number(exitCode)
  if (str(detail.stderr)?.trim()) block.stderr = str(detail.stderr)
  const images = parts.flatMap(imageOf)
  if (images.length > 0) block.images = images
  return block
}

function partBlocks(part: Json, record: Json, around: Surroundings): Block[] {
  switch (part.type) {
    case 'text':
      return str(part.text) ? [{ type: 'text', text: str(part.text) ?? '' }] : []
    case 'thinking':
      return str(part.thinking) ? [{ type: 'thinking', text: str(part.thinking) ?? '' }] : []
    case 'tool_use':
      return [toolBlock(str(part.id) ?? '', str(part.name) ?? 'Tool', part.input)]
    case 'tool_result':
      return [resultBlock(part, obj(record.toolUseResult), around)]
    default:
      return imageOf(part).length > 0 ? imageOf(part) : [otherPart(part)]
  }
}

export function blocksOf(record: Json, role: Role, around: Surroundings): Block[] {
  const parts = contentOf(record)
  const plain = (title: string, text: string, folded = false): Block[] =>
    text ? [{ type: 'plain', title, text, folded }] : []
  switch (role) {
    case 'folded':
    case 'boundary':
      return []
    case 'retry': {
      const code = `Attempt ${asText(record.retryAttempt ?? 1)} failed`
      return [{ type: 'note', severity: 'error', code, text: apiErrorOf(record) }]
    }
    case 'notice':
      return [{ type: 'note', severity: record.level === 'error' ? 'error' : 'warning', text: textOf(parts) }]
    case 'meta':
      return plain('Injected context', textOf(parts), true)
    case 'summary':
      return plain('Summary', textOf(parts))
    case 'notification':
      return plain('Notification', textOf(parts))
    case 'command':
      return plain('Command', commandOf(textOf(parts)))
    case 'output': {
      const stderr = stderrOf(textOf(parts))
      const log: Block[] = stderr ? [{ type: 'log', title: 'stderr', text: stderr }] : []
      return [...plain('Output', stdoutOf(textOf(parts))), ...log]
    }
    default:
      if (role === 'call' && record.isApiErrorMessage === true)
        return [{ type: 'note', severity: 'error', code: 'API error', text: textOf(parts) }]
      return parts.flatMap((part) => partBlocks(part, record, around))
  }
}

function joinResults(blocks: readonly Block[]): Block[] {
  const calls = new Map<string, ToolBlock>()
  return blocks.filter((block) => {
    if (block.type !== 'tool') return true
    const call = calls.get(block.id)
    if (!call) calls.set(block.id, block)
    else if (call.output === null && block.output !== null)
      Object.assign(call, block, { name: call.name, input: call.input })
    return !call
  })
}

/** `records` are those of one node, and `lead` is the one that names it. */
export function bodyOf(
  records: readonly Json[],
  lead: Json,
  usage: Tokens | undefined,
  around: Surroundings,
): NodeBody {
  const blocks = records.flatMap((record) => {
    const role = identify(record)?.role ?? 'folded'
    return role === 'absorbed' && record !== lead ? [] : blocksOf(record, role, around)
  })
  const message = obj(records.findLast(({ type }) => type === 'assistant')?.message)
  const fields = fieldsOf({
    Model: message.model,
    'Stop reason': message.stop_reason,
    'Input tokens': usage?.input,
    'Output tokens': usage?.output,
    'Cache read': usage?.cacheRead,
    'Cache write': usage?.cacheWrite,
    Trigger: obj(lead.compactMetadata).trigger,
    'Forked from': obj(lead.forkedFrom).sessionId,
    Folder: lead.cwd,
    'Git branch': lead.gitBranch,
    'Claude Code': lead.version,
  })
  return { blocks: joinResults(blocks), fields }
}
