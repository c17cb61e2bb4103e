// Summarises a session for the library, from its row and its first and last messages.
import { Refusal } from '../../../shared/errors.ts'
import type { Fact } from '../../history/facts.ts'
import type { Summarized } from '../../history/history.ts'
import { storedTitle } from '../../history/message-labels.ts'
import { type Closing, closingOf, openingOf } from '../../history/summary.ts'
import { factOf, undoTraitsOf } from './facts.ts'
import { type MessageHead, type Records, type Session, type SessionRef, SOURCE } from './records.ts'
import { recordsOf } from './stores.ts'

const NO_TITLE = /^(New|Child) session - \d{4}-\d\d-\d\dT[\d:.]+Z( \(fork #\d+\))?$/
const MESSAGES_PER_PROBE = 8

export function requiredSession(records: Records, { id, path }: SessionRef): Session {
  const session = records.session()
  if (!session) throw new Refusal(`${id} is no longer in ${path}.`)
  return session
}

function* factsIn(records: Records, session: Session, heads: readonly MessageHead[]): Generator<Fact> {
  for (const head of heads) for (const message of records.messages([head])) if (message) yield factOf(message, session)
}

function closing(records: Records, session: Session): Closing {
  const isUndone = session.revert.messageID !== undefined
  for (let count = 1; ; count *= MESSAGES_PER_PROBE) {
    const all = records.heads(isUndone ? undefined : -count)
    const undoTraitsAt = undoTraitsOf(session, all)
    const heads = all.filter((_, place) => !undoTraitsAt(place)?.passive).slice(-count)
    const found = closingOf(factsIn(records, session, heads))
    if (found.certainty !== 'none' || heads.length < count) return found
  }
}

export function summarize(ref: SessionRef): Summarized {
  const records = recordsOf(ref)
  const session = requiredSession(records, ref)
  const { status, openEnded, updatedAt, latest } = closing(records, session)
  const given = NO_TITLE.test(session.title) ? '' : storedTitle(session.title)
  const opening = given ? undefined : openingOf(factsIn(records, session, records.heads(MESSAGES_PER_PROBE)))
  return {
    summary: {
      source: SOURCE,
      id: ref.id,
      project: session.directory,
      parent: session.parent,
      title: given || (opening?.request ?? opening?.firstLabel ?? ref.id),
      status,
      startedAt: session.createdAt,
      updatedAt: Math.max(updatedAt ?? 0, session.updatedAt ?? 0) || null,
    },
    openEnded,
    latest,
    isFork: factsIn(records, session, records.heads(1)).some(({ traits }) => traits?.inherited),
  }
}
