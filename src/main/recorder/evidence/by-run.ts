// Sets the snapshots of `record run` among a history's testimonies. Each goes to every moment at which it held.
import { bisect } from '../../../shared/bisect.ts'
import type { Mark } from '../log.ts'
import { type Busy, isBusy } from './busy.ts'
import { HEAD, type Placed, type Slots, slotOf, TAIL } from './slots.ts'

/** A disk's clock lags this much behind a program's. */
const LAG_MS = 10
/** What changes this soon after the last record is taken for the end of a call that was cut off. */
const AFTERMATH_MS = 2000

/** The files were as `mark` has them from the last change before it to the first one after. */
interface Holding {
  mark: Mark
  from: number
  until: number
  /** When the changes that led to it were made. */
  changing: Busy
}

function holdingsOf(marks: readonly Mark[]): Holding[] {
  const holdings: Holding[] = []
  for (const [place, mark] of marks.entries()) {
    const [last, { tree, time, changed }] = [holdings.at(-1), mark]
    if (!tree) continue
    const follows = last && mark.event !== 'start' && marks[place - 1]?.tree
    if (follows) last.until = Math.max(last.until, tree === last.mark.tree ? time : (changed?.[0] ?? 0))
    if (follows && tree === last.mark.tree) continue
    holdings.push({ mark, from: changed?.[1] ?? time, until: time, changing: changed ?? [last?.until ?? 0, time] })
  }
  return holdings
}

export function placeByRun(slots: Slots, marks: readonly Mark[], others: readonly Busy[]): Placed[] {
  const { stretches } = slots
  const holdings = holdingsOf(marks)
  // Some sources give whole seconds.
  const blur = stretches.every(({ start }) => start % 1000 === 0) ? 999 : 0
  const placed: (Placed & { holding: Holding })[] = []
  const add = (slot: number, holding: Holding | undefined): void => {
    if (holding) placed.push({ slot, mark: holding.mark, holding, isByTime: true })
  }
  const heldAt = (time: number, lag: number): Holding | undefined => {
    const holding = holdings[bisect(holdings.length, (place) => (holdings[place] as Holding).from > time) - 1]
    const isSettled = holding && (holding.from + lag <= time || !holding.mark.changed)
    return isSettled && time + blur <= holding.until ? holding : undefined
  }
  const calls: Busy[] = []
  for (const { node, first, last, start, end } of stretches) {
    const isOpen = node.tools?.some((tool) => tool.end === null)
    add(slotOf(first, HEAD), heldAt(start, LAG_MS))
    if (node.tools && !isOpen) add(slotOf(last, TAIL), heldAt(end, 0))
    if (node.tools) calls.push([(node.tools[0]?.start ?? start) - LAG_MS, isOpen ? Infinity : end + blur + LAG_MS])
  }
  const lastTime = slots.times.at(-1) ?? 0
  const aftermath = holdings.findLast(({ from, changing }) => from > lastTime && changing[0] < lastTime + AFTERMATH_MS)
  add(slotOf(slots.times.length, 0), placed.length > 0 ? aftermath : undefined)
  // With children's steps among its own, a node can end after the next has begun.
  const inOrder = placed
    .sort((a, b) => a.slot - b.slot)
    .filter(({ holding }, place, all) => holding.from >= (all[place - 1]?.holding.from ?? 0))

  for (const [place, next] of inOrder.entries()) {
    const last = inOrder[place - 1]?.holding
    if (!last || last === next.holding) continue
    const during: Busy = [last.until - 1, next.holding.from + 1]
    if (!isBusy(calls, during)) next.doer = 'outside'
    else if (isBusy(others, during)) next.doer = 'either'
  }
  return inOrder
}
