import { describe, expect, test } from 'vitest'
import { RISK } from '../events.ts'
import { eventsOfNestedCalls, withOverlaps } from './overlaps.ts'

const step = (record, more = {}) => ({ by: { record, label: record, actor: 'root' }, startsStep: true, ...more })

function call(label, event, { record = 'step', overlaps = 0, isBackground, isCommand } = {}) {
  const by = { record, label, actor: 'root', isCommand }
  return { by, startsStep: false, call: label, events: [event], run: { overlaps, isBackground } }
}

const read = (path, run) => call('read', { type: 'content', path }, run)
const edit = (path, run) => call('edit', { type: 'change', path }, run)
const command = (degree, path, run = {}, suffix = undefined) =>
  call('command', { type: 'possible-write', path, risk: RISK[degree], suffix }, { ...run, isCommand: true })
const inChild = (batch) => ({ ...batch, by: { ...batch.by, record: 'child', actor: 'child' } })
const BESIDE = { overlaps: 1 }

const nameOf = ({ type, risk }) => Object.keys(RISK).find((degree) => RISK[degree] === risk) ?? type

/** Each batch as "label: events". A possible write is named by its risk, and initial events are in brackets. */
function described(batches) {
  const ordered = batches.map((batch, time) => ({ batch, transcript: batch.by.actor, time }))
  return withOverlaps(ordered).map(({ by, initialEvents = [], events = [] }) =>
    [`${by.label}:`, ...initialEvents.map((event) => `(${nameOf(event)})`), ...events.map(nameOf)].join(' '),
  )
}

describe('what a call shows of a file', () => {
  test.each([
    ['holds after a command that has ended', [command('likely', '/a'), read('/a')], 'read: content'],
    ['holds beside a command that writes another file', [command('likely', '/b'), read('/a', BESIDE)], 'read: content'],
    [
      'holds beside a command that writes files with another ending',
      [command('likely', '', {}, '.ts'), read('/a.js', BESIDE)],
      'read: content',
    ],
    ['is dropped beside a command that names it', [command('named', '/a'), read('/a', BESIDE)], 'read:'],
    ['is dropped beside a command that names its folder', [command('named', '/src'), read('/src/a', BESIDE)], 'read:'],
    ['is dropped beside an edit of it', [edit('/a'), read('/a', BESIDE)], 'read:'],
    [
      'is in doubt beside a command that may write anywhere',
      [command('possible', ''), read('/a', BESIDE)],
      'read: possible content possible',
    ],
    [
      'is in doubt where it edits beside a command that writes it',
      [command('likely', '/a'), edit('/a', BESIDE)],
      'edit: likely change likely',
    ],
    ['holds where two edits queue for it', [edit('/a'), edit('/a', BESIDE)], 'edit: change'],
    ['is dropped where a subagent edits it meanwhile', [step('step'), inChild(edit('/a')), read('/a')], 'read:'],
  ])('%s', (_, batches, last) => {
    expect(described(batches).at(-1)).toBe(last)
  })

  test('is dropped also where the command beside it ends later', () => {
    expect(described([read('/a'), command('likely', '/a', BESIDE)])).toEqual(['read:', 'command: likely'])
  })

  test('is dropped among nested calls only beside the calls that ran with it', () => {
    const nested = ({ by, events }, isParallel) => ({ ...by, events, isParallel })
    const calls = [nested(command('likely', '/a')), nested(read('/a'), true), nested(read('/a'))]
    expect(eventsOfNestedCalls(calls).map(nameOf)).toEqual(['likely', 'content'])
  })
})

describe('a command that is still running', () => {
  const BACKGROUND = { isBackground: true }
  const report = (more) => step('report', { startsStep: false, endsCall: 'command', ...more })

  test.each([
    [
      'in the background may write at every later step, one degree lower',
      [command('likely', '/a', BACKGROUND), step('one'), step('two')],
      ['command: likely', 'one: (named)', 'two: (named)'],
    ],
    [
      'in the background may write until its reported end',
      [command('named', '/a', BACKGROUND), step('one'), report(), step('two')],
      ['command: named', 'one: (possible)', 'report: (possible)', 'two:'],
    ],
    [
      'in the background is not ended by the report of another transcript',
      [command('likely', '/a', BACKGROUND), inChild(report()), step('two')],
      ['command: likely', 'report:', 'two: (named)'],
    ],
    [
      'in the background may write at the steps of a subagent',
      [command('likely', '/a', BACKGROUND), inChild(step('one')), step('two')],
      ['command: likely', 'one: (named)', 'two: (named)'],
    ],
    [
      'twice in the background has its equal writes repeated once',
      [command('likely', '/a', BACKGROUND), command('likely', '/a', BACKGROUND), step('one')],
      ['command: likely', 'command: (named) likely', 'one: (named)'],
    ],
    [
      'while its transcript takes further steps may write from its start',
      [step('step'), step('one'), step('two'), command('likely', '/a', { overlaps: 2 })],
      ['step:', 'command: (likely)', 'one:', 'two: (named)', 'command: likely'],
    ],
    [
      'while a subagent works may write from its start',
      [step('step'), inChild(step('one')), inChild(step('two')), command('likely', '/a'), step('three')],
      ['step:', 'command: (likely)', 'one:', 'two: (named)', 'command: likely', 'three:'],
    ],
    [
      'only within its own step is not repeated',
      [step('step'), command('likely', '/a'), step('one')],
      ['step:', 'command: likely', 'one:'],
    ],
  ])('%s', (_, batches, expected) => {
    expect(described(batches)).toEqual(expected)
  })
})
