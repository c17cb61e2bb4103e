// The file events of one message, without any content.
import type { EventBatch } from '../../../files/event-log.ts'
import type { TreeSnapshot } from '../../../files/events.ts'
import { batchesOfStep } from '../../../files/step-events.ts'
import type { TreeStore } from '../../../files/trees/store.ts'
import { callsLabel } from '../../../history/labels.ts'
import { pathKey, resolvePath } from '../../../history/paths.ts'
import { isOid } from '../../../storage/git/refs.ts'
import { type Json, obj, str, timeOf } from '../../../storage/shape.ts'
import { changedPaths, factOf, isUsersCommand } from '../facts.ts'
import { childOf, SPAWNERS } from '../parts.ts'
import type { Message, MessageHead, Records, Session } from '../records.ts'
import { callEventsOf, type OpenCodeCall } from './calls.ts'

/** A snapshot, and the id of its part where it has one. */
export interface StepSnapshot {
  tree: TreeSnapshot
  moment: string | undefined
}

export interface MessageEvents {
  head: MessageHead
  role: 'prompt' | 'step' | 'other'
  by: EventBatch['by']
  endedAt: number | null
  /** A retry starts the step again. */
  starts: StepSnapshot[]
  finishes: StepSnapshot[]
  calls: (Omit<OpenCodeCall, 'events' | 'label'> & { batch: EventBatch })[]
  /** Whether the file of each read ended without a newline, by the call's index. Filled in from later edits. */
  ends: Map<number, boolean>
  changed: string[]
  /** The calls that ran a subagent, each with that subagent's id where it is named. */
  children: { child: string | undefined; isAwaited: boolean }[]
  isDamaged: boolean
}

export interface SessionContext {
  session: Session
  records: Records
  storeFor(root: string): TreeStore
}

function snapshotsIn({ info, parts }: Message, type: string, { storeFor }: SessionContext): StepSnapshot[] {
  const root = str(obj(info.path).root)
  const cwd = str(obj(info.path).cwd)
  return parts.flatMap(({ id, type: own, snapshot: hash }) => {
    if (own !== type || !root || !cwd || typeof hash !== 'string' || !isOid(hash)) return []
    const path = resolvePath(null, root)
    const folder = resolvePath(null, cwd)
    // Only the session's own folder is brought up to date.
    const within = pathKey(folder) === pathKey(path) ? undefined : folder
    return { tree: { type: 'tree', path, hash, store: storeFor(root), within } as const, moment: str(id) }
  })
}

const didSpawn = ({ tool, state }: Json): boolean => SPAWNERS.has(tool) && obj(state).status !== 'pending'

function rereader(
  { records }: SessionContext,
  head: MessageHead,
  ends: MessageEvents['ends'],
): () => { calls: OpenCodeCall[] } {
  return () => ({
    calls: records
      .messages([head])
      .flatMap((message) => (message ? callEventsOf(message, (call) => ends.get(call)) : [])),
  })
}

export function eventsOfMessage(reader: SessionContext, head: MessageHead, message: Message): MessageEvents {
  const { role, info, parts } = message
  const fact = factOf(message, reader.session)
  const ends = new Map<number, boolean>()
  const calls = callEventsOf(message, (call) => ends.get(call))
  const label = calls.length > 0 ? callsLabel(calls) : fact.label
  const batches = batchesOfStep(reader.session.ref.id, { id: head.id, label }, rereader(reader, head, ends), {
    calls: isUsersCommand(message) ? calls.map((call) => ({ ...call, isUsers: true })) : calls,
  })
  return {
    head,
    role: role === 'user' ? 'prompt' : role === 'assistant' && !isUsersCommand(message) ? 'step' : 'other',
    by: batches.opening.by,
    endedAt: timeOf(obj(info.time).completed),
    starts: snapshotsIn(message, 'step-start', reader),
    finishes: snapshotsIn(message, 'step-finish', reader),
    calls: calls.map(({ read, edited, isCommand }, index) => ({
      read,
      edited,
      isCommand,
      batch: batches.calls[index] as EventBatch,
    })),
    ends,
    changed: changedPaths(message),
    children: parts
      .filter((part) => didSpawn(part) && (childOf(part) || obj(part.state).status !== 'error'))
      .map((part) => ({ child: childOf(part), isAwaited: obj(obj(part.state).input).background !== true })),
    isDamaged: message.problems.length > 0,
  }
}

/** An edit's diff shows how a file ended when it was last read, if nothing else can have changed it in between. */
export function learnEnds(messages: readonly MessageEvents[]): void {
  const reads = new Map<string, [MessageEvents, number]>()
  for (const message of messages) {
    if (
      message.role === 'prompt' ||
      message.isDamaged ||
      message.children.length > 0 ||
      message.calls.some(({ isCommand }) => isCommand)
    ) {
      reads.clear()
      continue
    }
    for (const [index, { read, edited, batch }] of message.calls.entries()) {
      const [reader, call] = (edited && reads.get(edited.path)) ?? []
      if (edited?.lackedFinalNewline !== undefined && call !== undefined)
        reader?.ends.set(call, edited.lackedFinalNewline)
      if (read) reads.set(read, [message, index])
      else if (!edited || edited.lackedFinalNewline !== undefined)
        for (const { path } of batch.events ?? []) reads.delete(path)
    }
  }
}
