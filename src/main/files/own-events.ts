// For a conversation that continues in another folder: the events that it copied concern the old folder, and so do those
// of the sessions that it was forked from.
import type { HistoryNode } from '../../shared/model.ts'
import { pacer } from '../io/pacing.ts'
import { EventLog } from './event-log.ts'
import type { EventSource, HistoryEvents } from './source.ts'

const filtered = new WeakMap<EventLog, Promise<EventLog>>()

async function ownLog({ log, actor, family }: HistoryEvents, own: readonly HistoryNode[]): Promise<EventLog> {
  const records = new Set(own.flatMap(({ id, aliases }) => [id, ...aliases]))
  const result = new EventLog()
  const pace = pacer()
  let hasBegun = false
  for (const batch of log.batches) {
    const { by, startsStep, time } = batch
    hasBegun ||= by.actor === actor && records.has(by.record)
    // An empty batch takes the place of each other one, because overlapping calls count the batches between them.
    result.add(hasBegun && family.has(by.actor ?? '') ? batch : { by, startsStep, time })
    await pace()
  }
  return result
}

/** `own` are the nodes that come after the copied ones. */
export function withOwnEventsOnly(source: EventSource, own: readonly HistoryNode[]): EventSource {
  async function load(): Promise<HistoryEvents> {
    const events = await source.load()
    const log = filtered.get(events.log) ?? ownLog(events, own)
    if (own.length > 0) filtered.set(events.log, log)
    return { ...events, log: await log }
  }
  return { ...source, load }
}
