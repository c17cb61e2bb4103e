import { expect, test } from 'vitest'
import { reply, writeSession } from '../library/testing/libraries.ts'
import { newEngine } from '../testing/engine.ts'
import { scratchFolder } from '../testing/environment.ts'

test('the hits of a large history are reported in parts, as they are found', async () => {
  const root = scratchFolder()
  const ids = Array.from({ length: 200 }, (_, index) => `r${index}`)
  writeSession(
    root,
    1,
    ids.map((id) => reply(id, `needle ${'hay '.repeat(50_000)}`)),
  )
  const parts = []
  await newEngine().search('needle', [root], { onMatched: ({ hits }) => parts.push(hits.map(({ node }) => node)) })
  expect(parts.length).toBeGreaterThan(1)
  expect(parts.flat()).toEqual(ids)
})
