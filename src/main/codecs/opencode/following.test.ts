// Tests following a session, whose last rows OpenCode rewrites repeatedly.
import { expect, onTestFinished, test } from 'vitest'
import { Search } from '../../library/search/search.ts'
import { libraryOf } from '../../library/testing/libraries.ts'
import { refsIn } from '../../testing/fixtures.ts'
import { opencode } from './index.ts'
import { TIDES, tides } from './testing/database.ts'

const reply = (more) => ({ role: 'assistant', modelID: 'm', time: { created: 1 }, ...more })
const done = (finish) => reply({ finish, time: { created: 1, completed: 2 } })
const command = (status, more) => ({
  type: 'tool',
  tool: 'bash',
  callID: 'call',
  state: { status, input: { command: 'make' }, ...more },
})

/** Each write, with words that the session contains only right after that write. */
const writesTo = ({ message, part, run }) => [
  [() => message('m1', { role: 'user' })],
  [() => part('p1', 'm1', { type: 'text', text: 'Chart the estuary' }), 'estuary'],
  [() => message('m2', reply())],
  [() => part('p2', 'm2', command('running', { metadata: { output: 'dredging' } })), 'dredging'],
  [() => part('p2', 'm2', command('completed', { output: 'sandbank', metadata: { exit: 2 } })), 'sandbank'],
  [() => message('m2', done('tool-calls'))],
  [() => message('m3', reply())],
  [() => part('p3', 'm3', { type: 'text', text: 'It ran' })],
  [() => part('p3', 'm3', { type: 'text', text: 'It ran aground' }), 'aground'],
  [() => message('m3', done('stop'))],
  [() => run('UPDATE session SET revert = ? WHERE id = ?', '{"messageID":"m1"}', TIDES)],
  [() => run('UPDATE session SET revert = NULL')],
  [() => run("DELETE FROM message WHERE id IN ('m1', 'm2', 'm3')")],
  [() => message('m4', { role: 'user' })],
  [() => part('p4', 'm4', { type: 'text', text: 'Chart the lagoon' }), 'lagoon'],
]

test('a session that is followed is as one that is opened, after every write', async () => {
  const store = tides()
  let ref = (await refsIn(opencode, store.root)).find(({ id }) => id === TIDES)
  let followed = await opencode.open(ref)
  const statuses = []
  const reopened = []
  for (const [place, [write]] of writesTo(store).entries()) {
    write()
    const { stamp } = ref
    ref = await opencode.restamp(ref)
    expect(ref.stamp).not.toBe(stamp)
    const updated = await followed.update(ref)
    const fresh = await opencode.open(ref)
    if (!updated) reopened.push(place)
    followed = updated ?? fresh
    expect(followed.graph).toEqual(fresh.graph)
    expect((await opencode.summarize(ref)).summary.status).toBe(fresh.graph.status)
    if (statuses.at(-1) !== fresh.graph.status) statuses.push(fresh.graph.status)
  }
  expect(statuses).toEqual(['interrupted', 'complete', 'interrupted'])
  expect(reopened).toEqual([12])
})

test('the index finds what a row holds now, whether or not it has caught up', async () => {
  const store = tides()
  const library = await libraryOf([store.root])
  const search = new Search(library)
  onTestFinished(() => search.close())
  const count = async (word) => {
    const hits = []
    await search.run(word, { onHits: (some) => hits.push(...some) })
    return hits.length
  }
  for (const [write, word] of writesTo(store)) {
    write()
    await library.add(store.root)
    await library.summarize()
    if (word) expect(await count(word), word).toBe(1)
    await search.updateIndex(() => {}, new AbortController().signal)
    if (word) expect(await count(word), word).toBe(1)
  }
  expect([await count('dredging'), await count('aground'), await count('probably wrong')]).toEqual([0, 0, 1])
})
