// When a recorded agent had a call running.
import { type Mark, RUN } from '../log.ts'

export type Busy = [from: number, to: number]

/** Of one recording. An agent under `record run` may have had a call running at any time. */
export function busyTimes(marks: readonly Mark[]): Busy[] {
  const [first, last] = [marks[0], marks.at(-1)]
  if (first?.source === RUN && last) return [[first.time, last.time]]
  const open = new Map<string | undefined, number[]>()
  return marks.flatMap(({ event, call, time }, place): Busy[] => {
    if (event === 'before') open.set(call, [...(open.get(call) ?? []), time])
    // A call that began beside another may have no mark before it.
    const from = event === 'after' ? (open.get(call)?.pop() ?? marks[place - 1]?.time) : undefined
    return from === undefined ? [] : [[from, time]]
  })
}

export const isBusy = (times: readonly Busy[], [from, to]: Busy): boolean =>
  times.some(([start, end]) => start < to && end > from)
