// When each file may show a change, so that a question about one step need not weigh every file.
import { bisect } from '../../../shared/bisect.ts'
import type { Gap } from './derivation.ts'
import { RISK } from './evidence.ts'
import type { Suspect } from './ledger.ts'

interface Stretch {
  path: string
  from: number
  to: number
}

const versionIn = ({ forward, backward }: Gap): unknown => (forward ?? backward)?.version

/** Which of its versions is shown depends on the suspicions on either side of the moment. */
function isContested({ forward, backward, gone }: Gap): boolean {
  return gone?.damage !== undefined || Boolean(forward && backward && forward.version !== backward.version)
}

export class TurningPoints {
  readonly #points: { path: string; at: number }[] = []
  readonly #stretches: Stretch[] = []
  #isSorted = true

  /** `suspectByName` finds the commands that name the file. */
  add(path: string, gaps: readonly Gap[], suspectByName: Suspect): void {
    this.#isSorted = false
    for (const [index, gap] of gaps.entries()) {
      const previous = gaps[index - 1] ?? gap
      if (versionIn(previous) !== versionIn(gap) || previous.changedAt !== gap.changedAt)
        this.#points.push({ path, at: gap.from })
      if (!isContested(gap)) continue
      const [last, to] = [this.#stretches.at(-1), gaps[index + 1]?.from ?? Infinity]
      if (last?.path === path && last.to === gap.from) last.to = to
      else this.#stretches.push({ path, from: gap.from, to })
    }
    for (let next = suspectByName(0, Infinity); next?.risk === RISK.likely; next = suspectByName(next.at, Infinity))
      this.#points.push({ path, at: next.at })
  }

  /** Every file that differs between two ticks, and some that do not. */
  between(a: number, b: number): string[] {
    const [from, to, points] = [Math.min(a, b), Math.max(a, b), this.#points]
    if (from === to) return []
    if (!this.#isSorted) points.sort((first, second) => first.at - second.at)
    this.#isSorted = true
    const firstAfter = (tick: number): number => bisect(points.length, (index) => (points[index]?.at ?? 0) > tick)
    const crossed = this.#stretches.filter((stretch) => stretch.from <= to && stretch.to > from)
    return [...new Set([...points.slice(firstAfter(from), firstAfter(to)), ...crossed].map(({ path }) => path))]
  }
}
