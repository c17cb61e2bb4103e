// Classifies a transcript record, whichever version wrote it.
import { blocksIn, textIn } from '../../history/content.ts'
import { sha256 } from '../../io/files.ts'
import { type Json, obj, str } from '../../storage/shape.ts'

export type Role =
  | 'prompt'
  /** A prompt typed in the middle of a turn. */
  | 'queued'
  /** The queue's own copy of such a prompt. */
  | 'absorbed'
  | 'call'
  | 'result'
  | 'retry'
  | 'boundary'
  | 'summary'
  /** A slash command or a `!` command. */
  | 'command'
  | 'output'
  | 'notification'
  | 'interruption'
  | 'notice'
  | 'meta'
  | 'folded'

const USER_PREFIXES: [string, Role][] = [
  ['<command-', 'command'],
  ['<bash-input', 'command'],
  ['<local-command-', 'output'],
  ['<bash-', 'output'],
  ['[Request interrupted by user', 'interruption'],
]

/** Records with no `uuid` that are neither shown nor searched. */
export const BOOKKEEPING =
  /^(api-request.*|call-started|mode|permission-mode|agent-name|tools-used|atis-latch|pr-link|last-prompt|cost-state|queue-operation|custom-title|ai-title|summary)$/

export function contentOf(record: Json): Json[] {
  return blocksIn(obj(record.message).content ?? obj(record.attachment).prompt ?? record.content)
}

/** The text inside `<name>…</name>`. */
export function tagged(text: string, name: string): string | undefined {
  const start = text.indexOf(`<${name}>`)
  const end = text.lastIndexOf(`</${name}>`)
  return start < 0 || end < start ? undefined : text.slice(start + name.length + 2, end)
}

/** Newer versions can put a warning before the tag. */
export function isNotification(text: string): boolean {
  return text.startsWith('<task-notification>') || text.startsWith('[SYSTEM NOTIFICATION')
}

function userRole(record: Json, parts: readonly Json[]): Role {
  if (parts.some((part) => part.type === 'tool_result')) return 'result'
  if (record.isCompactSummary === true) return 'summary'
  if (record.isMeta === true) return 'meta'
  const text = textIn(parts)
  if (isNotification(text)) return 'notification'
  return USER_PREFIXES.find(([prefix]) => text.startsWith(prefix))?.[1] ?? 'prompt'
}

function systemRole(record: Json): Role {
  if (record.subtype === 'api_error') return 'retry'
  if (record.subtype === 'compact_boundary') return 'boundary'
  const text = str(record.content)
  if (!text) return 'folded'
  if (record.subtype === 'local_command') return text.startsWith('<command-') ? 'command' : 'output'
  return record.level === 'error' || record.level === 'warning' ? 'notice' : 'meta'
}

function nodeRole(record: Json, parts: readonly Json[]): Role {
  if (record.type === 'assistant') return 'call'
  if (record.type === 'user') return userRole(record, parts)
  if (record.type === 'system') return systemRole(record)
  if (record.type === 'queue-operation') return record.reason === 'absorbed_mid_turn' ? 'absorbed' : 'folded'
  if (obj(record.attachment).type !== 'queued_command') return 'folded'
  return isNotification(textIn(parts)) ? 'notification' : 'queued'
}

/**
 * Returns null for a record that is not part of the conversation. A mid-turn prompt without a `uuid` gets
 * an id from its content.
 */
export function identify(record: Json, parts = contentOf(record)): { id: string; role: Role } | null {
  const id = str(record.uuid)
  const role = nodeRole(record, parts)
  if (id) return { id, role }
  if (role === 'folded') return null
  return { id: `${role}-${sha256(JSON.stringify(record)).slice(0, 12)}`, role }
}

/** Returns the error of a retry record, such as "500 Internal server error". */
export function apiErrorOf(record: Json): string {
  const error = obj(record.error)
  const body = obj(error.error)
  const message =
    str(error.formatted) ?? str(obj(body.error).message) ?? str(error.message) ?? str(obj(error.cause).code)
  const status = typeof error.status === 'number' ? String(error.status) : ''
  return message?.startsWith(status) ? message : `${status} ${message ?? str(record.content) ?? 'API error'}`.trim()
}

/** A slash or `!` command as it was typed. */
export function commandOf(text: string): string {
  const shell = tagged(text, 'bash-input')
  if (shell !== undefined) return `! ${shell}`
  return `${tagged(text, 'command-name') ?? tagged(text, 'command-message') ?? text} ${tagged(text, 'command-args') ?? ''}`.trim()
}

export function stderrOf(output: string): string {
  return (tagged(output, 'bash-stderr') ?? tagged(output, 'local-command-stderr') ?? '').trim()
}

export function stdoutOf(output: string): string {
  return tagged(output, 'bash-stdout') ?? tagged(output, 'local-command-stdout') ?? (stderrOf(output) ? '' : output)
}

/**
 * A substring of each message that `spillOf` recognises. Short ones that start with a rare letter are found fastest.
 */
export const SPILL_MARKERS = ['Full o', 'xceeds']

/** The recorded path of the file that holds a large result: a built-in tool's, or an MCP server's. */
export function spillOf(output: string): string | undefined {
  if (output.startsWith('<persisted-output>')) return /Full output saved to: (.+)/.exec(output)?.[1]?.trim()
  return /^Error: result \(.*\) exceeds maximum allowed tokens\. Output has been saved to (.+?)\.?$/m.exec(
    output.startsWith('Error: result (') ? output : '',
  )?.[1]
}
