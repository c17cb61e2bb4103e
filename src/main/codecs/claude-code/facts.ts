// Converts each record of a transcript to a fact (see history/facts.ts).

import type { Field } from '../../../shared/model.ts'
import { plain, textIn } from '../../history/content.ts'
import {
  type Cause,
  type Fact,
  GIT_BRANCH_FIELD,
  type Other,
  type Part,
  type Reply,
  type Traits,
} from '../../history/facts.ts'
import { eventLabel } from '../../history/message-labels.ts'
import { asText, fieldsOf, type Json, num, obj, str, timeOf } from '../../storage/shape.ts'
import { endingIn, hookParts } from './hooks.ts'
import type { TranscriptLocation } from './layout.ts'
import { partsOf } from './parts.ts'
import {
  apiErrorOf,
  commandOf,
  contentOf,
  identify,
  isNotification,
  type Role,
  stderrOf,
  stdoutOf,
  tagged,
} from './record.ts'
import { spendingOf } from './usage.ts'

/** Every word that a fact can contain although its record does not. Search needs these to skip lines safely. */
export const OWN_WORDS = `Attempt 1 failed, API error, Compacted tokens, Conversation compacted, Interrupted by the user,
  A background task reported, image, Tool, Stop hook, It timed out or was cancelled`

const TEAMMATE_TAG = /<teammate-message\b(?:[^>"]|"[^"]*")*>\s*|\n?<\/teammate-message>/g
const TEAMMATE = /^\s*(?:.*\n)?<teammate-message\b[^>]*?\bteammate_id="([^"]*)"/
/** The stop reasons which mean that a reply without tool calls is not a finished answer. */
const UNFINISHED_STOP_REASONS = new Map<unknown, Cause>([
  ['max_tokens', 'output-limit'],
  ['model_context_window_exceeded', 'output-limit'],
  ['refusal', 'refusal'],
  ['pause_turn', 'silence'],
  ['tool_use', 'silence'],
])

const ASKS: Traits = { asks: true }
const PASSIVE: Traits = { passive: true }
const SYNTHETIC: Traits = { synthetic: true }
const ASIDE: Traits = { aside: true, passive: true }
const ASKING_ASIDE: Traits = { aside: true, asks: true }
const MID_TURN: Traits = { ...ASIDE, midTurn: true, mark: 'mid-turn' }
const ECHO: Traits = { ...MID_TURN, echo: true }
const NOTIFICATION_ECHO: Traits = { ...ASIDE, echo: true }

/** Avoids `toLocaleString`, which takes 20 ms to load its tables. */
const withCommas = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',')

function fieldsIn(record: Json): Field[] {
  return fieldsOf({
    Trigger: obj(record.compactMetadata).trigger,
    'Forked from': obj(record.forkedFrom).sessionId,
    Folder: record.cwd,
    [GIT_BRANCH_FIELD]: record.gitBranch,
    'Claude Code': record.version,
  })
}

function newFact(kind: Other['kind'], label: string, parts: Part[], traits?: Traits): Other {
  return { kind, id: '', parent: undefined, time: null, label, parts, traits, ending: undefined, fields: undefined }
}

function promptOf(record: Json, blocks: readonly Json[], traits?: Traits): Other {
  const sender = TEAMMATE.exec(textIn(blocks))?.[1]
  if (sender === undefined) {
    const origin = str(obj(record.origin ?? obj(record.attachment).origin).kind) ?? 'human'
    const parts = partsOf(blocks, record, null)
    if (origin === 'human') return newFact('prompt', textIn(blocks), parts, traits)
    return newFact('prompt', eventLabel(textIn(blocks)), parts, { ...traits, fromAgent: true })
  }
  const bare = blocks.map((block) => ({ ...block, text: str(block.text)?.replace(TEAMMATE_TAG, '') }))
  return newFact('prompt', textIn(bare), partsOf(bare, record, null), {
    ...traits,
    fromAgent: true,
    mark: `from ${sender}`,
  })
}

function replyOf(record: Json, id: string, blocks: readonly Json[]): Reply {
  const message = obj(record.message)
  const label = textIn(blocks)
  const stopReason = str(message.stop_reason)
  // Every field is there from the start, so that V8 gives all replies one compact shape.
  const reply: Reply = {
    kind: 'reply',
    id,
    parent: undefined,
    time: null,
    label,
    parts: partsOf(blocks, record, null),
    traits: undefined,
    ending: undefined,
    fields: undefined,
    model: str(message.model),
    stopReason,
    callId: undefined,
    request: undefined,
    usage: undefined,
    contextTokens: undefined,
  }
  if (message.model === '<synthetic>') reply.traits = SYNTHETIC
  else {
    const { usage, contextTokens } = spendingOf(message)
    reply.callId = str(message.id) ?? id
    reply.request = str(record.requestRef) ?? str(record.requestId)
    reply.usage = usage
    reply.contextTokens = contextTokens
    // Older versions omit the stop reason from complete replies too, but a complete reply never ends in thinking.
    const cause = stopReason === undefined && !label ? 'silence' : UNFINISHED_STOP_REASONS.get(stopReason)
    if (cause && !blocks.some(({ type }) => type === 'tool_use')) reply.ending = { cause }
  }
  if (record.isApiErrorMessage === true) {
    reply.parts = [{ type: 'note', severity: 'error', code: 'API error', text: textIn(blocks) }]
    reply.ending = { cause: 'error', message: label }
  }
  return reply
}

