import fc from 'fast-check'
import { expect, test } from 'vitest'
import { propertyRuns } from '../testing/codec-suite.ts'
import { drawGutter, layOut, MOST_LANES } from './gutter.ts'

function guttersOf(parents) {
  const gutter = layOut(Int32Array.from(parents))
  return parents.map((_, row) => gutter(row))
}

const picture = (parents) => guttersOf(parents).map((gutter, row) => drawGutter(gutter, String(row)).trimEnd())

test.each([
  ['a chain', [-1, 0, 1], ['0', '1', '2']],
  ['a rewound branch', [-1, 0, 1, 0], ['0', '├─1', '│ 2', '3']],
  ['three children', [-1, 0, 0, 0], ['0', '├─1', '├─2', '3']],
  ['a branch of a branch', [-1, 0, 1, 1, 0], ['0', '├─1', '│ ├─2', '│ 3', '4']],
  ['a line that crosses another', [-1, 0, 0, 1, 0], ['0', '├─1', '├─┼─2', '│ 3', '4']],
  ['two trees written in turns', [-1, -1, 0, 1], ['0', '│ 1', '2 │', '  3']],
])('%s', (_, parents, rows) => expect(picture(parents)).toEqual(rows))

/** Each node follows the one before it, or any earlier one, or none. */
const anyForest = fc
  .array(fc.oneof(fc.constant(0), fc.noBias(fc.nat(200))), { maxLength: 120, size: 'max' })
  .map((backs) => backs.map((back, row) => row - 1 - (back % (row + 1))))

test('every edge is one unbroken line, and no line is drawn without an edge', () => {
  const holds = fc.property(anyForest, (parents) => {
    const gutters = guttersOf(parents)
    const lastChild = parents.map((_, row) => parents.lastIndexOf(row))
    for (const [row, { lane, from, through, continues }] of gutters.entries()) {
      const passing = gutters.filter((_, above) => above < row && lastChild[above] > row).map((other) => other.lane)
      expect({ from, through, continues }).toEqual({
        from: gutters[parents[row]]?.lane ?? -1,
        through: passing.reduce((bits, each) => bits | (1 << each), 0),
        continues: lastChild[row] >= 0,
      })
      const isLastChild = lastChild[parents[row]] === row
      expect(lane >= from && lane < MOST_LANES && (!isLastChild || lane === from)).toBe(true)
      // Only the last lane is ever shared, and a branch takes the first free one.
      expect(lane === MOST_LANES - 1 || !passing.includes(lane)).toBe(true)
      for (let skipped = from + 1; skipped < lane; skipped++) expect(passing).toContain(skipped)
    }
  })
  fc.assert(holds, propertyRuns(100))
})

test('a thousand open branches fit in the lanes', () => {
  const parents = [...new Array(1000).fill(-1), ...new Array(1000).keys()]
  expect(Math.max(...guttersOf(parents).map(({ lane }) => lane))).toBe(MOST_LANES - 1)
})
