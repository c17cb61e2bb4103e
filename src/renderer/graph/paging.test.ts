import { expect, test } from 'vitest'
import { activeIndex, destinationOf, nextScrollTarget, rowsToFetch } from './paging.ts'

const VIEW = { first: 100, last: 120, active: 110 }
const HELD = { first: 60, last: 160 }

test('a range counts its own rows, and hides a cursor on either side of it', () => {
  const range = { leaf: 'z', from: 4, to: 6 }
  expect([0, 3, 4, 6, 7].map((position) => activeIndex({ position, row: 50 }, range))).toEqual([-1, -1, 0, 2, -1])
  expect(activeIndex({ position: 3, row: 50 }, null)).toBe(50)
  expect([destinationOf(1, range), destinationOf(1, null)]).toEqual([{ position: 5 }, { row: 1 }])
})

test('a step fetches nothing, a jump little, and scrolling far ahead; and one fetch is always enough', () => {
  expect(rowsToFetch(HELD, VIEW, 111)).toBe(HELD)
  expect(rowsToFetch(HELD, VIEW, 5000)).toEqual({ first: 4972, last: 5028 })
  const scrolled = { first: 200, last: 220, active: 110 }
  expect(rowsToFetch(HELD, scrolled, 110)).toEqual({ first: 0, last: 420 })
  for (const [view, active] of [
    [VIEW, 5000],
    [scrolled, 110],
    [VIEW, -1],
  ]) {
    const fetched = rowsToFetch({ first: 0, last: 0 }, view, active)
    expect(rowsToFetch(fetched, view, active)).toBe(fetched)
  }
})

test('the list goes to the cursor only once its rows are loaded, and shows other loaded rows meanwhile', () => {
  const shown = { active: 110, moveCount: 1 }
  const wanted = { active: 5000, moveCount: 2 }
  expect(nextScrollTarget(shown, wanted, VIEW, HELD)).toBe(shown)
  expect(nextScrollTarget(shown, wanted, VIEW, { first: 4972, last: 5028 })).toBe(wanted)
  const passing = nextScrollTarget(shown, wanted, VIEW, { first: 2000, last: 2056 })
  expect(passing.active).toBe(2028)
  expect(nextScrollTarget(passing, wanted, VIEW, { first: 2000, last: 2056 })).toBe(passing)
  expect(nextScrollTarget(shown, { active: 110, moveCount: 2 }, VIEW, HELD).moveCount).toBe(2)
})
