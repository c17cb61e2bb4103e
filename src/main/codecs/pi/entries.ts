// Converts each line of a session to a fact (see history/facts.ts).

import { unknownRecord } from '../../history/content.ts'
import type { Fact, FactFields, Traits } from '../../history/facts.ts'
import { sha256 } from '../../io/files.ts'
import { asText, fieldsOf, type Json, obj, str, timeOf } from '../../storage/shape.ts'
import { childrenIn } from './children.ts'
import { commandOf, customOf, promptOf, replyOf, resultsOf, usageIn } from './messages.ts'
import { isHeader, isTitle } from './stores.ts'

/** Every word that a fact can contain although its line does not. Search needs these to skip lines safely. */
export const OWN_WORDS =
  'image unnamed tool A call to that did not run Failed HTTP Interrupted by the user Empty reply Subagent no output ' +
  'It exited with code was cancelled Extension Conversation compacted Summary of the branch left Unknown record type skill:'

const COPY: Traits = { inherited: true }
const FOLDED: FactFields = { kind: 'note', label: '', parts: [] }

/** What is known from the lines before an entry. */
export interface Context {
  path: string
  project: string | null
  /** When the session was forked. Older entries are copies from its source. */
  forkedAt: number | null
  /** The model of the last step or model change. Summaries do not name their model. */
  model?: string
  repliedAt: number | null
}

export function sourceOfFork({ parentSession, branchedFrom }: Json): string | undefined {
  return str(parentSession) || str(branchedFrom) || undefined
}

export function contextOf(path: string, header: Json): Context {
  const forkedAt = sourceOfFork(header) ? timeOf(header.timestamp) : null
  return { path, project: str(header.cwd) || null, forkedAt, repliedAt: null }
}

/** Version 1 has no ids. A hash of the entry is used, because it does not depend on where reading starts. */
export function idOf(entry: Json): string {
  return str(entry.id) || sha256(JSON.stringify(entry)).slice(0, 12)
}

function messageOf(message: Json, id: string, { path, project, repliedAt }: Context): FactFields | undefined {
  switch (message.role) {
    case 'user':
      return promptOf(message)
    case 'assistant':
      return replyOf(message, id, project)
    case 'toolResult':
      return resultsOf(message, repliedAt, childrenIn(message, path))
    case 'bashExecution':
      return commandOf(message)
    case 'custom':
    case 'hookMessage':
      return customOf(message)
    case 'system':
      return FOLDED
    default:
      return undefined
  }
}

function summaryOf(entry: Json, kind: 'compaction' | 'event', label: string, { model }: Context): FactFields {
  const fields = () => fieldsOf({ 'Tokens before': entry.tokensBefore, 'Branch left at': entry.fromId })
  return { kind, label, parts: [{ type: 'text', text: asText(entry.summary) }], fields, model, usage: usageIn(entry) }
}

function factFieldsOf(entry: Json, id: string, context: Context): FactFields | undefined {
  switch (entry.type) {
    case 'message':
      return messageOf(obj(entry.message), id, context)
    case 'compaction':
      return summaryOf(entry, 'compaction', 'Conversation compacted', context)
    case 'branch_summary':
      return summaryOf(entry, 'event', 'Summary of the branch that was left', context)
    case 'custom_message':
      return customOf(entry)
    case 'usage':
      return { ...FOLDED, model: str(entry.model), usage: usageIn(entry) }
    case 'model_change':
      return { ...FOLDED, model: str(entry.modelId) }
    case 'label':
    case 'session_info':
    case 'thinking_level_change':
    case 'context_edit':
    case 'custom':
      return FOLDED
    default:
      return undefined
  }
}

export function factOf(context: Context, entry: Json): Fact | null {
  if (isHeader(entry) || isTitle(entry)) return null
  const id = idOf(entry)
  const time = timeOf(entry.timestamp)
  const isCopy = context.forkedAt !== null && time !== null && time < context.forkedAt
  const factFields = factFieldsOf(entry, id, context) ?? unknownRecord(entry)
  const parent = entry.parentId === null ? null : str(entry.parentId)
  return { ...factFields, id, parent, time, traits: isCopy ? COPY : undefined }
}
