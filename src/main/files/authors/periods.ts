// Finds the periods in which a file is known to have changed: between two snapshots, or in a call that writes it.
import { bisect } from '../../../shared/bisect.ts'
import { pathKey } from '../../history/paths.ts'
import type { EventIndex } from '../event-index.ts'
import { RISK } from '../events.ts'
import { FileInTrees } from '../trees/file-in-trees.ts'
import type { DatedTree } from '../trees/series.ts'
import { type WritingCall, type WritingCalls, writesTo } from './writing-calls.ts'

/** The file is compared between the ticks `from` and `to`. */
export interface Period {
  from: number
  to: number
  /** The call whose events these are. */
  call?: WritingCall
  /** The two snapshots that show the change. */
  trees?: [DatedTree, DatedTree]
  /** The change is known to have happened between these ticks, within one step or while calls ran. */
  timed?: [from: number, to: number]
}

const byStart = (a: Period, b: Period): number => a.from - b.from

/** The periods that overlap none of `others`, which do not overlap each other. */
function apartFrom(periods: readonly Period[], others: readonly Period[]): Period[] {
  const sorted = others.toSorted(byStart)
  return periods.filter(({ from, to }) => {
    const next = sorted[bisect(sorted.length, (index) => (sorted[index] as Period).to > from)]
    return !next || next.from >= to
  })
}

function treePeriod(index: EventIndex, calls: WritingCalls, trees: [DatedTree, DatedTree]): Period {
  const from = trees[0].at
  const to = trees[1].at
  const { foreground } = calls.running(from, to)
  const isInCall = foreground.some((call) => !call.isCutOff && call.from <= from && call.to >= to)
  const isTimed = isInCall || (index.isOneStep(from, to) && !foreground.some(({ isCutOff }) => isCutOff))
  return { from, to, trees, timed: isTimed ? [from, to] : undefined }
}

function callPeriod(call: WritingCall, path: string): Period {
  const observed = call.writes.find(
    (write) => write.type === 'change' && write.isObserved && pathKey(write.path) === pathKey(path),
  )
  const from = (observed ?? writesTo(call, path)[0])?.at ?? call.ticks.before + 1
  const period = { from: from - 1, to: call.ticks.after, call }
  return observed ? { ...period, timed: [call.from, call.to] } : period
}

/** The calls between two ticks that changed the file, or ran a command that was meant to. */
function callsThatWrite(index: EventIndex, calls: WritingCalls, path: string, from: number, to: number): WritingCall[] {
  const key = pathKey(path)
  const events = index.eventsOf(key)
  const after = (tick: number): number => bisect(events.length, (position) => (events[position]?.at ?? 0) > tick)
  const ticks = events
    .slice(after(from), after(to))
    .flatMap((event) => (event.type === 'change' || (event.type === 'content' && event.isRemoval) ? event.at : []))
  const findByName = index.possibleWritesTo(key, [key])
  for (let write = findByName(from, to); write?.risk === RISK.likely; write = findByName(write.at, to))
    if (!write.why) ticks.push(write.at)
  return [...new Set(ticks.flatMap((tick) => calls.at(tick) ?? []))]
}

/**
 * In order of time, without overlaps. Snapshots that time a change are preferred, because they show its whole effect.
 * Snapshots that lie further apart are used only where no call's own events say more.
 */
export function periodsOf(index: EventIndex, calls: WritingCalls, path: string, from: number, to: number): Period[] {
  const byTrees = new FileInTrees(index, path).changesBetween(from, to).map((trees) => treePeriod(index, calls, trees))
  const timed = byTrees.filter((period) => period.timed)
  const ofCalls = callsThatWrite(index, calls, path, from, to).map((call) => callPeriod(call, path))
  const byCalls = apartFrom(ofCalls, timed)
  const farApart = byTrees.filter((period) => !period.timed)
  const untimed = apartFrom(farApart, byCalls).map((period) => ({ ...period, from: Math.max(from, period.from) }))
  return [...timed, ...byCalls, ...untimed].sort(byStart)
}
