import { expect, test } from 'vitest'
import { DAY_MS } from '../../shared/format.ts'
import { notificationTitle, sectionsOf, withSeen } from './attention.ts'

const NOW = 100 * DAY_MS
const UNSEEN = { upTo: 0, histories: {} }
const run = (id, status, daysAgo = 0, more = {}) => ({
  source: 's',
  id,
  status,
  parent: null,
  updatedAt: NOW - daysAgo * DAY_MS,
  ...more,
})
const idsIn = (sections) => Object.values(sections).map((entries) => entries.map(({ id }) => id).join(' '))

test('those that wait come first, and one that stopped needs the user until it is seen or old', () => {
  const runs = [
    run('failed', 'failed', 1),
    run('waits', 'running', 2, { waitingFor: 'input' }),
    run('old', 'interrupted', 30),
    run('works', 'running'),
    run('parent', 'complete', 3),
    run('child', 'running', 0, { parent: 'parent' }),
    run('orphan', 'complete', 4, { parent: 'gone' }),
    run('nothing', 'empty'),
  ]
  expect(idsIn(sectionsOf(runs, UNSEEN, NOW))).toEqual(['waits failed', 'works parent', 'orphan old'])
  const seen = withSeen(UNSEEN, runs, NOW)
  expect(idsIn(sectionsOf(runs, seen, NOW))[0]).toBe('waits')
  expect(idsIn(sectionsOf([run('failed', 'failed', 0.5)], seen, NOW))[0]).toBe('failed')
})

test('a run with findings needs the user until it is seen, and comes first until they are dismissed or it is old', () => {
  const findings = [{ id: 'question a', kind: 'question' }]
  const runs = [
    run('failed', 'failed'),
    run('asks', 'complete', 2, { findings }),
    run('old', 'complete', 30, { findings }),
  ]
  expect(idsIn(sectionsOf(runs, UNSEEN, NOW))).toEqual(['asks failed', '', 'old'])
  const seen = withSeen(UNSEEN, runs, NOW)
  expect(idsIn(sectionsOf(runs, seen, NOW))[2]).toBe('asks failed old')
  expect(idsIn(sectionsOf(runs, seen, NOW, { 's asks': ['question a'] }))[2]).toBe('failed asks old')
})

test.each([
  [run('a', 'running'), run('a', 'complete'), 'Finished'],
  [undefined, run('a', 'failed'), 'Failed'],
  [undefined, run('a', 'failed', 1), null],
  [run('a', 'complete'), run('a', 'complete', 0, { starred: true }), null],
  [run('a', 'running'), run('a', 'interrupted', 0, { endedBy: 'silence' }), null],
  [run('a', 'running'), run('a', 'interrupted', 0, { endedBy: 'exit' }), 'Stopped'],
  [run('a', 'running'), run('a', 'complete', 0, { parent: 'p' }), null],
  [run('a', 'running', 0, { waitingFor: 'x' }), run('a', 'running', 0, { waitingFor: 'x' }), null],
])('change %# is news or not', (before, entry, news) => {
  expect(notificationTitle(before, entry, NOW)).toBe(news)
})
