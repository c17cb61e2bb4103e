// Where the rows of a list lie, in pixels.
import { bisect } from '../../shared/bisect.ts'
import type { Heading } from '../../shared/views.ts'

export interface RowLayout {
  total: number
  /** The top of a row, or of its heading if it has one. */
  topOf(index: number): number
  heightOf(index: number): number
  indexAt(y: number): number
}

/** Each heading takes the room of a row. */
export function equalRows(count: number, height: number, headings: readonly Heading[]): RowLayout {
  return {
    total: (count + headings.length) * height,
    topOf: (index) => (index + headings.filter(({ row }) => row < index).length) * height,
    heightOf: () => height,
    indexAt(y) {
      const slot = Math.floor(y / height)
      return slot - headings.filter(({ row }, above) => row + above < slot).length
    },
  }
}

export function unequalRows(heights: readonly number[]): RowLayout {
  const tops = [0]
  for (const height of heights) tops.push((tops.at(-1) as number) + height)
  const total = tops.at(-1) as number
  return {
    total,
    topOf: (index) => tops[index] ?? total,
    heightOf: (index) => heights[index] ?? 0,
    indexAt: (y) => Math.max(0, bisect(tops.length, (index) => (tops[index] as number) > y) - 1),
  }
}
