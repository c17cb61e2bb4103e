// When a recorded agent had a call running.
import { type RecordingEntry, RUN } from '../recordings.ts'

export type TimeRange = [from: number, to: number]

/** Of one recording. An agent under `record run` may have had a call running at any time. */
export function busyTimes(entries: readonly RecordingEntry[]): TimeRange[] {
  const first = entries[0]
  const last = entries.at(-1)
  if (first?.source === RUN && last) return [[first.time, last.time]]
  const open = new Map<string | undefined, number[]>()
  return entries.flatMap(({ event, call, time }, place): TimeRange[] => {
    if (event === 'before') open.set(call, [...(open.get(call) ?? []), time])
    // A call that began beside another may have no mark before it.
    const from = event === 'after' ? (open.get(call)?.pop() ?? entries[place - 1]?.time) : undefined
    return from === undefined ? [] : [[from, time]]
  })
}

export const isBusy = (times: readonly TimeRange[], [from, to]: TimeRange): boolean =>
  times.some(([start, end]) => start < to && end > from)
