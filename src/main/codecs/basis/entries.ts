// Reduces a transcript entry to what the graph needs. The entry's content is read again on demand.

import type { RawRecord } from '../../../shared/model.ts'
import { oneLine } from '../../history/labels.ts'
import { promptLabel, replyLabel } from '../../history/message-labels.ts'
import { arr, isObject, type Json, obj, str } from '../../storage/shape.ts'
import { timeOfId } from './times.ts'
import { type Call, callOf } from './tools.ts'

interface EntrySource {
  load(): Json
  raw(): RawRecord[]
}

export interface TranscriptEntry extends EntrySource {
  id: string
  parentId: string | null
  time: number | null
  type: string
  /** The start of the entry's text, on one line. */
  preview: string
  calls: Call[]
  results: { id: string; isError: boolean }[]
  delegation: { kind: string; agent: string; name: string; task: string; failed: boolean } | null
}

/** The payloads of a message's blocks of one type. */
function blocksOfType(message: Json, type: string): Json[] {
  return arr(message.content).flatMap((block) => {
    const payload = obj(block)[type]
    return isObject(payload) ? [payload] : []
  })
}

export function textOf(message: Json): string {
  return blocksOfType(message, 'Text')
    .flatMap(({ text }) => str(text) ?? [])
    .join('\n')
}

/** The oldest stores keep bare messages in place of entries. */
export function messageIn(entry: Json): Json {
  return 'role' in entry ? entry : obj(entry.message)
}

function typeByRole(message: Json, hasResults: boolean): string {
  if (message.role === 'assistant') return 'assistant_turn'
  if (hasResults) return 'tool_exchange'
  return message.role === 'user' ? 'user_turn' : 'unknown'
}

function delegationOf(delegation: Json): TranscriptEntry['delegation'] {
  return {
    kind: str(delegation.kind) ?? '',
    agent: str(delegation.agent_id) ?? '',
    name: str(delegation.agent_name) ?? '',
    task: oneLine(str(delegation.task_summary) ?? ''),
    failed: delegation.status === 'failed',
  }
}

/** `fallbackId` is used for entries of old releases, which have no id. */
export function entryOf(value: Json, fallbackId: string, source: EntrySource): TranscriptEntry {
  const id = str(value.id) || fallbackId
  const kind = obj(value.kind)
  const message = messageIn(value)
  const delegation = obj(kind.delegation)
  const summary = str(obj(kind.summary).goal) ?? str(delegation.result_summary) ?? str(delegation.task_summary)
  const results = blocksOfType(message, 'ToolResult').map((result) => ({
    id: str(result.tool_use_id) ?? '',
    isError: result.is_error === true,
  }))
  const type = str(kind.type) ?? typeByRole(message, results.length > 0)
  const labelOf = type === 'user_turn' ? promptLabel : replyLabel
  return {
    id,
    parentId: str(value.parent_id) ?? null,
    time: timeOfId(id),
    type,
    preview: labelOf(summary ?? textOf(message)),
    calls: blocksOfType(message, 'ToolUse').map(callOf),
    results,
    delegation: kind.delegation ? delegationOf(delegation) : null,
    ...source,
  }
}

/** Builds an entry from JSON that is already in memory, so that `load` reads no file. */
export function inMemoryEntry(value: Json, fallbackId: string, file: string | null): TranscriptEntry {
  const raw = (): RawRecord[] => (file === null ? [] : [{ file, line: null, text: JSON.stringify(value) }])
  return entryOf(value, fallbackId, { load: () => value, raw })
}
