// When a recorded agent had a call running.
import { type RecordingEntry, RUN } from '../recordings.ts'

export type TimeRange = [from: number, to: number]

/**
 * The times during which a call ran, from one recording's entries. Under `record run`, a call may have run at any time.
 */
export function busyTimes(entries: readonly RecordingEntry[]): TimeRange[] {
  const first = entries[0]
  const last = entries.at(-1)
  if (first?.source === RUN && last) return [[first.time, last.time]]
  const open = new Map<string | undefined, number[]>()
  return entries.flatMap(({ event, call, time }, index): TimeRange[] => {
    if (event === 'before') open.set(call, [...(open.get(call) ?? []), time])
    // A call that started while another was running may have no `before` entry.
    const from = event === 'after' ? (open.get(call)?.pop() ?? entries[index - 1]?.time) : undefined
    return from === undefined ? [] : [[from, time]]
  })
}

export const isBusy = (times: readonly TimeRange[], [from, to]: TimeRange): boolean =>
  times.some(([start, end]) => start < to && end > from)
