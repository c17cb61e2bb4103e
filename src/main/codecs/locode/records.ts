// Converts each line of a rollout to a fact (see history/facts.ts).

import type { Field, Tokens } from '../../../shared/model.ts'
import { plain, unknownRecord } from '../../history/content.ts'
import type { Ending, Fact } from '../../history/facts.ts'
import { maskCredentials } from '../../history/urls.ts'
import { asText, countOf, fieldsOf, type Json, obj, str, timeOf } from '../../storage/shape.ts'
import type { FileRef } from '../history-files.ts'
import { contentOf, isMessage } from './messages.ts'

/** Before this date, a usage line held the sum of its run rather than the last call. */
const LAST_CALL_USAGE_SINCE = Date.UTC(2026, 6, 25)
const RUN_ENDED: Ending = { cause: 'unexplained' }

export interface Rollout {
  id: string
  header: Json
  project: string | null
  /** The sessions that name this one as their parent. */
  childIds: readonly string[]
}

/** Returns what is known about a rollout before any line is read. */
export function rolloutOf({ id, project }: FileRef): Rollout {
  return { id, header: {}, project, childIds: [] }
}

/** Returns an empty object for a line that is not a header. */
export function headerIn({ type, payload }: Json): Json {
  return type === 'session_meta' ? obj(payload) : {}
}

function headerFields(header: Json): Field[] {
  const { session_id, parent_id, cwd, git, model, harness, api_schema, cli_version, kind, group, ...others } = header
  const { root, branch, head, remote } = obj(git)
  return fieldsOf({
    Session: session_id,
    Kind: kind,
    'Parent session': parent_id,
    Group: group,
    Folder: cwd,
    Model: model,
    Harness: harness,
    'API schema': api_schema,
    'locode version': cli_version,
    'Git root': root,
    'Git branch': branch,
    'Git commit': head,
    'Git remote': maskCredentials(asText(remote ?? '')),
    ...others,
  })
}

function usageFields(usage: Json): Field[] {
  return fieldsOf({
    'Input tokens': usage.input_tokens,
    'Output tokens': usage.output_tokens,
    'Cache read tokens': usage.cache_read_tokens,
    'Cache write tokens': usage.cache_creation_tokens,
    'Reasoning tokens': usage.reasoning_tokens,
  })
}

function tokensIn(usage: Json, { api_schema }: Json): Tokens {
  const input = countOf(usage.input_tokens) ?? 0
  const cacheRead = countOf(usage.cache_read_tokens) ?? 0
  return {
    input: api_schema === 'openai-responses' ? Math.max(0, input - cacheRead) : input,
    output: countOf(usage.output_tokens) ?? 0,
    cacheRead,
    cacheWrite: countOf(usage.cache_creation_tokens) ?? 0,
  }
}

export function factOf({ id, header, project, childIds }: Rollout, record: Json, ordinal: number): Fact {
  const type = record.type
  const payload = obj(record.payload)
  const time = timeOf(record.timestamp)
  const lacksHeader = ordinal === 1 && !str(headerIn(record).session_id)
  const damage = lacksHeader ? 'The first line is not a valid header, so locode ignores this file.' : undefined
  const line = { id: String(ordinal), key: str(record.uuid) ?? null, parent: str(record.parent_uuid), time, damage }
  if (type === 'message' && isMessage(payload))
    return { ...line, ...contentOf(payload, `${id}/${ordinal}`, project, childIds) }
  if (type === 'usage') {
    const spent = { usage: tokensIn(payload, header), wholeTurn: time !== null && time < LAST_CALL_USAGE_SINCE }
    return {
      ...line,
      ...spent,
      kind: 'usage',
      label: '',
      parts: [],
      ending: RUN_ENDED,
      fields: () => usageFields(payload),
    }
  }
  if (type === 'compacted') {
    const context = plain('Context from here on', asText(payload.replacement_history ?? []), true)
    const label = str(payload.summary) || 'Context compacted'
    return {
      ...line,
      kind: 'compaction',
      label,
      parts: [{ type: 'text', text: asText(payload.summary ?? '') }, ...context],
    }
  }
  if (type === 'session_meta' || type === 'turn_context') {
    const model = str(payload.model)
    const heading = type === 'session_meta' ? 'Session started' : 'From here on'
    const label = `${heading}: ${[model, str(payload.cwd)].filter(Boolean).join(', ')}`
    return { ...line, kind: 'event', label, model, parts: [], fields: () => headerFields(payload) }
  }
  if (type === 'message')
    return {
      ...line,
      ...unknownRecord(record),
      label: 'Damaged message',
      damage: 'The message has no role or no content.',
    }
  return { ...line, ...unknownRecord(record) }
}
