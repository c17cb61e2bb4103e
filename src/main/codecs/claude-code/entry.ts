// The light form of a node record: all that the graph needs, without its text.
import type { Tokens } from '../../../shared/model.ts'
import { oneLine } from '../../history/labels.ts'
import { toolLabel } from '../../history/tools.ts'
import { sha256 } from '../../io/files.ts'
import type { LineSpan } from '../../storage/json-lines.ts'
import { type Json, num, obj, str, timeOf } from '../../storage/shape.ts'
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
  tagged,
  textOf,
} from './record.ts'

const EDITING_TOOLS = new Set(['Edit', 'Write', 'MultiEdit', 'NotebookEdit'])
const ADDED_CONTEXT = /^(?:<(ide_\w+|system-reminder)>.*?<\/\1>\s*)+/s

export interface ToolUse {
  id: string
  name: string
  label: string
  /** The file that the call edits. */
  path?: string
  /** It gives the file's whole content. */
  writesWhole?: boolean
  /** The hash of the prompt that it gives a subagent. */
  promptHash?: string
}

export interface ToolResult {
  id: string
  isError: boolean
  hasStderr: boolean
  /** It holds the edited file as it was. */
  hasOriginal: boolean
  agentId?: string
  spill?: string
}

export interface Entry extends LineSpan {
  id: string
  parent: string | null
  /** `parent` is a compaction's link, which a fork may have left behind. */
  logicalLink: boolean
  role: Role
  /** A `user` or `assistant` record. */
  isMessage: boolean
  /** Part of a 1.0.x subagent, which lies inside its session's file. */
  inline: boolean
  time: number | null
  label: string
  /** It shows a failure or stderr of its own. */
  troubled: boolean
  /** Shared by the lines of one model call. */
  callId?: string
  usage?: Tokens
  uses?: ToolUse[]
  results?: ToolResult[]
  textHash?: string
}

function usageOf(message: Json): Tokens {
  const usage = obj(message.usage)
  return {
    input: num(usage.input_tokens) ?? 0,
    output: num(usage.output_tokens) ?? 0,
    cacheRead: num(usage.cache_read_input_tokens) ?? 0,
    cacheWrite: num(usage.cache_creation_input_tokens) ?? 0,
  }
}

function useOf(part: Json, cwd: string | null): ToolUse {
  const [name, input] = [str(part.name) ?? 'Tool', obj(part.input)]
  const use: ToolUse = { id: str(part.id) ?? '', name, label: toolLabel(name, part.input, cwd) }
  if (EDITING_TOOLS.has(name)) {
    use.path = str(input.file_path) ?? str(input.notebook_path)
    use.writesWhole = name === 'Write' || input.old_string === ''
  }
  if (name === 'Task' || name === 'Agent') use.promptHash = sha256(str(input.prompt) ?? '')
  return use
}

function resultOf(part: Json, detail: Json): ToolResult {
  const spill = spillOf(textOf(partsOf(part.content)))
  return {
    id: str(part.tool_use_id) ?? '',
    isError: part.is_error === true,
    hasStderr: Boolean(str(detail.stderr)?.trim()),
    hasOriginal: typeof (detail.originalFile ?? detail.originalFileContents) === 'string',
    agentId: str(detail.agentId),
    spill,
  }
}

/** An editor adds the open file or selection as tagged blocks before what was typed. */
function typedText(parts: readonly Json[]): string {
  const typed = parts.map((part) => textOf([part]).replace(ADDED_CONTEXT, '')).filter(Boolean)
  return typed.join('\n') || textOf(parts) || (parts.some((part) => part.type === 'image') ? '(image)' : '')
}

function labelOf(record: Json, role: Role, parts: readonly Json[]): string {
  switch (role) {
    case 'folded':
    case 'meta':
    case 'result':
    case 'summary':
      return ''
    case 'retry':
      return apiErrorOf(record)
    case 'boundary': {
      const tokens = num(obj(record.compactMetadata).preTokens)
      return tokens ? `Compacted ${tokens.toLocaleString('en-US')} tokens` : 'Conversation compacted'
    }
    case 'command':
      return commandOf(textOf(parts))
    case 'output':
      return stdoutOf(textOf(parts))
    case 'notification':
      return tagged(textOf(parts), 'summary') ?? 'A background task reported'
    case 'interruption':
      return 'Interrupted by the user'
    default:
      return typedText(parts)
  }
}

/** The labels that a record can give its node. */
export function labelsOf(record: Json, role: Role): string[] {
  const parts = contentOf(record)
  const label = labelOf(record, role, parts)
  const uses = role === 'call' ? parts.filter((part) => part.type === 'tool_use') : []
  return [label && oneLine(label), ...uses.map((part) => useOf(part, str(record.cwd) ?? null).label)]
}

function isTroubled(record: Json, role: Role, parts: readonly Json[]): boolean {
  if (role === 'output') return stderrOf(textOf(parts)) !== ''
  return role === 'retry' || role === 'notice' || (role === 'call' && record.isApiErrorMessage === true)
}

/** Null for a record that is no node. `previous` is the parent of one that states no link at all. */
export function entryOf(record: Json, span: LineSpan, previous: string | null, isAgent: boolean): Entry | null {
  const identity = identify(record)
  if (!identity) return null
  const { id, role } = identity
  const parts = contentOf(record)
  const label = labelOf(record, role, parts)
  const link = str(record.parentUuid)
  const entry: Entry = {
    line: span.line,
    offset: span.offset,
    length: span.length,
    id,
    parent: link ?? str(record.logicalParentUuid) ?? (record.parentUuid === null ? null : previous),
    logicalLink: link === undefined,
    role,
    isMessage: record.type === 'user' || record.type === 'assistant',
    inline: record.isSidechain === true && !isAgent && record.agentId === undefined,
    time: timeOf(record.timestamp),
    label: label && oneLine(label),
    troubled: isTroubled(record, role, parts),
  }
  if (role === 'call') {
    const message = obj(record.message)
    if (message.model !== '<synthetic>') {
      entry.callId = str(message.id) ?? id
      entry.usage = usageOf(message)
    }
    const uses = parts.filter((part) => part.type === 'tool_use')
    if (uses.length > 0) entry.uses = uses.map((part) => useOf(part, str(record.cwd) ?? null))
  } else if (role === 'result') {
    const results = parts.filter((part) => part.type === 'tool_result')
    entry.results = results.map((part) => resultOf(part, obj(record.toolUseResult)))
  } else if (role === 'queued' || role === 'absorbed' || (role === 'prompt' && entry.inline)) {
    entry.textHash = sha256(textOf(parts))
  }
  return entry
}
