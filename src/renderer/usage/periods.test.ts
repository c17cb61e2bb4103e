import { expect, test } from 'vitest'
import { formatDollars } from '../../shared/usage.ts'
import { defaultPeriod, periodsOf, spanOf } from './periods.ts'
import { ticksUpTo } from './series.ts'

const TODAY = '2028-03-02'

test('a period has a bar for every day, spent on or not', () => {
  const { bars, holds } = spanOf('7', [], TODAY)
  expect([bars[0], bars[4], bars.at(-1)]).toEqual(['2028-02-25', '2028-02-29', TODAY])
  expect(['2028-02-24', '2028-02-25', '2028-03-03', null].map(holds)).toEqual([false, true, false, false])
  expect(['2028-02', '2027-12', '2027-02'].map((month) => spanOf(month, [], TODAY).bars.length)).toEqual([29, 31, 28])
})

test('a long “All time” has a bar for each month, and stays small whatever the times', () => {
  expect(spanOf('all', ['2027-01-05'], TODAY)).toMatchObject({ unit: 'day', bars: { length: 7 } })
  expect(spanOf('all', ['2028-01-31', '2026-12-01'], TODAY)).toMatchObject({ unit: 'month', bars: { length: 14 } })
  const odd = ['1970-01-01', null, '+275760-09-13', '9999-12-31', '2027-05-05']
  expect(spanOf('all', odd, TODAY).bars).toEqual(['1970-01', '2027-05'])
  expect(odd.every(spanOf('all', odd, TODAY).holds)).toBe(true)
  expect(periodsOf(odd).slice(-2)).toEqual([
    ['2027-05', 'May 2027'],
    ['1970-01', 'January 1970'],
  ])
})

test.each([
  [['2026-01-01', '2028-02-20'], '30'],
  [['2027-01-01', '2027-03-01'], 'all'],
  [['2026-01-01', '2027-03-01'], '2027-03'],
  [[null], 'all'],
])('the first period for %j has something to show', (days, period) => {
  expect(defaultPeriod(days, TODAY)).toBe(period)
})

test('figures are round, and a small cost is never shown as none', () => {
  expect([0, 0.3, 7, 1900].map(ticksUpTo)).toEqual([
    [0],
    [0, 0.1, 0.2, 0.3],
    [0, 2, 4, 6, 8],
    [0, 500, 1000, 1500, 2000],
  ])
  expect([0, 0.0004, 0.0123, 0.0996, 999.999].map(formatDollars)).toEqual([
    '$0.00',
    '<$0.001',
    '$0.012',
    '$0.10',
    '$1,000.00',
  ])
})
