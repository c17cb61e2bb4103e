// The file events of a session and its subagents.
import { Refusal } from '../../../../shared/errors.ts'
import { Assembler, type FileEventSource } from '../../../files/assembly/assembler.ts'
import type { Spawn, TranscriptEvents } from '../../../files/assembly/order.ts'
import type { EventBatch } from '../../../files/event-log.ts'
import { RISK, USERS_TURN } from '../../../files/events.ts'
import type { HistoryEvents } from '../../../files/source.ts'
import { DAMAGED_RECORD } from '../../../files/step-events.ts'
import { GitTrees } from '../../../files/trees/git-trees.ts'
import { pacer } from '../../../io/pacing.ts'
import { isOpen, type MessageHead, messagesIn, type Session, type SessionRef } from '../records.ts'
import { recordsOf, restamp } from '../stores.ts'
import { eventsOfMessage, learnEnds, type MessageEvents, type SessionContext, type StepSnapshot } from './messages.ts'
import { Repositories } from './repositories.ts'
import { changesMissingFromTrees, supplementsOf } from './turns.ts'

interface SessionMessages extends SessionContext {
  messages: MessageEvents[]
  /** The messages that will not change any more, by id and stamp. */
  finished: Map<string, MessageEvents>
}

async function readMessages(context: SessionContext, finished: SessionMessages['finished']): Promise<MessageEvents[]> {
  const heads = context.records.heads()
  const keyOf = ({ id, stamp }: MessageHead): string => `${id} ${stamp}`
  const unread = heads.filter((head) => !finished.has(keyOf(head)))
  const fresh = new Map<MessageHead, MessageEvents>()
  const pace = pacer()
  for (const [head, message] of messagesIn(context.records, unread)) {
    const events = eventsOfMessage(context, head, message)
    fresh.set(head, events)
    if (!isOpen(message) && head !== heads.at(-1)) finished.set(keyOf(head), events)
    await pace()
  }
  const messages = heads.flatMap((head) => fresh.get(head) ?? finished.get(keyOf(head)) ?? [])
  learnEnds(messages)
  return messages
}

/** A prompt has no snapshot of its own. Its files are those that the next step or call found. */
function firstToSeeFiles(messages: readonly MessageEvents[], index: number): MessageEvents | undefined {
  if (messages[index]?.role !== 'prompt') return messages[index]
  let next = index
  while (messages[next] && messages[next]?.role !== 'step' && messages[next]?.calls.length === 0) next++
  return messages[next]
}

function transcriptOf({ session, records, messages }: SessionMessages): TranscriptEvents {
  const supplements = supplementsOf(messages, records)
  const batches: EventBatch[] = []
  const spawns: Spawn[] = []
  for (const [index, message] of messages.entries()) {
    const { by, role, head, starts, finishes } = message
    const batchOf = ({ tree, moment }: StepSnapshot): EventBatch => ({
      by,
      startsStep: false,
      initialEvents: [tree],
      moments: moment ? [moment] : [],
    })
    const observer = firstToSeeFiles(messages, index)
    const first = observer?.starts[0]
    const isUsersTurn = role === 'prompt' && (index > 0 || session.parent === null)
    batches.push(
      {
        by,
        startsStep: true,
        isPrompt: role === 'prompt',
        time: head.time ?? undefined,
        initialEvents: [
          ...(isUsersTurn ? [USERS_TURN] : []),
          ...((observer && supplements.get(observer)?.before) ?? []),
          ...(first ? [first.tree] : []),
        ],
        moments: observer === message && first?.moment ? [first.moment] : [],
      },
      ...starts.slice(1).map(batchOf),
      ...message.calls.map(({ batch }) => batch),
    )
    // A subagent works between the start and the end of its parent's step.
    for (const { child, isAwaited } of message.children) {
      const to = isAwaited ? batches.length : undefined
      spawns.push({ child, label: by.label, from: batches.length - 1, to, riskIfMissing: RISK.named })
    }
    batches.push(
      {
        by,
        startsStep: false,
        time: message.endedAt ?? undefined,
        changedInStep: changesMissingFromTrees(message),
        events: [...(message.isDamaged ? [DAMAGED_RECORD] : []), ...(supplements.get(message)?.after ?? [])],
      },
      ...finishes.map(batchOf),
    )
  }
  return { id: session.ref.id, parent: session.parent ?? undefined, batches, spawns }
}

/** A session and its subagents share one store for each worktree, since only the trees of one store are compared. */
function sourceFor(root: Session): FileEventSource<SessionRef, SessionMessages> {
  const stores = new Map<string, GitTrees>()
  function storeFor(worktree: string): GitTrees {
    let store = stores.get(worktree)
    if (!store) {
      const { objects, excluded } = new Repositories(root).of(worktree)
      store = new GitTrees(objects, excluded)
      stores.set(worktree, store)
    }
    return store
  }
  return {
    keyOf: ({ id }) => id,
    stampOf: ({ stamp }) => stamp,
    async read(ref, outdated) {
      const records = recordsOf(ref)
      const session = records.session()
      if (!session) throw new Refusal(`The session ${ref.id} is no longer in the store.`)
      const context = { session, records, storeFor }
      const finished = outdated?.finished ?? new Map()
      return { ...context, finished, messages: await readMessages(context, finished) }
    },
    relatives: (_ref, { messages, records }) =>
      messages.some(({ children }) => children.length > 0) ? records.children() : [],
    events: async (sessions) => ({ transcripts: sessions.map(({ reader }) => transcriptOf(reader)) }),
  }
}

const assemblers = new WeakMap<SessionRef, Assembler<SessionRef, SessionMessages>>()

/** `opened` is the same object for as long as the history stays open. */
export async function loadEvents(opened: SessionRef, session: Session): Promise<HistoryEvents> {
  const assembler = assemblers.get(opened) ?? new Assembler(sourceFor(session))
  assemblers.set(opened, assembler)
  return (await assembler.load(restamp(opened) ?? opened)).eventsOf(opened.id)
}
