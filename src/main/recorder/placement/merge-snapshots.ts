// Inserts a recording's snapshots into an event log, and finds the calls that have no snapshot.
import type { Coverage } from '../../../shared/recording.ts'
import { type EventBatch, EventLog } from '../../files/event-log.ts'
import { type FileEvent, RISK } from '../../files/events.ts'
import type { TreeStore } from '../../files/trees/store.ts'
import { resolvePath } from '../../history/paths.ts'
import { pacer } from '../../io/pacing.ts'
import {
  AFTER_EVENTS,
  BEFORE_BATCH,
  BEFORE_EVENTS,
  indexOf,
  mayWrite,
  type PlacedSnapshot,
  type Slots,
  slotOf,
} from './slots.ts'

const SOME_TIME = 'it changed at some time between two snapshots'
const NO_SNAPSHOT = 'No snapshot was taken after this call.'
const NOT_YET = 'The recorder had not started yet.'

const startsStep = (batch: EventBatch): boolean => batch.startsStep

function eventsBySlot(
  { batches }: Slots,
  placed: readonly PlacedSnapshot[],
  store: TreeStore,
): Map<number, FileEvent[]> {
  const bySlot = new Map<number, FileEvent[]>()
  const add = (slot: number, event: FileEvent): unknown => bySlot.set(slot, [...(bySlot.get(slot) ?? []), event])
  const latest = new Map<string, PlacedSnapshot>()
  for (const each of placed) {
    const { slot, entry, outside, hook, meanwhile, isByTime } = each
    if (!entry.tree) continue
    const path = resolvePath(null, entry.root)
    const last = latest.get(path)
    latest.set(path, each)
    if (last && last.entry.tree !== entry.tree) {
      // The files changed at an unknown time between the two snapshots, so neither is certain for the steps in between.
      const write: FileEvent = { type: 'possible-write', path, risk: RISK.possible, why: SOME_TIME }
      let next = indexOf(last.slot) + 1
      while (slotOf(next, BEFORE_BATCH) < slot && !batches[next]?.startsStep) next++
      if (slotOf(next, BEFORE_BATCH) < slot) add(slotOf(next, BEFORE_BATCH), write)
      add(slot, write)
    }
    add(slot, { type: 'tree', path, hash: entry.tree, store, outside, hook, meanwhile, isByTime })
  }
  return bySlot
}

export async function mergeSnapshots(
  slots: Slots,
  placed: readonly PlacedSnapshot[],
  store: TreeStore,
): Promise<EventLog> {
  const { batches } = slots
  const bySlot = eventsBySlot(slots, placed, store)
  const log = new EventLog()
  const pace = pacer()
  for (const [index, batch] of batches.entries()) {
    const [beforeBatch = [], beforeEvents = [], afterEvents = []] = [BEFORE_BATCH, BEFORE_EVENTS, AFTER_EVENTS].map(
      (part) => bySlot.get(slotOf(index, part)),
    )
    const { initialEvents = [], events = [] } = batch
    const by = batch.by.label ? batch.by : { ...batch.by, label: 'a snapshot' }
    log.add({
      ...batch,
      by,
      initialEvents: [...beforeBatch, ...initialEvents, ...beforeEvents],
      events: [...events, ...afterEvents],
    })
    await pace()
  }
  const by = { record: '', label: 'the end', actor: batches[0]?.by.actor }
  log.add({ by, startsStep: true, initialEvents: bySlot.get(slotOf(batches.length, BEFORE_BATCH)) })
  return log
}

/** A call between two equal snapshots changed nothing, and is no gap. */
export function gapsIn(slots: Slots, placed: readonly PlacedSnapshot[], family: ReadonlySet<string>): Coverage['gaps'] {
  const gaps = new Map<string, Coverage['gaps'][number]>()
  let nextIndex = 0
  let last: PlacedSnapshot | undefined
  for (const [index, batch] of slots.batches.entries()) {
    const { record, label, actor = '' } = batch.by
    if (record === '' || !family.has(actor) || !mayWrite(batch)) continue
    const slot = slotOf(index, AFTER_EVENTS)
    for (; (placed[nextIndex]?.slot ?? slot) < slot; nextIndex++) last = placed[nextIndex]
    const next = placed[nextIndex]
    const isInStep = next && !slots.batches.slice(index + 1, indexOf(next.slot) + 1).some(startsStep)
    if (next?.entry.tree && (isInStep || next.entry.tree === last?.entry.tree)) continue
    const reason = (isInStep ? next.entry.gap : last?.entry.gap) ?? (last || isInStep ? NO_SNAPSHOT : NOT_YET)
    if (!gaps.has(record)) gaps.set(record, { node: record, label, reason })
  }
  return [...gaps.values()]
}
