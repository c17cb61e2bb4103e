import { expect, test } from 'vitest'
import { HistoryTree } from '../../history/tree.ts'
import { refsIn } from '../../testing/fixtures.ts'
import { copilot } from './index.ts'
import { bash, header, prompt, reply, SESSION, step, writeSession } from './testing/sessions.ts'

test('a fork keeps every result of the chosen step, and goes on in the new folder', async () => {
  const events = [header(), prompt('p'), step('s', bash('make'), bash('lint')), reply('r'), prompt('q'), reply('t')]
  const [ref] = await refsIn(copilot, writeSession(events))
  const tree = new HistoryTree(await copilot.open(ref))
  const requests = []
  const server = {
    async request(...request) {
      requests.push(request)
      return { sessionId: 'forked' }
    },
  }
  for (const id of ['s', 'r', 't']) {
    const point = { tree, last: tree.at(tree.rowOf(id)) }
    const { argv } = await copilot.forker.fork(ref, point, { folder: '/retry', connect: (use) => use(server) })
    expect(argv).toEqual(['copilot', '--resume=forked', '-C', '/retry'])
  }
  expect(requests).toEqual(
    ['r', 'q', undefined].map((toEventId) => ['sessions.fork', { sessionId: SESSION, toEventId }]),
  )
})
