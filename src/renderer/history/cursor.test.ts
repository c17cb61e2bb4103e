import { expect, test } from 'vitest'
import { rangeAfterChange, rangeAfterMove, rangeWith, targetOnChange, targetOnOpening } from './cursor.ts'

const info = (more) => ({ rows: 10, head: 'n9', stop: null, status: 'complete', loaded: 1, storeChange: null, ...more })
const at = (position, leaf = 'n9') => ({ node: { id: `n${position}` }, row: position, position, leaf, length: 10 })
const RANGE = { leaf: 'n9', from: 2, to: 5 }

test.each([
  ['its end', info(), { moment: 'n9' }],
  ['where it stopped', info({ status: 'failed', stop: { node: 'n7' } }), { moment: 'n7' }],
  ['its end while it runs', info({ status: 'running', stop: { node: 'n7' } }), { moment: 'n9' }],
  ['its last row without a head', info({ head: null }), { row: 9 }],
  ['its start while it is being read', info({ loaded: 0.2 }), { row: 0 }],
])('a history opens on %s', (_, opened, otherwise) => {
  expect(targetOnOpening(opened, undefined).otherwise).toEqual(otherwise)
})

test.each([
  ['follows from the end', { cursor: at(9) }, 'n11'],
  ['stays when it is further back', { cursor: at(4) }, 'n4'],
  ['stays when the end is scrolled out of view', { cursor: at(9), isInView: false }, 'n9'],
  ['follows a history that was empty', { cursor: null, isInView: false }, 'n11'],
  ['stays where the user went while it was being read', { cursor: at(9), info: info({ loaded: 0.5 }) }, 'n9'],
  ['goes to the step that was asked for, once it is read', { cursor: at(0), pendingTarget: { moment: 'n8' } }, 'n8'],
])('as a history grows, the cursor %s', (_, before, moment) => {
  const grown = info({ rows: 12, head: 'n11' })
  expect(targetOnChange({ info: info(), isInView: true, pendingTarget: null, ...before }, grown).moment).toBe(moment)
})

test('a range ends with its branch, when it hides a step that is asked for, and when the history is rewritten', () => {
  expect(rangeAfterMove(RANGE, at(3), at(4), { moment: 'n4' })).toBe(RANGE)
  expect(rangeAfterMove(RANGE, at(5), at(6), { position: 6 })).toBe(RANGE)
  expect(rangeAfterMove(RANGE, at(3), at(8), { moment: 'n8' })).toBeNull()
  expect(rangeAfterMove(RANGE, at(3), at(3, 'other'), { row: 3 })).toBeNull()
  expect(rangeAfterChange(RANGE, info(), info({ rows: 11 }))).toBe(RANGE)
  expect(rangeAfterChange(RANGE, info(), info({ storeChange: 'rewritten' }))).toBeNull()
})

test('setting one end of a range keeps the other where it can', () => {
  expect([rangeWith('from', at(4), RANGE), rangeWith('from', at(7), RANGE)]).toMatchObject([
    { from: 4, to: 5 },
    { from: 7, to: 9 },
  ])
  expect([rangeWith('to', at(4), RANGE), rangeWith('to', at(1), RANGE)]).toMatchObject([
    { from: 2, to: 4 },
    { from: 0, to: 1 },
  ])
})
