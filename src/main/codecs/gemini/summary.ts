// Summarises a session for the library. Of a JSON Lines file, only the start and the end are parsed.
import type { Summarized } from '../../history/history.ts'
import { labelled, storedTitle } from '../../history/message-labels.ts'
import { readTailUntil } from '../../storage/growing-file.ts'
import { type LastFound, lastIn } from '../../storage/last-record.ts'
import { type Json, obj, str, timeOf } from '../../storage/shape.ts'
import type { SessionContext } from './calls.ts'
import { Conversation } from './conversation.ts'
import { locationOf, SOURCE } from './layout.ts'
import { factOf, isSummary, roleOf } from './messages.ts'
import { isOneObject, messagesIn, recordsIn } from './records.ts'
import { filesIn, type GeminiRef } from './refs.ts'
import { contextOf } from './transcript.ts'

const titleIn = (record: Json): string | undefined =>
  str('sessionId' in record ? record.summary : obj(record.$set).summary)

function replayed(records: Iterable<Json>, path: string, context: SessionContext): Conversation {
  const conversation = new Conversation(context)
  for (const record of records) conversation.take(record, { path })
  return conversation
}

/**
 * Whether a tail is long enough to give the status. Its first step may be an old one that was written again, and a
 * rewritten list refers to messages from before the tail.
 */
const isTailLongEnough = ({ steps, hasListSinceStep }: Conversation): boolean => steps > 1 && !hasListSinceStep

function openingIn(records: Iterable<Json>, context: SessionContext): { header: Json; request?: string } {
  let header: Json = {}
  for (const record of records) {
    if ('sessionId' in record) header = record
    const prompts = messagesIn(record).filter((message) => roleOf(message) === 'prompt' && !isSummary(message))
    const labels = prompts.map((prompt) => labelled(factOf(prompt, 'prompt', context)))
    const request = labels.find(({ label, isInjected }) => label && !isInjected)?.label
    if (request) return { header, request }
  }
  return { header }
}

export function summarize(ref: GeminiRef, previous?: Summarized): Summarized {
  const { id, path } = ref
  const context = contextOf(ref)
  const [first = path] = filesIn(ref)
  const whole = isOneObject(path) ? [...recordsIn(path)] : undefined
  const { header, request } = openingIn((first === path && whole) || recordsIn(first), context)
  const closing = whole
    ? replayed(whole, path, context)
    : readTailUntil(path, (records) => replayed(records, path, context), isTailLongEnough)
  const { status, openEnded } = closing.builder.finalState()
  const { parent } = locationOf(path)
  // A subagent's summary is its result.
  const isMain = parent === null && header.kind !== 'subagent'
  const memo =
    isMain && !whole ? lastIn(path, '"summary"', titleIn, previous?.memo as LastFound | undefined) : undefined
  const given = isMain ? (memo?.value ?? titleIn(whole?.[0] ?? header)) : undefined
  const startedAt = timeOf(header.startTime)
  return {
    summary: {
      source: SOURCE,
      id,
      project: context.project,
      parent: parent === id ? null : parent,
      title: storedTitle(given) || request || 'Session without a prompt',
      status,
      startedAt,
      updatedAt: closing.updatedAt ?? startedAt,
    },
    openEnded,
    latest: closing.builder.latest(),
    isFork: context.importedAt !== null,
    memo,
  }
}
