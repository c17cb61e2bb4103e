// The one rule for calls that run at the same time as others, in any transcript. The order in which they reached the
// disk is not recorded, so:
//
// 1. What a call shows of a file holds only as far as the overlapping calls left that file alone. Edit tools queue
//    for a file, and so keep their order among themselves.
// 2. A command that is still running at another step may act at any moment. Its possible writes are repeated at its
//    start, and one degree lower at every step and call until it ends. What it started with `&` never ends.

import type { EventBatch } from '../event-log.ts'
import { type FileEvent, type PossibleWrite, RISK, type Risk } from '../events.ts'
import { mayReach, scopeKey } from '../reach.ts'
import type { CallEvents } from '../step-events.ts'
import type { OrderedBatch } from './order.ts'

/** A call, with the indexes of the first and the last batch that it overlaps. `result` is that of its own batch. */
interface RunningCall {
  batch: EventBatch
  first: number
  result: number
  last: number
  /** The call's own transcript continued with another step while the call ran. */
  isBackground: boolean
  overlapping: EventBatch[]
}

const isPossibleWrite = (event: FileEvent): event is PossibleWrite => event.type === 'possible-write'

function callsIn(ordered: readonly OrderedBatch[]): RunningCall[] {
  const calls: RunningCall[] = []
  const indexes = new Map<string, number[]>()
  const unfinished = new Map<string, RunningCall>()
  for (const [index, { batch, transcript }] of ordered.entries()) {
    const earlier = indexes.get(transcript) ?? []
    indexes.set(transcript, earlier)
    const ended = batch.endsCall === undefined ? undefined : unfinished.get(`${transcript} ${batch.endsCall}`)
    if (ended) ended.last = Math.min(ended.last, index)
    if (batch.run && batch.events?.length) {
      const { overlaps, isBackground = false } = batch.run
      const own = earlier.slice(Math.max(0, earlier.length - overlaps))
      const call: RunningCall = {
        batch,
        first: (earlier[earlier.length - overlaps - 1] ?? (own[0] ?? index) - 1) + 1,
        result: index,
        last: isBackground ? ordered.length - 1 : index,
        isBackground: isBackground || own.some((each) => ordered[each]?.batch.startsStep),
        overlapping: [],
      }
      calls.push(call)
      if (isBackground) unfinished.set(`${transcript} ${batch.call}`, call)
    }
    earlier.push(index)
  }
  return calls
}

/** A background call affects the others through rule 2 alone. */
function findOverlapping(calls: readonly RunningCall[]): void {
  for (const [index, call] of calls.entries()) {
    for (let at = index - 1; (calls[at]?.result ?? -1) >= call.first; at--) {
      const other = calls[at] as RunningCall
      call.overlapping.push(other.batch)
      if (!call.isBackground) other.overlapping.push(call.batch)
    }
  }
}

/** How likely the event is to have changed the file. */
export function riskTo(path: string, event: FileEvent): Risk {
  if (!mayReach(event, path)) return RISK.none
  if (!isPossibleWrite(event)) return event.type === 'change' || event.type === 'removal' ? RISK.likely : RISK.none
  return event.risk
}

function highestRisk(others: readonly EventBatch[], path: string): { risk: Risk; label: string } {
  let highest: { risk: Risk; label: string } = { risk: RISK.none, label: '' }
  for (const { events = [], by } of others) {
    for (const event of events) {
      const risk = riskTo(path, event)
      if (risk > highest.risk) highest = { risk, label: by.label }
    }
  }
  return highest
}

/** Rule 1. */
function eventsWithOverlap({ by, events = [] }: EventBatch, overlapping: readonly EventBatch[]): FileEvent[] {
  const onlyReads = events.every(({ type }) =>
    by.isCommand ? type === 'content' || type === 'partial-read' : type !== 'change',
  )
  const others = overlapping.filter((other) => onlyReads || by.isCommand || other.by.isCommand)
  // A read may have found the file half written.
  const kept = events.filter(
    (event) => !onlyReads || isPossibleWrite(event) || highestRisk(others, event.path).risk < RISK.named,
  )
  const paths = new Set(kept.flatMap((event) => (isPossibleWrite(event) ? [] : event.path)))
  const doubts = [...paths].flatMap((path): PossibleWrite[] => {
    const { risk, label } = highestRisk(others, path)
    const why = `“${label}”, which ran at the same time, may have changed it`
    return risk === RISK.none ? [] : [{ type: 'possible-write', path, risk, why }]
  })
  return [...doubts, ...kept, ...doubts]
}

