// Lays a forest out in lanes, one row a node. The same layout serves the window, the terminal and exports.
import type { Gutter } from '../../shared/views.ts'

/** Branches beyond this many share the last lane. */
export const MOST_LANES = 10

export type GutterLayout = (row: number) => Gutter

/**
 * `parents[row]` is an earlier row, or -1. A node's line runs down to its last child, which takes the lane over;
 * earlier children turn off into a free lane.
 */
export function layOut(parents: Int32Array): GutterLayout {
  const lastChild = new Int32Array(parents.length).fill(-1)
  parents.forEach((parent, row) => {
    if (parent >= 0) lastChild[parent] = row
  })
  const lanes = new Uint8Array(parents.length)
  const through = new Uint16Array(parents.length)
  const linesIn = new Array<number>(MOST_LANES).fill(0)
  let busy = 0
  const count = (lane: number, change: number): void => {
    linesIn[lane] = (linesIn[lane] as number) + change
    busy = linesIn[lane] === 0 ? busy & ~(1 << lane) : busy | (1 << lane)
  }

  parents.forEach((parent, row) => {
    const parentLane = parent < 0 ? -1 : (lanes[parent] as number)
    let lane = parentLane
    if (parent >= 0 && lastChild[parent] === row) {
      count(lane, -1)
    } else {
      const free = linesIn.indexOf(0, parentLane + 1)
      lane = free < 0 ? MOST_LANES - 1 : free
    }
    lanes[row] = lane
    through[row] = busy
    if (lastChild[row] !== -1) count(lane, 1)
  })

  return (row) => ({
    lane: lanes[row] as number,
    from: lanes[parents[row] as number] ?? -1,
    through: through[row] as number,
    continues: lastChild[row] !== -1,
  })
}

/** One row as text, with `dot` for the node. */
export function drawGutter({ lane, from, through }: Gutter, dot: string): string {
  const width = Math.max(lane + 1, 32 - Math.clz32(through))
  const turnsOff = from >= 0 && from < lane
  const cells = Array.from({ length: width }, (_, at) => {
    const passes = (through & (1 << at)) !== 0
    if (at === lane) return `${dot} `
    if (turnsOff && at >= from && at < lane) return at === from ? '├─' : passes ? '┼─' : '──'
    return passes ? '│ ' : '  '
  })
  return cells.join('')
}
