// Requests to open a history that overtake each other.
import { beforeEach, expect, test, vi } from 'vitest'
import { useFind } from '../history/find.ts'
import { closeHistory, currentHistory, openHistory } from '../history/store.ts'
import { useLibrary } from '../library/store.ts'
import { openHit, useSearch } from './store.ts'

vi.hoisted(() => {
  vi.stubGlobal('addEventListener', () => {})
  vi.stubGlobal('matchMedia', () => ({ matches: true, addEventListener() {} }))
})
vi.mock('../bridge.ts', () => ({
  call: async (name, key, _leaf, to) =>
    name === 'openHistory' ? { key, loaded: 1, rows: 3, head: 'last', stop: null } : { node: { id: to.moment } },
}))

const shown = () => `${currentHistory().info.key} ${currentHistory().cursor.node.id}`

beforeEach(() => {
  closeHistory()
  useLibrary.setState({ entries: new Map(['one', 'two'].map((key) => [key, { key, id: key }])) })
  useSearch.setState({ results: { id: 1, query: 'word', hits: [] } })
})

test('of two steps of one history, the one that was asked for last is shown', async () => {
  expect(await Promise.all([openHistory('one', 'a'), openHistory('one', 'b')])).toEqual([false, true])
  expect(shown()).toBe('one b')
})

test('a hit in the open history wins over an earlier hit in another', async () => {
  await openHistory('one')
  await Promise.all([openHit({ key: 'two', node: 'a' }), openHit({ key: 'one', node: 'b' })])
  expect(shown()).toBe('one b')
})

test('a hit that was overtaken starts no find in the history that overtook it', async () => {
  await Promise.all([openHit({ key: 'two', node: 'a' }), openHistory('one')])
  expect(useFind.getState().isOpen).toBe(false)
})
