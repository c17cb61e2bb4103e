import { expect, test } from 'vitest'
import { DAY_MS } from '../../shared/format.ts'
import { compacted, notificationTitle, sectionsOf, withSeen } from './attention.ts'

const NOW = 100 * DAY_MS
const UNSEEN = { upTo: 0, since: NOW, histories: {} }
const run = (id, status, daysAgo = 0, more = {}) => ({
  source: 's',
  id,
  status,
  parent: null,
  updatedAt: NOW - daysAgo * DAY_MS,
  ...more,
})
const idsIn = (sections) => Object.values(sections).map((entries) => entries.map(({ id }) => id).join(' '))

test('those that wait come first, and one that stopped needs the user until it is seen', () => {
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
  expect(idsIn(sectionsOf(runs, UNSEEN, NOW))).toEqual(['waits failed', 'works parent', '', 'orphan old'])
  const seen = withSeen(UNSEEN, runs)
  expect(idsIn(sectionsOf(runs, seen, NOW))[0]).toBe('waits')
  expect(idsIn(sectionsOf([run('failed', 'failed', 0.5)], seen, NOW))[0]).toBe('failed')
})

test('a run that finishes after the first launch is unread until it is seen, however long that takes', () => {
  const launched = { ...UNSEEN, since: NOW - 50 * DAY_MS }
  const runs = [run('new', 'complete', 1), run('forgotten', 'complete', 40), run('earlier', 'complete', 51)]
  const unreadIn = (entries, seen) => idsIn(sectionsOf(entries, seen, NOW))[2]
  expect(unreadIn(runs, launched)).toBe('new forgotten')
  const seen = compacted(withSeen(launched, runs.slice(0, 1)), runs, NOW)
  expect(unreadIn(runs, seen)).toBe('forgotten')
  expect(unreadIn([run('new', 'complete', 0, { endedAt: NOW - DAY_MS })], seen)).toBe('')
  expect(unreadIn([run('new', 'complete', 0)], seen)).toBe('new')
  const allSeen = compacted(withSeen(seen, runs), runs, NOW + DAY_MS)
  expect([unreadIn(runs, allSeen), allSeen.histories]).toEqual(['', {}])
})

test('a run waits while one of its subagents does, at any depth', () => {
  const runs = [
    run('root', 'complete'),
    run('child', 'complete', 0, { parent: 'root' }),
    run('grandchild', 'running', 0, { parent: 'child', waitingFor: 'approval', terminal: 'kitty' }),
    run('loop', 'running', 0, { parent: 'loop' }),
  ]
  expect(sectionsOf(runs, UNSEEN, NOW).needsUser).toMatchObject([
    { id: 'root', waitingFor: 'approval', terminal: 'kitty' },
  ])
})

test('a run with findings needs the user until it is seen, and comes first until they are dismissed or it is old', () => {
  const findings = [{ id: 'question a', kind: 'question' }]
  const runs = [
    run('failed', 'failed'),
    run('asks', 'complete', 2, { findings }),
    run('old', 'complete', 30, { findings }),
  ]
  expect(idsIn(sectionsOf(runs, UNSEEN, NOW))).toEqual(['asks failed', '', '', 'old'])
  const seen = withSeen(UNSEEN, runs)
  expect(idsIn(sectionsOf(runs, seen, NOW))[3]).toBe('asks failed old')
  expect(idsIn(sectionsOf(runs, seen, NOW, { 's asks': ['question a'] }))[3]).toBe('failed asks old')
})

test.each([
  [run('a', 'running'), run('a', 'complete'), 'Finished'],
  [undefined, run('a', 'failed'), 'Failed'],
  [undefined, run('a', 'failed', 1), null],
  [run('a', 'complete'), run('a', 'complete', 0, { starred: true }), null],
  [run('a', 'running'), run('a', 'interrupted', 0, { endedBy: 'silence' }), null],
  [run('a', 'running'), run('a', 'interrupted', 0, { endedBy: 'exit' }), 'Stopped'],
  [run('a', 'running'), run('a', 'complete', 0, { parent: 'p' }), null],
  [run('a', 'running'), run('a', 'running', 0, { parent: 'p', waitingFor: 'approval' }), 'Waiting for you'],
  [run('a', 'running', 0, { waitingFor: 'x' }), run('a', 'running', 0, { waitingFor: 'x' }), null],
])('change %# is news or not', (before, entry, news) => {
  expect(notificationTitle(before, entry, NOW)).toBe(news)
})

test('the example is not on Home, and neither it nor a document causes a notification', () => {
  const example = run('example', 'failed', 0, { example: true })
  expect(idsIn(sectionsOf([example], UNSEEN, NOW)).join('')).toBe('')
  const titles = [example, run('poster', 'complete', 0, { document: true }), run('own', 'failed')].map((entry) =>
    notificationTitle(undefined, entry, NOW),
  )
  expect(titles).toEqual([null, null, 'Failed'])
})
