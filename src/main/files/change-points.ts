// When each file may show a change, so that a question about one step need not resolve every file.
import { bisect } from '../../shared/bisect.ts'
import type { Interval } from './derivation.ts'
import type { FindPossibleWrite } from './event-index.ts'
import { RISK } from './events.ts'

interface AmbiguousRange {
  path: string
  from: number
  to: number
}

const versionIn = ({ forward, backward }: Interval): unknown => (forward ?? backward)?.version

/** Whether the resolved version can differ within the interval, depending on the possible writes around the moment. */
function isAmbiguous({ forward, backward, lostCopy }: Interval): boolean {
  return lostCopy?.damage !== undefined || Boolean(forward && backward && forward.version !== backward.version)
}

export class ChangePoints {
  readonly #points: { path: string; at: number }[] = []
  readonly #ranges: AmbiguousRange[] = []
  #isSorted = true

  /** `findWriteByName` finds the commands that name the file. */
  add(path: string, intervals: readonly Interval[], findWriteByName: FindPossibleWrite): void {
    this.#isSorted = false
    for (const [index, interval] of intervals.entries()) {
      const previous = intervals[index - 1] ?? interval
      if (versionIn(previous) !== versionIn(interval) || previous.changedAt !== interval.changedAt)
        this.#points.push({ path, at: interval.from })
      if (!isAmbiguous(interval)) continue
      const last = this.#ranges.at(-1)
      const to = intervals[index + 1]?.from ?? Infinity
      if (last?.path === path && last.to === interval.from) last.to = to
      else this.#ranges.push({ path, from: interval.from, to })
    }
    for (let next = findWriteByName(0, Infinity); next?.risk === RISK.likely; next = findWriteByName(next.at, Infinity))
      this.#points.push({ path, at: next.at })
  }

  /** Every file that differs between two ticks, and some that do not. */
  between(a: number, b: number): string[] {
    const from = Math.min(a, b)
    const to = Math.max(a, b)
    const points = this.#points
    if (from === to) return []
    if (!this.#isSorted) points.sort((first, second) => first.at - second.at)
    this.#isSorted = true
    const firstAfter = (tick: number): number => bisect(points.length, (index) => (points[index]?.at ?? 0) > tick)
    const crossed = this.#ranges.filter((range) => range.from <= to && range.to > from)
    return [...new Set([...points.slice(firstAfter(from), firstAfter(to)), ...crossed].map(({ path }) => path))]
  }
}