/** Rule 1 for calls without batches of their own, such as those inside one tool's result. */
export function eventsOfNestedCalls(calls: readonly CallEvents[]): FileEvent[] {
  const groups: EventBatch[][] = []
  for (const { label, isCommand, isParallel, events } of calls) {
    if (!isParallel || groups.length === 0) groups.push([])
    groups.at(-1)?.push({ by: { record: '', label, isCommand }, startsStep: false, events })
  }
  return groups.flatMap((group) =>
    group.flatMap((call) =>
      eventsWithOverlap(
        call,
        group.filter((other) => other !== call),
      ),
    ),
  )
}

function writesWhileRunning({
  batch: { by, events = [] },
  isBackground,
}: Pick<RunningCall, 'batch' | 'isBackground'>): PossibleWrite[] {
  const why = `“${by.label}”, which ran ${isBackground ? 'in the background' : 'at the same time'}, may have changed it`
  // A `chmod` has surely taken effect only at the call's end.
  return events.filter(isPossibleWrite).map(({ newMode, ...write }) => ({ why, ...write }))
}

/** A running command may write at any moment, but is less likely to have done so at each single one. */
export function oneDegreeLower(write: PossibleWrite): PossibleWrite {
  if (write.changesMode) return write
  return { ...write, risk: write.risk === RISK.likely ? RISK.named : RISK.possible }
}

export function withOverlaps(ordered: readonly OrderedBatch[]): EventBatch[] {
  const calls = callsIn(ordered)
  findOverlapping(calls)
  const batches = ordered.map(({ batch }) => batch)
  const starts = new Map<number, EventBatch[]>()
  /** By the index of the batch that they precede. Of equal writes one is kept, since servers run for days. */
  const repeated = new Map<number, Map<string, PossibleWrite>>()

  function repeat(writes: readonly PossibleWrite[], from: number, last: number, result: number): void {
    const lowered = writes.map(oneDegreeLower)
    for (let index = from + 1; index <= last; index++) {
      const { startsStep, events } = (ordered[index] as OrderedBatch).batch
      if (index === result || !(startsStep || events?.length || index === last)) continue
      const here = repeated.get(index) ?? new Map<string, PossibleWrite>()
      repeated.set(index, here)
      for (const write of lowered) here.set(`${write.risk} ${scopeKey(write)}`, write)
    }
  }

  for (const [index, batch] of batches.entries()) {
    if (!batch.events?.some((event) => isPossibleWrite(event) && event.isDetached)) continue
    const detached = writesWhileRunning({ batch, isBackground: true }).filter(({ isDetached }) => isDetached)
    repeat(detached, index, ordered.length - 1, index)
  }

  for (const call of calls) {
    const { batch, first, result, last, overlapping } = call
    if (overlapping.length > 0) batches[result] = { ...batch, events: eventsWithOverlap(batch, overlapping) }

    const isAtOtherNode = ({ batch: { by } }: OrderedBatch): boolean =>
      by.record !== '' && (by.record !== batch.by.record || by.actor !== batch.by.actor)
    const startsEarlier = ordered.slice(first, result).some(isAtOtherNode)
    if (!startsEarlier && last === result) continue
    const writes = writesWhileRunning(call)
    if (writes.length === 0) continue
    if (startsEarlier) {
      const start = { by: { ...batch.by, record: '', isCommand: undefined }, startsStep: false, initialEvents: writes }
      starts.set(first, [...(starts.get(first) ?? []), start])
    }
    repeat(writes, startsEarlier ? first : result, last, result)
  }

  return batches.flatMap((batch, index) => {
    const writes = repeated.get(index)?.values()
    const own = writes ? { ...batch, initialEvents: [...writes, ...(batch.initialEvents ?? [])] } : batch
    const before = starts.get(index)
    return before ? [...before, own] : own
  })
}
