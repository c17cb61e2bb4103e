// Gemini CLI imports a copy of a session. The records are a log of changes to the message list, so the records up to a
// node give the list as it was then, on any branch.
import { arr, type Json, obj } from '../../storage/shape.ts'
import type { Forker, ForkPoint } from '../forking.ts'
import { headerOf, messagesIn, recordsIn } from './records.ts'
import { filesIn, type GeminiRef } from './refs.ts'

/** Whether a record that comes after the last kept node goes beyond it, or takes it out of the list again. */
function isPast(record: Json, { tree, last }: ForkPoint, lastRow: number): boolean {
  const ids = messagesIn(record).map(({ id }) => String(id))
  if ('$rewindTo' in record || ids.some((id) => (tree.find(id) ?? -1) > lastRow)) return true
  const isWholeList = Array.isArray(obj(record.$set).messages)
  return isWholeList ? !ids.includes(last.id) : arr(obj(record.$patch).removeIds).includes(last.id)
}

function* recordsUpTo(ref: GeminiRef, point: ForkPoint): Generator<Json> {
  const lastRow = point.tree.rowOf(point.last.id)
  let isReached = false
  for (const path of filesIn(ref)) {
    for (const record of recordsIn(path)) {
      if (isReached && isPast(record, point, lastRow)) return
      isReached ||= messagesIn(record).some(({ id }) => id === point.last.id)
      yield record
    }
  }
}

export const forker: Forker<GeminiRef> = {
  program: 'gemini',
  promptOption: '--prompt-interactive',
  // It sends that prompt before it has loaded the conversation, so the model would get the prompt alone.
  takesNoPromptOnResume: true,
  whyNot: ({ path }) => ('sessionId' in headerOf(path) ? null : 'The session has no header, so Gemini CLI refuses it.'),
  fork: async (ref, point, { save }) => ({
    argv: ['gemini', '--session-file', save('conversation.jsonl', recordsUpTo(ref, point))],
  }),
}
