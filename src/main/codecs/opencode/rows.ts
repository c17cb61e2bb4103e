// A session's messages for the search.
import { passageOf } from '../../history/passage.ts'
import type { Rows } from '../codec.ts'
import { factOf } from './facts.ts'
import { isOpen, messagesIn, type SessionRef } from './records.ts'
import { recordsOf } from './stores.ts'
import { requiredSession } from './summary.ts'

/** An unfinished message further than this from the end was left by a killed process, and will not change. */
const RECENT_MESSAGES = 50

export function rowsOf(ref: SessionRef): Rows {
  const records = recordsOf(ref)
  const session = requiredSession(records, ref)
  const heads = records.heads()
  return {
    length: heads.length,
    settled() {
      const [open] = messagesIn(records, heads.slice(-RECENT_MESSAGES)).find(([, message]) => isOpen(message)) ?? []
      // A prompt's parts are written after its row.
      return open ? heads.indexOf(open) : Math.max(0, heads.length - 1)
    },
    nameAt: (place) => heads[place]?.id,
    passages: (start, end) =>
      records.messages(heads.slice(start, end)).map((message) => message && passageOf(factOf(message, session))),
  }
}