/** Shows only a task notification's report. Its ids and paths are meant for the model. */
function notificationParts(text: string): Part[] {
  const report = [tagged(text, 'result'), tagged(text, 'event')].find(Boolean)
  if (report) return [{ type: 'text', text: report }]
  return tagged(text, 'summary') === undefined ? plain('Notification', text) : []
}

function eventOf(record: Json, role: Role, text: string): Other {
  const isMessage = record.type === 'user'
  const traits = isMessage ? undefined : PASSIVE
  switch (role) {
    case 'retry': {
      const code = `Attempt ${asText(record.retryAttempt ?? 1)} failed`
      const error = apiErrorOf(record)
      return newFact('retry', error, [{ type: 'note', severity: 'error', code, text: error }], ASIDE)
    }
    case 'boundary': {
      const tokens = num(obj(record.compactMetadata).preTokens)
      return newFact(
        'compaction',
        tokens ? `Compacted ${withCommas(tokens)} tokens` : 'Conversation compacted',
        [],
        traits,
      )
    }
    case 'summary':
      return newFact('summary', '', plain('Summary', text))
    case 'command': {
      // A command that becomes a prompt has its message first, and one that Claude Code runs itself has its name first.
      const command = commandOf(text)
      return newFact(
        'command',
        command,
        plain('Command', command),
        traits ?? (text.startsWith('<command-message>') ? ASKS : undefined),
      )
    }
    case 'output': {
      const stdout = stdoutOf(text)
      const stderr = stderrOf(text)
      const log: Part[] = stderr ? [{ type: 'log', title: 'stderr', text: stderr }] : []
      return newFact('output', stdout, [...plain('Output', stdout), ...log], traits)
    }
    case 'notification':
      return newFact(
        'event',
        tagged(text, 'summary') ?? 'A background task reported',
        notificationParts(text),
        isMessage ? ASKING_ASIDE : ASIDE,
      )
    case 'interruption':
      return {
        ...newFact('event', 'Interrupted by the user', [{ type: 'text', text }], ASKS),
        ending: { cause: 'user' },
      }
    case 'notice': {
      // A prompt that a hook blocks is not recorded, so the hook's notice takes its place.
      const isPrompt = text.startsWith('UserPromptSubmit') && record.preventContinuation === true
      return newFact(
        'event',
        text,
        [{ type: 'note', severity: record.level === 'error' ? 'error' : 'warning', text }],
        isPrompt ? ASKING_ASIDE : ASIDE,
      )
    }
    case 'meta':
      return newFact('note', '', plain('Injected context', text, true), traits)
    default:
      return newFact('note', '', hookParts(record), PASSIVE)
  }
}

function factForRole(
  record: Json,
  id: string,
  role: Role,
  blocks: readonly Json[],
  location: TranscriptLocation | null,
): Fact {
  if (role === 'call') return replyOf(record, id, blocks)
  if (role === 'result') return newFact('results', '', partsOf(blocks, record, location))
  if (role === 'prompt') return promptOf(record, blocks)
  if (role === 'absorbed' && isNotification(textIn(blocks)))
    return { ...eventOf(record, 'notification', textIn(blocks)), traits: NOTIFICATION_ECHO }
  if (role === 'queued' || role === 'absorbed') return promptOf(record, blocks, role === 'queued' ? MID_TURN : ECHO)
  const fact = eventOf(record, role, textIn(blocks))
  fact.ending ??= endingIn(record)
  return fact
}

function parentOf(record: Json, role: Role): string | null | undefined {
  const link = str(record.parentUuid)
  // 1.0.x links a `!` command to the session's first record. It never branches within a file.
  if (link && role === 'command' && /^[01]\./.test(str(record.version) ?? '')) return undefined
  return link ?? str(record.logicalParentUuid) ?? (record.parentUuid === null ? null : undefined)
}

/**
 * Returns null for a record that is not part of the conversation. Without `location`, a large result
 * has only its preview.
 */
export function factOf(record: Json, isAgent: boolean, location: TranscriptLocation | null = null): Fact | null {
  const blocks = contentOf(record)
  const identity = identify(record, blocks)
  if (!identity) return null
  const { id, role } = identity
  const fact = factForRole(record, id, role, blocks, location)
  fact.id = id
  fact.parent = parentOf(record, role)
  fact.time = timeOf(record.timestamp)
  // Uses `bind`, because V8 treats a function literal assigned to a property as long-lived, which
  // would retain the record.
  fact.fields = fieldsIn.bind(null, record)
  // A fork starts at its compaction, whose logical parent is in the source session. A hook's progress can name
  // a record that was never written.
  if (fact.parent && (str(record.parentUuid) === undefined || record.type === 'progress'))
    fact.traits = { ...fact.traits, looseParent: true }
  if (record.isSidechain === true && !isAgent && record.agentId === undefined)
    fact.traits = { ...fact.traits, inline: true }
  return fact
}
