// Explains why a conversation stopped.

import type { Stop } from '../../../../shared/model.ts'
import { oneLine } from '../../../history/labels.ts'
import { sentence } from '../../../history/sentence.ts'
import { type Moment, momentText, stopSentence } from '../../../history/stop.ts'
import { parseJson } from '../../../storage/json.ts'
import { obj, str } from '../../../storage/shape.ts'
import type { Conversation, TaskFailure } from '../records.ts'
import { CANCELLED, failureOf } from '../status.ts'
import type { Draft } from './draft.ts'

const SENTENCE_LENGTH = 300

/** Removes the prefix that mentra (basis's runtime) adds, and replaces the provider's JSON with its message. */
export function plainError(error: string): string {
  const bare = error.replace(/^failed to (stream|send|list) provider \w+: /, '')
  const [, start, body] = /^([^{]*)(\{.*\})\s*$/s.exec(bare) ?? []
  const message = str(obj(obj(parseJson(body ?? '').value).error).message)
  return oneLine(message ? `${start}${message}` : bare, SENTENCE_LENGTH)
}

function momentOf(head: Draft | undefined, partialReply: string | undefined): Moment {
  const answered = new Set(head?.entries.flatMap(({ results }) => results.map(({ id }) => id)))
  const calls = head?.entries[0]?.calls ?? []
  const running = calls.find(({ id }) => !answered.has(id) && head?.round?.tools.get(id)?.output === undefined)
  const error = head?.round?.answered ? undefined : head?.round?.errors.at(-1)
  if (running) return { at: 'during', call: running.isCommand ? running.label.slice('$ '.length) : running.label }
  if (partialReply) return { at: 'replying' }
  return error ? { at: 'retrying', error: plainError(error) } : { at: 'waiting' }
}

function taskReason({ error, bound }: TaskFailure): string {
  return bound
    ? `The task was stopped by its ${oneLine(bound.replaceAll('_', ' '))}`
    : `The task failed: ${plainError(error)}`
}

function reasonOf(
  { agent, memory, taskFailure }: Conversation,
  head: Draft | undefined,
  partialReply: string | undefined,
): string {
  const failure = memory?.running ? undefined : failureOf(agent)
  const moment = momentOf(head, partialReply)
  if (failure === CANCELLED) return stopSentence({ cause: 'cancel' }, moment)
  if (failure !== undefined)
    return stopSentence(
      { cause: 'failure', message: plainError(failure) },
      moment,
      (head?.round?.errors.length ?? 0) + 1,
    )
  if (taskFailure)
    return sentence(taskReason(taskFailure) + (memory?.running ? `; the record stops ${momentText(moment)}` : ''))
  return stopSentence({ cause: memory?.running ? 'silence' : 'stopped' }, moment)
}

export function stopOf(conversation: Conversation, head: Draft | undefined): Stop {
  const cutShort = head?.round?.answered ? undefined : head?.round?.text
  const partialReply = str(conversation.memory?.pendingTurn.current_text) || cutShort || undefined
  const stop = { node: head?.id ?? null, reason: reasonOf(conversation, head, partialReply) }
  return partialReply ? { ...stop, partialReply } : stop
}
